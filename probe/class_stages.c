#include "classes.h"

const struct stage class_stages[] = {
    {"instruction classes", "classes.int_alu.latency classes.int_alu.per_cycle", NULL,
     GROUP_CLASSES, 0.6, false, measure_classes, is_class_key},
    {"shared pipes", "pipe_sharing", "classes.int_alu.latency core.width", GROUP_CLASSES, 1.2,
     false, measure_pipes},
    {0},
};
