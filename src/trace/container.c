#include "trace/container.h"

#include "base/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

enum { LEVEL = 3, MAX_PART_BYTES = 1 << 30 };

/* Each is a skippable frame, which begins with its magic number and the size of the rest. */
struct head {
    uint32_t magic, size;
    char name[16];
    uint32_t version, inverse; /* of the version, which tells a later one from damage */
};

struct label {
    uint32_t magic, size;
    uint32_t number, frame_bytes; /* of the part that follows */
};

struct tail {
    uint32_t magic, size;
    char name[16];
    uint64_t last_offset, last_number;
};

enum { SKIPPABLE = ZSTD_MAGIC_SKIPPABLE_START + 12, NAMED_BYTES = offsetof(struct head, version) };

static const struct head the_head = {SKIPPABLE, sizeof(struct head) - 8, "cputwin trace",
                                     TRACE_FORMAT_VERSION, ~(uint32_t)TRACE_FORMAT_VERSION};
static const struct tail the_tail = {SKIPPABLE, sizeof(struct tail) - 8, "cputwin end", 0, 0};

struct container_writer {
    char *path;
    struct staged_file *file;
    ZSTD_CCtx *context;
    GByteArray *frame;
    uint64_t offset, last_offset;
    uint32_t count;
};

static bool put(struct container_writer *writer, const void *bytes, size_t count, GError **error)
{
    writer->offset += count;
    return staged_file_write(writer->file, bytes, count, error);
}

struct container_writer *container_create(const char *path, GError **error)
{
    struct staged_file *file = staged_file_open(path, error);
    if (!file)
        return NULL;
    struct container_writer *writer = g_new(struct container_writer, 1);
    *writer = (struct container_writer){.path = g_strdup(path),
                                        .file = file,
                                        .context = ZSTD_createCCtx(),
                                        .frame = g_byte_array_new()};
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(writer->context, ZSTD_c_checksumFlag, true);
    if (put(writer, &the_head, sizeof the_head, error))
        return writer;
    container_writer_free(writer);
    return NULL;
}

bool container_add(struct container_writer *writer, const struct span *spans, size_t count,
                   GError **error)
{
    size_t total = 0, room = 0;
    for (size_t i = 0; i < count; i++) {
        total += spans[i].count;
        room += ZSTD_compressBound(spans[i].count);
    }
    if (total > MAX_PART_BYTES)
        return fail(error, "cannot write %s: the program's symbols take over 1 GiB", writer->path);
    ZSTD_outBuffer out = {g_byte_array_set_size(writer->frame, (unsigned)room)->data, room, 0};
    ZSTD_CCtx_setPledgedSrcSize(writer->context, total);
    for (size_t i = 0; i < count; i++) {
        size_t left = ZSTD_compressStream2(writer->context, &out,
                                           &(ZSTD_inBuffer){spans[i].bytes, spans[i].count, 0},
                                           i + 1 < count ? ZSTD_e_flush : ZSTD_e_end);
        if (left)
            return fail(error, "cannot compress %s: %s", writer->path, ZSTD_getErrorName(left));
    }
    struct label label = {SKIPPABLE, sizeof label - 8, writer->count++, (uint32_t)out.pos};
    writer->last_offset = writer->offset;
    return put(writer, &label, sizeof label, error) && put(writer, out.dst, out.pos, error);
}

bool container_commit(struct container_writer *writer, GError **error)
{
    struct tail tail = the_tail;
    tail.last_offset = writer->last_offset;
    tail.last_number = writer->count - 1;
    return put(writer, &tail, sizeof tail, error) && staged_file_commit(writer->file, error);
}

void container_writer_free(struct container_writer *writer)
{
    staged_file_free(writer->file);
    ZSTD_freeCCtx(writer->context);
    g_byte_array_unref(writer->frame);
    g_free(writer->path);
    g_free(writer);
}

struct container {
    char *path;
    int fd;
    uint64_t size;
    struct tail tail;
    uint64_t part_offset; /* of the one that was read last */
    uint64_t next_offset, next_number;
    ZSTD_DCtx *context;
    GByteArray *frame;
};

static bool get(const struct container *container, uint64_t offset, void *bytes, size_t count)
{
    return pread(container->fd, bytes, count, (off_t)offset) == (ssize_t)count;
}

static struct container *open_file(const char *path, GError **error)
{
    struct stat status;
    int problem = stat(path, &status) != 0 ? errno : 0;
    int fd = !problem && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0) {
        (void)fail(error, "cannot read %s: %s", path,
                   problem || S_ISREG(status.st_mode) ? g_strerror(errno) : "it is no plain file");
        return NULL;
    }
    struct container *container = g_new(struct container, 1);
    *container = (struct container){.path = g_strdup(path),
                                    .fd = fd,
                                    .size = (uint64_t)status.st_size,
                                    .next_offset = sizeof the_head,
                                    .context = ZSTD_createDCtx(),
                                    .frame = g_byte_array_new()};
    return container;
}

void container_close(struct container *container)
{
    close(container->fd);
    ZSTD_freeDCtx(container->context);
    g_byte_array_unref(container->frame);
    g_free(container->path);
    g_free(container);
}

bool container_has_signature(const void *bytes, size_t count)
{
    return count >= NAMED_BYTES && !memcmp(bytes, &the_head, NAMED_BYTES);
}

static bool has_head(const struct container *container)
{
    char bytes[NAMED_BYTES];
    size_t count = MIN(container->size, sizeof bytes);
    return count && get(container, 0, bytes, count) && !memcmp(bytes, &the_head, count);
}

static bool has_tail_at(struct container *container, uint64_t offset)
{
    return get(container, offset, &container->tail, sizeof the_tail) &&
           !memcmp(&container->tail, &the_tail, NAMED_BYTES);
}

bool container_recognise(const char *path)
{
    g_autoptr(container_t) container = open_file(path, NULL);
    return container &&
           (has_head(container) || has_tail_at(container, container->size - sizeof the_tail));
}

static bool damaged_at(const struct container *container, uint64_t offset, const char *why,
                       GError **error)
{
    return fail(error, "%s is corrupt at offset %" PRIu64 ": %s; copy or record it again",
                container->path, offset, why);
}

bool container_damaged(const struct container *container, const char *why, GError **error)
{
    g_autofree char *text = g_strconcat("the part that begins there ", why, NULL);
    return damaged_at(container, container->part_offset, text, error);
}

static bool get_label(const struct container *container, uint64_t offset, uint64_t number,
                      struct label *label)
{
    return get(container, offset, label, sizeof *label) && label->magic == SKIPPABLE &&
           label->size == sizeof *label - 8 && label->number == number;
}

/* Returns where it ends, or 0. */
static uint64_t read_part(struct container *container, uint64_t offset, uint64_t number,
                          GByteArray *content, GError **error)
{
    struct label label;
    GByteArray *frame = container->frame;
    container->part_offset = offset;
    if (!get_label(container, offset, number, &label))
        return damaged_at(container, offset, "neither the next part nor the end begins there",
                          error);
    if (offset + sizeof label + label.frame_bytes > container->size - sizeof the_tail)
        return container_damaged(container, "has the wrong label", error);
    g_byte_array_set_size(frame, label.frame_bytes);
    if (!get(container, offset + sizeof label, frame->data, frame->len))
        return container_damaged(container, "cannot be read", error);
    uint64_t size = ZSTD_getFrameContentSize(frame->data, frame->len);
    if (size > MAX_PART_BYTES ||
        ZSTD_findFrameCompressedSize(frame->data, frame->len) != frame->len)
        return container_damaged(container, "has the wrong size", error);
    g_byte_array_set_size(content, (unsigned)size);
    if (ZSTD_decompressDCtx(container->context, content->data, size, frame->data, frame->len) !=
        size)
        return container_damaged(container, "fails its checksum", error);
    return offset + sizeof label + label.frame_bytes;
}

/* Fails at the first fault, in a file that is known to have one. */
static bool find_damage(struct container *container, GError **error)
{
    g_autoptr(GByteArray) content = g_byte_array_new();
    while (!has_tail_at(container, container->next_offset))
        if (!container_read_next(container, content, error))
            return false;
    uint64_t end = container->next_offset + sizeof the_tail;
    return end < container->size ? damaged_at(container, end, "more follows its end", error)
                                 : damaged_at(container, container->next_offset,
                                              "its end does not match its parts", error);
}

/* It is cut if its labels lead to its end, or beyond. */
static bool explain_missing_tail(struct container *container, GError **error)
{
    uint64_t offset = sizeof the_head;
    struct label label;
    for (uint64_t number = 0; get_label(container, offset, number, &label); number++)
        offset += sizeof label + label.frame_bytes;
    return offset + sizeof the_tail > container->size
               ? fail(error, "%s is cut short at offset %" PRIu64 "; copy or record it again",
                      container->path, container->size)
               : find_damage(container, error);
}

static bool check_ends(struct container *container, GError **error)
{
    struct head head;
    uint64_t tail_offset = container->size - sizeof the_tail;
    bool has_tail = has_tail_at(container, tail_offset);
    if (!has_head(container))
        return has_tail ? damaged_at(container, 0, "its header is wrong", error)
                        : fail(error, "%s is not a trace of `cputwin record`", container->path);
    if (!get(container, 0, &head, sizeof head))
        return explain_missing_tail(container, error);
    if (head.inverse != ~head.version)
        return damaged_at(container, NAMED_BYTES, "its version is garbled", error);
    if (head.version != TRACE_FORMAT_VERSION)
        return fail(error,
                    "%s is a trace of format version %u, and this cputwin reads version %d; "
                    "upgrade cputwin, or record it again",
                    container->path, head.version, TRACE_FORMAT_VERSION);
    return has_tail || explain_missing_tail(container, error);
}

struct container *container_open(const char *path, GError **error)
{
    g_autoptr(container_t) container = open_file(path, error);
    return container && check_ends(container, error) ? g_steal_pointer(&container) : NULL;
}

bool container_has_more(const struct container *container)
{
    return container->next_offset != container->tail.last_offset ||
           container->next_number != container->tail.last_number;
}

bool container_read_next(struct container *container, GByteArray *content, GError **error)
{
    container->next_offset =
        read_part(container, container->next_offset, container->next_number++, content, error);
    return container->next_offset != 0;
}

bool container_read_last(struct container *container, GByteArray *content, GError **error)
{
    const struct tail *tail = &container->tail;
    uint64_t end = read_part(container, tail->last_offset, tail->last_number, content, NULL);
    return end == container->size - sizeof *tail || find_damage(container, error);
}
