/* machine_yaml.h: a machine as a file that loads without any other. */
#pragma once

#include "machine/machine.h"

/* One value a line, each with its source; defaults are left out. The caller frees it. */
char *machine_yaml(const struct machine *machine);
