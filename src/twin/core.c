/* core.c: the twin's renaming. */
#include "twin/values.h"

#include <math.h>

enum { USUAL_RENAMED_LOADS = 256 };

static void derive_vectors(struct twin *twin)
{
    double wide_bits = twin_wide_bits(twin), wide_renames = twin_found(twin, "core.wide_renames");
    bool has_run_wide =
        wide_renames > 0 || twin_found(twin, class_key(CLASS_FP_ADD, "wide_per_cycle").text) > 0;
    if (has_run_wide && twin_get(twin, "core.vector_bits") < wide_bits) {
        twin_fit(twin, "core.vector_bits", wide_bits, "the probe ran vectors this wide");
        twin_put(twin, "qemu.cpu", "", BASIS_DEFAULT, "");
    }
    twin_fit(twin, "core.renames_per_vector",
             twin_found(twin, "core.vector_renames") / wide_renames,
             "scalar renames over those of the widest vectors");
}

/* A group of `width` dependent moves takes a cycle for each that is not eliminated. */
static void derive_moves(struct twin *twin)
{
    double width = twin_get(twin, "core.width"), rate = twin_found(twin, "rename.moves_per_cycle");
    double is_eliminated = finding_value(twin->results, "rename.move_elimination");
    if (is_eliminated == 0)
        twin_measure(twin, "rename.move_chain", 0);
    else if (rate > 1.1 || is_eliminated > 0)
        twin_fit(twin, "rename.move_chain",
                 rate > width * 0.9 ? width : fmax(ceil(width - width / rate - 0.25), 1),
                 "gives the measured rate of dependent moves");
}

/* A base's further limit would contradict a larger size that was measured. */
static void lift_hidden_limits(struct twin *twin)
{
    static const char *const rule = "the probe found more in flight than this would allow";
    double int_renames = twin_get(twin, "core.int_renames");
    double most =
        fmax(twin_found(twin, "core.int_renames"), twin_found(twin, "core.vector_renames"));
    if (!twin_is_measured(twin, "core.all_renames") && twin_get(twin, "core.all_renames") > 0 &&
        twin_get(twin, "core.all_renames") < most)
        twin_fit(twin, "core.all_renames", 0, rule);
    if (twin_found(twin, "core.flag_renames") > int_renames * 1.1)
        twin_fit(twin, "core.flags_use_int_renames", false, rule);
    if (twin_found(twin, "core.store_queue") > twin_get(twin, "core.load_queue"))
        twin_fit(twin, "core.stores_use_load_queue", false, rule);
    if (twin_get(twin, "core.retire_width") > 0 &&
        twin_get(twin, "core.retire_width") < twin_get(twin, "core.width"))
        twin_fit(twin, "core.retire_width", 0, "it sustains the measured width");
}

void twin_derive_core(struct twin *twin)
{
    derive_vectors(twin);
    derive_moves(twin);
    lift_hidden_limits(twin);
    double renames_memory = finding_value(twin->results, "rename.memory_renaming");
    if (renames_memory == 0)
        twin_measure(twin, "rename.memory", 0);
    else if (renames_memory > 0 && twin_get(twin, "rename.memory") == 0)
        twin_estimate(twin, "rename.memory", USUAL_RENAMED_LOADS,
                      "the probe saw memory renaming; the size is a guess");
}
