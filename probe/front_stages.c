#include "probe.h"

const struct stage front_stages[] = {{0}};
