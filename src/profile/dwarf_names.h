/* dwarf_names.h: what a file's debug information calls a part of a variable. */
#pragma once

#include <elfutils/libdwfl.h>

/* "[1].count": the way to the access at *offset into the variable that starts at `start`, as far as
 * its type is known. *offset becomes what is left over. The caller frees it. */
char *dwarf_member_path(Dwfl_Module *module, uint64_t start, uint64_t *offset, uint32_t bytes);
