/* Times the loops of `cputwin roofline`: roofs SET ROUNDS [BYTES]...
 *
 * Prints each arithmetic loop's operations a round and GFLOP/s, then the GB/s of reading each size.
 */
#include "../../src/roofline/loops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { LEAST_READ_BYTES = 512 << 10, HUGE_PAGE_BYTES = 2 << 20 };

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void time_arithmetic(const char *kind, size_t precision, arithmetic_loop *loop,
                            uint32_t rounds)
{
    const char *name = precision ? "double" : "single";
    loop(rounds / 16);
    double began = nanoseconds(), operations = loop(rounds), took = nanoseconds() - began;
    printf("%s_%s_operations %f\n", name, kind, operations / rounds);
    printf("%s_%s %f\n", name, kind, operations / took);
}

static void time_reading(reading_loop *read, size_t bytes)
{
    size_t whole = (bytes / HUGE_PAGE_BYTES + 1) * HUGE_PAGE_BYTES;
    size_t passes = (LEAST_READ_BYTES + bytes - 1) / bytes;
    char *memory = aligned_alloc(HUGE_PAGE_BYTES, whole);
    madvise(memory, whole, MADV_HUGEPAGE);
    read(memory, bytes, 1);
    double began = nanoseconds();
    read(memory, bytes, passes);
    printf("%zu %f\n", bytes, (double)(bytes * passes) / (nanoseconds() - began));
    free(memory);
}

int main(int argc, char **argv)
{
    const struct loop_set *loops = loop_sets;
    while (argc > 2 && loops->name && strcmp(loops->name, argv[1]) != 0)
        loops++;
    if (argc < 3 || !loops->name || !loops->is_supported())
        return 1;
    uint32_t rounds = (uint32_t)strtoul(argv[2], NULL, 10);
    for (size_t precision = 0; precision < 2; precision++) {
        time_arithmetic("vector", precision, loops->vector[precision], rounds);
        time_arithmetic("scalar", precision, loops->scalar[precision], rounds);
    }
    for (int i = 3; i < argc; i++)
        time_reading(loops->read, strtoul(argv[i], NULL, 10));
    return 0;
}
