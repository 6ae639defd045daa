#include "probe.h"

const struct stage class_stages[] = {{0}};
