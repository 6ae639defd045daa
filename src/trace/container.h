/* container.h: a trace's file, as numbered parts that are each compressed and checksummed.
 *
 * The whole is a valid zstd stream, whose skippable frames hold the version, each part's label, and
 * where the last part begins. A failed or abandoned write leaves an earlier file as it was.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { TRACE_FORMAT_VERSION = 1 };

struct span {
    const void *bytes;
    size_t count;
};

struct container_writer;

struct container_writer *container_create(const char *path, GError **error);

/* One part, of these spans in a row. Each is compressed by its own statistics. */
bool container_add(struct container_writer *writer, const struct span *spans, size_t count,
                   GError **error);

/* Puts the file in place. The part that was added last is the last. */
bool container_commit(struct container_writer *writer, GError **error);
void container_writer_free(struct container_writer *writer);

/* Whether it is a plain file that begins or ends as one of these does. */
bool container_recognise(const char *path);
bool container_has_signature(const void *bytes, size_t count);

struct container;

/* Fails if the file is cut or of another version. */
struct container *container_open(const char *path, GError **error);
void container_close(struct container *container);
typedef struct container container_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(container_t, container_close)

/* Whether there are more parts before the last. */
bool container_has_more(const struct container *container);

/* Each fills `content` with a part. */
bool container_read_next(struct container *container, GByteArray *content, GError **error);
bool container_read_last(struct container *container, GByteArray *content, GError **error);

/* Fails, giving the offset of the part that was read last. */
bool container_damaged(const struct container *container, const char *why, GError **error);
