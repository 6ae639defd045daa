/* policies.h: the built-in replacement policies. */
#pragma once

#include <cputwin_plugin.h>

/* Tree pseudo-LRU. */
struct cputwin_replacement *tree_policy_new(void);

/* The same choices on every run. */
struct cputwin_replacement *random_policy_new(void);

/* Two-bit static RRIP (Jaleel and others, ISCA 2010). */
struct cputwin_replacement *rrip_policy_new(uint32_t sets, uint32_t ways);
