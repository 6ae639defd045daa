/* packing.h: the best mix of some activities that share resources, by the simplex method. */
#pragma once

#include <stddef.h>

enum { PACKING_RESOURCES = 34 };

/* What one unit of an activity is worth, and what it takes of each resource. It takes some. */
struct activity {
    double worth, takes[PACKING_RESOURCES];
};

/* The greatest total worth that the capacities allow. Nothing given is negative. */
double packing_best(const struct activity *activities, size_t count,
                    const double capacities[PACKING_RESOURCES]);
