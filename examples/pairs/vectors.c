/* y += a * x on arrays that fit the L1, one number at a time and four. */
#include <stdio.h>

enum { COUNT = 1024, PASSES = 100 };

typedef float four __attribute__((vector_size(16)));

static union {
    float numbers[COUNT];
    four vectors[COUNT / 4];
} x, y;

__attribute__((noipa, optimize("no-tree-vectorize"))) static void scalar(float a)
{
    for (size_t i = 0; i < COUNT; i++)
        y.numbers[i] += a * x.numbers[i];
}

__attribute__((noipa)) static void vectorised(float a)
{
    for (size_t i = 0; i < COUNT / 4; i++)
        y.vectors[i] += a * x.vectors[i];
}

int main(void)
{
    for (size_t i = 0; i < COUNT; i++)
        x.numbers[i] = (float)i;
    for (size_t pass = 0; pass < PASSES; pass++)
        scalar(2);
    for (size_t pass = 0; pass < PASSES; pass++)
        vectorised(-1);
    printf("%g\n", y.numbers[COUNT - 1]);
    return 0;
}
