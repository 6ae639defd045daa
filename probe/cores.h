/* cores.h: the CPUs that the kernel offers, and what it says of them. */
#pragma once

#include <stddef.h>

enum { MOST_CPUS = 1024 };

/* Those that this process may use. Returns how many. */
size_t cores_allowed(int cpus[MOST_CPUS]);

/* One CPU of each kind, the fastest kind first. Returns how many. */
size_t cores_of_each_kind(const int *cpus, size_t count, int chosen[MOST_CPUS]);

/* NULL if the kernel gives none. The caller frees it. */
char *cores_name(int cpu);

/* The highest clock that the kernel claims, or NAN. */
double cores_claimed_ghz(int cpu);
