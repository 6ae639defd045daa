/* opcodes.c: the twin's exceptions to its classes.
 *
 * One of the base's is kept while its class is still timed as the base's is. Otherwise it would
 * override a measurement with a figure from another design.
 */
#include "twin/values.h"

#include "isa/decoder.h"
#include "machine/patterns.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static bool is_as_base(const struct twin *twin, enum uop_class class, const char *field)
{
    struct key key = class_key(class, field);
    const char *ours = settings_get(twin->settings, key.text)->text;
    const char *theirs = settings_get(twin->base->settings, key.text)->text;
    return g_str_equal(ours, theirs) ||
           fabs(g_ascii_strtod(ours, NULL) / g_ascii_strtod(theirs, NULL) - 1) < 0.1;
}

static bool is_kept(const struct twin *twin, enum uop_class class, const char *field)
{
    if (g_str_has_suffix(field, "pipes"))
        return is_as_base(twin, class, "pipes");
    return is_as_base(twin, class, "latency") && is_as_base(twin, class, "occupancy");
}

/* A pattern that matches no opcode is dropped, since `machine check` would refuse it. One that
 * names a helper micro-op is kept, since the probe times none. */
static void inherit_exception(struct twin *twin, const struct decoder *decoder, char **names,
                              const char *pattern)
{
    const char *colon = strchr(pattern, ':');
    while (*names && fnmatch(colon ? colon + 1 : pattern, *names, 0) != 0)
        names++;
    if (!*names)
        return;
    enum uop_class class = decoder_class_of(decoder, *names);
    for (const struct parameter *field = timing_parameters; field->key; field++) {
        g_autofree char *key = g_strjoin(".", "opcodes", pattern, field->key, NULL);
        if (settings_get(twin->base->settings, key) &&
            (colon || class >= CLASS_COUNT || is_kept(twin, class, field->key)))
            twin_inherit(twin, key);
    }
}

static void inherit_exceptions(struct twin *twin)
{
    struct decoder *decoder = twin->isa == twin->base->isa ? decoder_new(twin->isa, NULL) : NULL;
    if (!decoder)
        return;
    g_autofree char **names = patterns_opcode_names(twin->isa);
    const GArray *exceptions = twin->base->opcodes;
    for (unsigned i = 0; i < exceptions->len; i++)
        inherit_exception(twin, decoder, names,
                          g_array_index(exceptions, struct opcode_timing, i).pattern);
    decoder_free(decoder);
}

/* `l1d.latency` is the time to follow a pointer, and the class's is that of an indexed load. x86
 * cores that differ in the two are quick only for the first; Arm cores are slow only for the
 * second. */
static void derive_addressing(struct twin *twin)
{
    static const char *const rule = "gives the measured times of plain and of indexed loads";
    double extra = round(twin_found(twin, "classes.load.latency") - twin_get(twin, "l1d.latency"));
    if (twin->isa == ISA_X86_64 && extra > 0)
        twin_fit(twin, "opcodes.MOV64rm.latency", 0, rule);
    if (twin->isa == ISA_AARCH64 && !isnan(extra)) {
        twin_fit(twin, "classes.load.latency", 0, rule);
        twin_fit(twin, "opcodes.LDRXro*.latency", extra, rule);
    }
}

void twin_derive_opcodes(struct twin *twin)
{
    inherit_exceptions(twin);
    derive_addressing(twin);
}
