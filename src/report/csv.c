#include "report/csv.h"

#include <string.h>

/* An apostrophe keeps a spreadsheet from taking the text for a formula. */
void csv_add_text(GString *out, const char *text)
{
    g_autoptr(GString) cell = g_string_new(text);
    g_string_replace(cell, "\"", "\"\"", 0);
    g_autofree char *valid = g_utf8_make_valid(cell->str, -1);
    char first = valid[strspn(valid, " ")];
    g_string_append_printf(out, "\"%s%s\"", first && strchr("=+-@\t\r\n", first) ? "'" : "", valid);
}
