/* The same test on the same bytes, in random order and sorted. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100000, VALUES = 256 };

static unsigned char bytes[COUNT];
static volatile long latest; /* volatile, so that the compiler keeps the branch */

__attribute__((always_inline)) static inline void keep_large(void)
{
    for (size_t i = 0; i < COUNT; i++)
        if (bytes[i] >= VALUES / 2)
            latest = bytes[i];
}

__attribute__((noipa)) static void shuffled(void)
{
    keep_large();
}

__attribute__((noipa)) static void sorted(void)
{
    keep_large();
}

int main(void)
{
    size_t counts[VALUES] = {0};
    unsigned long state = 1;
    for (size_t i = 0; i < COUNT; i++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        counts[bytes[i] = (unsigned char)(state >> 56)]++;
    }
    shuffled();
    for (size_t value = 0, i = 0; value < VALUES; value++)
        while (counts[value]--)
            bytes[i++] = (unsigned char)value;
    sorted();
    printf("%ld\n", latest);
    return 0;
}
