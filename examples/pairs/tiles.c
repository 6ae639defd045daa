/* A matrix product, naive and in tiles that stay in the L1. Usage: tiles [N [ROWS]] */
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 32 };

/* The first `rows` rows of the product of two n by n matrices. */
struct product {
    size_t n, rows;
    const float *a, *b;
};

__attribute__((noinline)) static void naive(struct product p, float *restrict c)
{
    for (size_t i = 0; i < p.rows; i++)
        for (size_t j = 0; j < p.n; j++)
            for (size_t k = 0; k < p.n; k++)
                c[i * p.n + j] += p.a[i * p.n + k] * p.b[k * p.n + j];
}

__attribute__((noinline)) static void tiled(struct product p, float *restrict c)
{
    for (size_t top = 0; top < p.n; top += TILE)
        for (size_t left = 0; left < p.n; left += TILE)
            for (size_t i = 0; i < p.rows; i++)
                for (size_t k = top; k < top + TILE; k++)
                    for (size_t j = left; j < left + TILE; j++)
                        c[i * p.n + j] += p.a[i * p.n + k] * p.b[k * p.n + j];
}

int main(int argc, char **argv)
{
    size_t n = argc > 1 ? strtoul(argv[1], NULL, 10) / TILE * TILE : 1024;
    size_t rows = argc > 2 ? strtoul(argv[2], NULL, 10) : 8;
    float *b = calloc(n * (n + 2 * rows) + 1, sizeof *b);
    if (!b || !rows || rows > n)
        return 2;
    for (size_t i = 0; i < n * (n + 2 * rows); i += 16)
        b[i] = i < n * n ? (float)(i % 7) : 0;
    float *first = b + n * n, *second = first + n * rows;
    naive((struct product){n, rows, b, b}, first);
    tiled((struct product){n, rows, b, b}, second);
    int differs = 0;
    for (size_t i = 0; i < n * rows; i++)
        differs |= first[i] != second[i];
    puts(differs ? "the products differ" : "the products agree");
    return differs;
}
