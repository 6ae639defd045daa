/* inputs.h: the files that an execution depended on, from its ledger (plugin/ledger.h).
 *
 * A file that was read counts by its content; or by its size and date, if it is the system's or
 * huge. One that was only looked for counts by those, or by its absence, and a folder that was
 * opened by its names. What the program wrote before it read it is no input.
 */
#pragma once

#include "base/document.h"

/* An object with "files", their states by escaped path; "changed", an input that the program also
 * wrote; and "scratch", a file that two executions at once could spoil for each other. The last two
 * may be null. The `outputs` are the sweep's own, which count in no folder's names. */
json_t *inputs_from_ledger(const char *entries, size_t length, char *const *outputs);

/* Those of a run that reads one file, by its size and date. */
json_t *inputs_of_file(const char *path);

/* A file that is no longer in its state, or NULL. The caller frees it. */
char *inputs_find_stale(const json_t *inputs, char *const *outputs);

/* A regular file's state, by that rule. The caller frees it. */
char *inputs_file_state(const char *path);
