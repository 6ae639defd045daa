/* roofs_view.h: the report of `cputwin roofline`. The caller frees each text. */
#pragma once

#include "roofline/roofline.h"

char *roofs_text(const struct roofline *roofline);
char *roofs_json(const struct roofline *roofline);
