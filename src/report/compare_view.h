/* compare_view.h: the report of `cputwin compare`. The caller frees each text. */
#pragma once

#include "compare/compare.h"

char *compare_text(const struct comparison *comparison);
char *compare_json(const struct comparison *comparison);
