/* csv.h: cells for a spreadsheet. */
#pragma once

#include <glib.h>

/* Any bytes, or NULL, as one quoted cell that is never taken for a formula. */
void csv_add_text(GString *out, const char *text);
