/* output.h: a file of records, compressed as its name says, which appears only once it is whole. */
#pragma once

#include "champsim/record.h"

struct record_output;

struct record_output *record_output_open(const char *path, GError **error);

/* After a failure it writes nothing more, and closing it gives the error. */
bool record_output_add(struct record_output *output, const struct record *record);

/* Frees it. The file is abandoned unless `keeps`. */
bool record_output_close(struct record_output *output, bool keeps, GError **error);
