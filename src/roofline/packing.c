#include "roofline/packing.h"

#include <glib.h>
#include <math.h>

enum { ROWS = PACKING_RESOURCES };

static const double tiny = 1e-9;

/* A column's `worth` is what one more unit of it would add to the present mix. */
struct tableau {
    struct activity *columns; /* the activities, then each resource's idleness, then what is left */
    size_t count;             /* without the last */
    size_t basis[ROWS];
};

/* Both choices follow Bland's rule, which cannot cycle. */
static size_t entering_column(const struct tableau *tableau)
{
    size_t column = 0;
    while (column < tableau->count && tableau->columns[column].worth <= tiny)
        column++;
    return column;
}

static size_t leaving_row(const struct tableau *tableau, size_t column)
{
    const double *takes = tableau->columns[column].takes;
    const double *left = tableau->columns[tableau->count].takes;
    size_t best = 0;
    double least = INFINITY;
    for (size_t row = 0; row < ROWS; row++) {
        double units = takes[row] > tiny ? left[row] / takes[row] : INFINITY;
        if (units < least - tiny ||
            (units < least + tiny && tableau->basis[row] < tableau->basis[best])) {
            least = units;
            best = row;
        }
    }
    return best;
}

static void pivot(struct tableau *tableau, size_t column, size_t row)
{
    const struct activity entering = tableau->columns[column];
    for (size_t i = 0; i <= tableau->count; i++) {
        struct activity *other = &tableau->columns[i];
        double units = other->takes[row] / entering.takes[row];
        for (size_t j = 0; j < ROWS; j++)
            other->takes[j] -= units * entering.takes[j];
        other->takes[row] = units;
        other->worth -= units * entering.worth;
    }
    tableau->basis[row] = column;
}

double packing_best(const struct activity *activities, size_t count,
                    const double capacities[PACKING_RESOURCES])
{
    g_autofree struct activity *columns = g_new0(struct activity, count + ROWS + 1);
    struct tableau tableau = {.columns = columns, .count = count + ROWS};
    for (size_t i = 0; i < count; i++)
        columns[i] = activities[i];
    for (size_t row = 0; row < ROWS; row++) {
        tableau.basis[row] = count + row;
        columns[count + row].takes[row] = 1;
        columns[tableau.count].takes[row] = capacities[row];
    }
    for (size_t column; (column = entering_column(&tableau)) < tableau.count;)
        pivot(&tableau, column, leaving_row(&tableau, column));
    return fabs(columns[tableau.count].worth);
}
