/* variation.h: a machine key and the values that a sweep gives it.
 *
 * Only the syntax is checked here. A value that a machine will not take fails its own points.
 */
#pragma once

#include "machine/parameters.h"

struct variation {
    char *key;
    const struct parameter *parameter;
    double count;      /* of the values that were asked for */
    GPtrArray *values; /* their texts; incomplete once the count passes `most` */
    size_t most;
};

/* Fails for a key that no machine has, and names the nearest. */
bool variation_check_key(const char *key, GError **error);

struct variation *variation_new(const char *key, size_t most, GError **error);
void variation_free(struct variation *variation);

/* Adds one value, or a range: 2..8, 2..8:+2 or 512K..8M:x2. */
bool variation_add(struct variation *variation, const char *item, GError **error);

/* Adds such items between commas. Those within [brackets] belong to one value. */
bool variation_add_list(struct variation *variation, const char *list, GError **error);

bool variation_is_numeric(const struct variation *variation);

/* Sizes are bytes. NAN for a word. */
double variation_number(const struct variation *variation, const char *value);
