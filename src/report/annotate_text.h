/* annotate_text.h: the source and assembly of the functions that `--annotate` named, with costs. */
#pragma once

#include "sim/results.h"

void annotate_text(GString *out, const struct results *results);
