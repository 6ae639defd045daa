/* settings.h: a machine's values as text under dotted keys, each with where it came from.
 *
 * Files and --set options add to the same collection; a later value replaces an earlier one.
 */
#pragma once

#include "base/error.h"

/* How a value is known. The first five are the words that a file may use. */
enum basis {
    BASIS_PUBLISHED,
    BASIS_MEASURED,
    BASIS_LLVM,
    BASIS_ESTIMATED,
    BASIS_FITTED,
    BASIS_UNSOURCED,
    BASIS_DERIVED,
    BASIS_DEFAULT,
    BASIS_COUNT,
};

extern const char *const basis_names[BASIS_COUNT];

struct setting {
    char *key, *text;
    char *location; /* "file:line" or "--set" */
    enum basis basis;
    char *source;    /* a citation, or the reason for an estimate; may be empty */
    unsigned serial; /* higher for values given later */
    unsigned layer;  /* the same for the values of one file */
};

struct settings;

struct settings *settings_new(void);
struct settings *settings_copy(const struct settings *settings);
void settings_free(struct settings *settings);

/* The values put from now on are another file's, or the options'. */
void settings_next_layer(struct settings *settings);

void settings_put(struct settings *settings, const char *key, const char *text,
                  const char *location, enum basis basis, const char *source);
struct setting *settings_get(const struct settings *settings, const char *key);

/* Whether it only says something about the machine, and changes no result. */
bool setting_is_remark(const struct setting *setting);

/* Of struct setting, in the order in which the keys first appeared. */
const GPtrArray *settings_all(const struct settings *settings);
