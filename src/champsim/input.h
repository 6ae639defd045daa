/* input.h: a file's bytes, decompressed if its content is gzip, xz, bzip2 or zstd. It may be a
 * pipe. */
#pragma once

#include "base/error.h"

struct input;

struct input *input_open(const char *path, GError **error);
void input_close(struct input *input);

/* Gives fewer than `size` bytes only at the end, or with an error, which names the file's offset.
 */
size_t input_read(struct input *input, void *bytes, size_t size, GError **error);

bool input_is_compressed(const struct input *input);
