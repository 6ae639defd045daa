/* sum.c: times a loop that sums an array, with a short stride and with a long one.
 *
 *     cc -o sum sum.c $(pkg-config --cflags --libs cputwin)
 *     ./sum cortex-a72 core.rob=64
 */
#include <cputwin.h>
#include <stdio.h>

enum { CODE = 0x400000, ARRAY = 0x10000000, ROUNDS = 50000 };

/* for (...; p != end; p += stride) sum += *p; */
static bool feed_loop(cputwin_run *run, uint64_t stride)
{
    const uint16_t p = CPUTWIN_INT(0), end = CPUTWIN_INT(1);
    const uint16_t sum = CPUTWIN_VECTOR(0), term = CPUTWIN_VECTOR(1);
    struct cputwin_instruction loop[] = {
        {.pc = CODE,
         .operation = cputwin_class("load_vector"),
         .address_sources = {p},
         .destinations = {term}},
        {.pc = CODE + 4,
         .operation = cputwin_class("fp_add"),
         .sources = {sum, term},
         .destinations = {sum}},
        {.pc = CODE + 8, .sources = {p}, .destinations = {p}},
        {.pc = CODE + 12, .sources = {p, end}, .destinations = {CPUTWIN_FLAGS}},
        {.pc = CODE + 16,
         .length = 4,
         .branch = CPUTWIN_BRANCH_CONDITIONAL,
         .sources = {CPUTWIN_FLAGS}},
    };
    for (uint64_t round = 0; round < ROUNDS; round++) {
        loop[0].loads[0] = (struct cputwin_access){ARRAY + round * stride, 8};
        loop[4].taken = round + 1 < ROUNDS;
        if (!cputwin_feed(run, loop, sizeof loop / sizeof *loop))
            return false;
    }
    return true;
}

static bool report(const cputwin_machine *machine, unsigned stride)
{
    double cycles, misses;
    cputwin_run *run = cputwin_run_new(machine, 0);
    bool ok = run && feed_loop(run, stride) && cputwin_finish(run) &&
              cputwin_result(run, "cycles", &cycles) &&
              cputwin_result(run, "caches.dtlb.misses", &misses);
    if (ok)
        printf("stride %4u: %6.2f cycles a round, %5.0f TLB misses\n", stride, cycles / ROUNDS,
               misses);
    cputwin_run_free(run);
    return ok;
}

int main(int argc, char **argv)
{
    cputwin_machine *machine = argc > 1
                                   ? cputwin_machine_load(argv[1], (const char *const *)argv + 2)
                                   : cputwin_machine_load("cortex-a72", NULL);
    bool ok = machine && report(machine, 8) && report(machine, 4096);
    if (!ok)
        fprintf(stderr, "sum: %s\n", cputwin_error());
    cputwin_machine_free(machine);
    return !ok;
}
