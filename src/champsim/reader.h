/* reader.h: a ChampSim trace's records, each checked as far as a format without checksums allows.
 */
#pragma once

#include "champsim/record.h"

struct record_reader;

struct record_reader *record_reader_open(const char *path, GError **error);
void record_reader_close(struct record_reader *reader);

/* Gives fewer than `count` only at the end, or with an error, which names the offset. */
size_t record_reader_read(struct record_reader *reader, struct record *records, size_t count,
                          GError **error);
