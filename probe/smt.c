/* smt.c: how much of each structure a thread keeps while its sibling is busy.
 *
 * The sibling only counts in registers. So a cache that halves is split whatever the sibling runs,
 * and one that stays whole is shared on demand.
 */
#include "memory_stages.h"
#include "team.h"

static const struct share {
    const char *key, *title, *of;
} shares[] = {
    {"smt.width", "Share of the width", "core.peak_rate"},
    {"smt.rob", "Share of the reorder window", "core.rob"},
    {"smt.int_renames", "Share of the integer renames", "core.int_renames"},
    {"smt.load_queue", "Share of the load queue", "core.load_queue"},
    {"smt.store_queue", "Share of the store queue", "core.store_queue"},
    {"smt.return_stack", "Share of the return stack", "branch.return_stack"},
    {"smt.l1d_size", "Share of the L1D", "l1d.size"},
    {"smt.dtlb_entries", "Share of the data TLB", "dtlb.entries"},
};

enum { SHARES = sizeof shares / sizeof *shares };

struct pairing {
    struct probe *probe;
    struct probe_results *repeats[SHARES]; /* NULL where an earlier one has the key too */
    _Alignas(256) atomic_bool is_over;
};

static const struct finding *shared_finding(const struct pairing *pairing, const char *key)
{
    const struct finding *found = NULL;
    for (size_t i = 0; i < SHARES && !found; i++)
        found = pairing->repeats[i] ? finding_get(pairing->repeats[i], key) : NULL;
    return found;
}

/* Dependent multiplies keep a thread active with few instructions. */
static void keep_busy(atomic_bool *is_over)
{
    for (uint64_t product = 3; !atomic_load_explicit(is_over, memory_order_relaxed);)
        for (int i = 0; i < 256; i++) {
            product *= product;
            product *= product;
            __asm__ volatile("" : "+r"(product));
        }
}

static void work_in_pair(struct team *team, size_t member)
{
    struct pairing *pairing = team->context;
    team_meet(team, 1);
    if (member) {
        keep_busy(&pairing->is_over);
        return;
    }
    for (size_t i = 0; i < SHARES && !probe_is_interrupted; i++)
        if (!isnan(finding_value(pairing->probe->results, shares[i].of)) &&
            !shared_finding(pairing, shares[i].of))
            pairing->repeats[i] = probe_repeat_shared(pairing->probe, shares[i].of);
    atomic_store(&pairing->is_over, true);
}

static void settle_share(struct finding *share, double alone, const struct finding *shared)
{
    if (isnan(alone) || !shared || shared->status != STATUS_MEASURED) {
        finding_inconclusive(share, isnan(alone)
                                        ? "it was not measured on a core of its own"
                                        : "it could not be measured beside a busy sibling");
        return;
    }
    finding_measured(share, shared->value / alone, shared->low / alone, shared->high / alone);
    text_set(&share->reason, "%s beside a busy sibling, and %s alone",
             probe_figure(shared->value, shared->unit).text,
             probe_figure(alone, shared->unit).text);
}

void probe_smt(struct probe *probe)
{
    struct pairing pairing = {probe};
    int cpus[] = {probe->results->cpu, team_sibling(probe)};
    if (cpus[1] < 0 || !team_run(probe, cpus, 2, work_in_pair, &pairing)) {
        finding_inconclusive(chip_finding(probe, "smt.rob", shares[1].title, IN_RATIO),
                             cpus[1] < 0 ? "the kernel offers no SMT sibling" : NO_THREADS);
        return;
    }
    for (size_t i = 0; i < SHARES; i++)
        settle_share(chip_finding(probe, shares[i].key, shares[i].title, IN_RATIO),
                     finding_value(probe->results, shares[i].of),
                     shared_finding(&pairing, shares[i].of));
    for (size_t i = 0; i < SHARES; i++)
        probe_results_free(pairing.repeats[i]);
}
