/* cores.h: the CPUs that the kernel offers, and what it says of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_CPUS = 1024 };

/* Those that this process may use. Returns how many. */
size_t cores_allowed(int cpus[MOST_CPUS]);

/* One CPU of each kind, the fastest kind first. Returns how many. */
size_t cores_of_each_kind(const int *cpus, size_t count, int chosen[MOST_CPUS]);

/* CPUs that a measurement may be taken on in place of the first. */
struct haunts {
    int cpus[4];
    size_t count, current;
};

/* `cpu`, its siblings, and unless `is_fixed` its neighbours of the same kind and package. */
struct haunts cores_haunts(int cpu, const int *cpus, size_t count, bool is_fixed);

/* How long the kernel says that the CPU's core has had a thread idle; NAN if it names no sibling.
 */
double cores_idle_seconds(int cpu);

/* NULL if the kernel gives none. The caller frees it. */
char *cores_name(int cpu);

/* The highest clock that the kernel claims, or NAN. */
double cores_claimed_ghz(int cpu);
