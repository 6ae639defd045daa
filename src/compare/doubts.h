/* doubts.h: the ways in which two runs may not be like for like. */
#pragma once

#include "compare/compare.h"

/* Adds the comparison's warnings. Fails if it has a limit, and a pass would mislead. */
bool doubts_raise(struct comparison *comparison, GError **error);
