/* claims.h: what sysfs says of the caches and of SMT. It is shown beside findings, or says where to
 * put a thread; no figure is made from it. */
#pragma once

/* An attribute of the CPU's data cache at `level`, such as "size"; NAN if the kernel gives none. */
double claimed_of_cache(int cpu, int level, const char *attribute);
double claimed_l1i_bytes(int cpu);

/* The lowest CPU of the same core, which names the core. */
int claimed_core(int cpu);
