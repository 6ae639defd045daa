/* value.h: one setting's text to and from its typed field. */
#pragma once

#include "machine/parameters.h"

/* Checks `setting` against `parameter` and stores it in that parameter's field of `record`.
 * The setting's text is rewritten in its standard spelling, so equal values compare equal. */
bool value_parse(const struct parameter *parameter, struct setting *setting, char **pipe_names,
                 void *record, GError **error);

/* Takes `text`, which means the same as the setting's own. */
void value_respell(struct setting *setting, char *text);

/* A number in the standard spelling for `unit`, such as "48K". The caller frees it. */
char *value_format(enum unit unit, double number);

/* The number behind text that value_parse has accepted. */
double value_number(const struct parameter *parameter, const char *text);

/* What the parameter accepts, such as "1 to 64". The caller frees it. */
char *value_range(const struct parameter *parameter);
