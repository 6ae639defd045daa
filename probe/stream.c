#include "stream.h"

#include "chase.h"

typedef uint64_t vector16 __attribute__((vector_size(16), may_alias));
typedef uint64_t vector32 __attribute__((vector_size(32), may_alias));

#define READ(place, value) (void)(place)
#define WRITE(place, value) (place) = (value)

/* Stores are not of zeroes, which some cores drop. */
#define STREAMER(name, vector, access)                                                           \
    static void name(uint64_t rounds, void *context, void *unused)                               \
    {                                                                                            \
        (void)unused;                                                                            \
        struct stream stream = *(struct stream *)context;                                        \
        while (rounds--) {                                                                       \
            volatile vector *vectors = (volatile vector *)(void *)stream.at;                     \
            _Pragma("GCC unroll 64") for (size_t i = 0; i < STREAM_ROUND_BYTES / sizeof(vector); \
                                          i++) access(vectors[i], ((vector){1, 2}));             \
            stream.at += STREAM_ROUND_BYTES;                                                     \
            stream.at = stream.at == stream.end ? stream.start : stream.at;                      \
        }                                                                                        \
        *(struct stream *)context = stream;                                                      \
    }

STREAMER(read16, vector16, READ)
STREAMER(write16, vector16, WRITE)

#ifdef __x86_64__
__attribute__((target("avx"))) static routine read32, write32;
STREAMER(read32, vector32, READ)
STREAMER(write32, vector32, WRITE)
#define WIDEST(name) (__builtin_cpu_supports("avx") ? name##32 : name##16)
#else
#define WIDEST(name) name##16
#endif

struct stream stream_over(char *start, size_t bytes)
{
    return (struct stream){start, start + bytes - bytes % STREAM_ROUND_BYTES, start};
}

routine *stream_reader(void)
{
    return WIDEST(read);
}

routine *stream_writer(void)
{
    return WIDEST(write);
}

void stream_skim(struct stream *stream, size_t bytes, bool writes)
{
    volatile char *at = stream->at;
    for (size_t rounds = bytes / STREAM_ROUND_BYTES; rounds && !probe_is_interrupted; rounds--) {
        for (size_t i = 0; i < STREAM_ROUND_BYTES; i += NODE_BYTES)
            if (writes)
                at[i] = 1;
            else
                (void)at[i];
        at = at + STREAM_ROUND_BYTES == stream->end ? stream->start : at + STREAM_ROUND_BYTES;
    }
    stream->at = (char *)at;
}
