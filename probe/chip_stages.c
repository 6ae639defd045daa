#include "probe.h"

const struct stage chip_stages[] = {{0}};
