/* A chain through the first cells of a small table's rows. Rows of 4,096 bytes put them all in a
 * set or two of the L1; a line of padding spreads them out. */
#include <stdio.h>

enum { ROWS = 32, STEPS = 100000 };

static size_t tight[ROWS][512], loose[ROWS][512 + 8];

__attribute__((noipa)) static size_t power_of_two(size_t row)
{
    for (size_t step = 0; step < STEPS; step++)
        row = tight[row][0];
    return row;
}

__attribute__((noipa)) static size_t padded(size_t row)
{
    for (size_t step = 0; step < STEPS; step++)
        row = loose[row][0];
    return row;
}

int main(void)
{
    for (size_t row = 0; row < ROWS; row++)
        tight[row][0] = loose[row][0] = (row * 5 + 3) % ROWS;
    printf("%zu\n", power_of_two(0));
    printf("%zu\n", padded(0));
    return 0;
}
