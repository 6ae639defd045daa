#include "probe.h"

const struct stage back_stages[] = {{0}};
