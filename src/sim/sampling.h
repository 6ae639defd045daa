/* sampling.h: timing only windows of a long run. */
#pragma once

#include <stdbool.h>

struct sampling_options {
    bool is_on;
};
