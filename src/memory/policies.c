#include "memory/policies.h"

#include "base/arith.h"

#include <glib.h>

static uint32_t youngest_age(const struct cputwin_set *set, uint32_t first, uint32_t count)
{
    uint64_t age = UINT32_MAX;
    for (uint32_t way = first; way < first + count; way++)
        age = min_u64(age, cputwin_age(set, way));
    return (uint32_t)age;
}

/* A node of the tree points away from the half that was used last, which the ages tell. */
static uint32_t follow_tree(struct cputwin_replacement *base, const struct cputwin_set *set,
                            const struct cputwin_request *request)
{
    (void)base, (void)request;
    uint32_t first = set->first_way;
    for (uint32_t count = set->end_way - first; count > 1;) {
        uint32_t half = count / 2;
        bool goes_right =
            youngest_age(set, first, half) < youngest_age(set, first + half, count - half);
        first += goes_right ? half : 0;
        count = goes_right ? count - half : half;
    }
    return first;
}

struct cputwin_replacement *tree_policy_new(void)
{
    static struct cputwin_replacement stateless = {.choose = follow_tree};
    return &stateless;
}

struct random_policy {
    struct cputwin_replacement base;
    uint64_t state;
};

static uint32_t draw_lots(struct cputwin_replacement *base, const struct cputwin_set *set,
                          const struct cputwin_request *request)
{
    (void)request;
    uint64_t lot = random_next(&((struct random_policy *)base)->state) >> 32;
    return set->first_way + (uint32_t)(lot * (set->end_way - set->first_way) >> 32);
}

struct cputwin_replacement *random_policy_new(void)
{
    struct random_policy *policy = g_new0(struct random_policy, 1);
    policy->base = (struct cputwin_replacement){.choose = draw_lots, .destroy = g_free};
    return &policy->base;
}

enum { RRIP_NEAR = 0, RRIP_LONG = 2, RRIP_DISTANT = 3 };

struct rrip {
    struct cputwin_replacement base;
    size_t ways;
    uint8_t distances[]; /* to each line's next use, as predicted */
};

static uint8_t *distances_of(struct cputwin_replacement *base, uint32_t set)
{
    struct rrip *rrip = (struct rrip *)base;
    return &rrip->distances[set * rrip->ways];
}

/* The whole set ages until one line is distant. */
static uint32_t most_distant(struct cputwin_replacement *base, const struct cputwin_set *set,
                             const struct cputwin_request *request)
{
    (void)request;
    uint8_t *distances = distances_of(base, set->index);
    uint32_t first = set->first_way, end = set->end_way, victim = first;
    for (uint32_t way = first + 1; way < end; way++)
        if (distances[way] > distances[victim])
            victim = way;
    uint8_t ageing = RRIP_DISTANT - distances[victim];
    for (uint32_t way = first; ageing && way < end; way++)
        distances[way] += ageing;
    return victim;
}

static void predict_long(struct cputwin_replacement *base, uint32_t set, uint32_t way,
                         const struct cputwin_request *request)
{
    (void)request;
    distances_of(base, set)[way] = RRIP_LONG;
}

static void predict_near(struct cputwin_replacement *base, uint32_t set, uint32_t way,
                         const struct cputwin_request *request)
{
    (void)request;
    distances_of(base, set)[way] = RRIP_NEAR;
}

struct cputwin_replacement *rrip_policy_new(uint32_t sets, uint32_t ways)
{
    struct rrip *rrip = g_malloc0(sizeof *rrip + (size_t)sets * ways);
    *rrip = (struct rrip){{most_distant, predict_long, predict_near, g_free}, ways};
    return &rrip->base;
}
