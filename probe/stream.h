/* stream.h: reading and writing memory in order, with the widest vectors up to 256 bits. */
#pragma once

#include "sampler.h"

enum { STREAM_ROUND_BYTES = 1024 };

/* It goes on from where it stopped, and wraps round. Its length is a multiple of a round's. */
struct stream {
    char *start, *end, *at;
};

struct stream stream_over(char *start, size_t bytes);

/* Each routine takes a stream as its first argument. */
routine *stream_reader(void);
routine *stream_writer(void);

/* Moves on by `bytes` with one access a line: the cheap way to leave the caches as a pass would. */
void stream_skim(struct stream *stream, size_t bytes, bool writes);
