#include "probe.h"

const struct stage memory_stages[] = {{0}};
