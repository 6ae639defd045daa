/* writer.c: the journal that writes a trace. */
#include "profile/saved_symbols.h"
#include "trace/colophon.h"
#include "trace/model.h"
#include "trace/trace.h"

enum {
    PART_BYTES = 2 << 20,  /* before compression */
    SPARE_BYTES = 1 << 17, /* more than any one block or entry takes */
};

/* A file that code came from. It is opened at once, since the program may go on to delete it. */
struct code_file {
    const char *path;
    struct symbols *symbols;
    GHashTable *offsets; /* of its instructions */
};

struct writer {
    struct journal journal;
    struct container_writer *container; /* NULL after an error */
    GError *error;
    uint8_t *starts[STREAM_COUNT], *ends[STREAM_COUNT];
    struct model model;
    struct course *course; /* of the thread that was entered */
    GHashTable *courses;   /* by thread */
    GHashTable *texts;     /* each interned one, to its number plus one */
    GPtrArray *files;
    uint64_t moment_count;
    struct extent extent;
    GVariantDict colophon;
};

static void put(struct writer *writer, uint64_t number)
{
    put_number(&writer->ends[STREAM_CONTROL], number);
}

static void put_opcode(struct writer *writer, unsigned opcode)
{
    *writer->ends[STREAM_CONTROL]++ = (uint8_t)opcode;
}

static void add_part(struct writer *writer, const struct span *spans, size_t count)
{
    if (writer->container && !container_add(writer->container, spans, count, &writer->error)) {
        g_clear_pointer(&writer->container, container_writer_free);
        writer->journal.has_failed = true;
    }
}

static void flush(struct writer *writer)
{
    uint32_t sizes[STREAM_COUNT];
    struct span spans[1 + STREAM_COUNT] = {{sizes, sizeof sizes}};
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        sizes[i] = (uint32_t)(writer->ends[i] - writer->starts[i]);
        spans[1 + i] = (struct span){writer->starts[i], sizes[i]};
        writer->ends[i] = writer->starts[i];
    }
    add_part(writer, spans, G_N_ELEMENTS(spans));
}

HOT_INLINE void flush_if_full(struct writer *writer)
{
    ptrdiff_t bytes = 0;
    for (size_t i = 0; i < STREAM_COUNT; i++)
        bytes += writer->ends[i] - writer->starts[i];
    if (unlikely(bytes >= PART_BYTES))
        flush(writer);
}

/* Defines it, the first time. */
static uint32_t number_text(struct writer *writer, const char *text)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->texts, text));
    if (!number) {
        number = g_hash_table_size(writer->texts) + 1;
        g_hash_table_insert(writer->texts, (void *)text, GUINT_TO_POINTER(number));
        put_opcode(writer, OPCODE_NEW_TEXT);
        put(writer, strlen(text));
        put_bytes(&writer->ends[STREAM_CONTROL], text, strlen(text));
    }
    return number - 1;
}

static struct code_file *find_file(struct writer *writer, const char *path)
{
    for (unsigned i = writer->files->len; i-- > 0;)
        if (((struct code_file *)writer->files->pdata[i])->path == path)
            return writer->files->pdata[i];
    struct code_file *file = g_new(struct code_file, 1);
    *file = (struct code_file){path, symbols_open(path), g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(writer->files, file);
    return file;
}

static void free_file(void *data)
{
    struct code_file *file = data;
    symbols_close(file->symbols);
    g_hash_table_unref(file->offsets);
    g_free(file);
}

static void *add_block(struct journal *journal, const struct block *block, struct place place)
{
    struct writer *writer = (struct writer *)journal;
    if (writer->extent.is_partial)
        return NULL;
    uint32_t path = number_text(writer, place.path);
    put_opcode(writer, OPCODE_NEW_BLOCK);
    put(writer, block->isa);
    put(writer, path);
    put(writer, block->pc - place.offset);
    put(writer, fold_sign(block->pc - writer->model.newest_pc));
    put(writer, block->instruction_count);
    put(writer, block->access_count);
    struct code_file *file = *place.path ? find_file(writer, place.path) : NULL;
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        put(writer, block->instructions[i].length);
        if (file)
            g_hash_table_add(file->offsets,
                             GSIZE_TO_POINTER(place.offset + block->instructions[i].offset));
    }
    put_bytes(&writer->ends[STREAM_CONTROL], block->bytes, block->end_pc - block->pc);
    for (uint32_t i = 0; i < block->access_count; i++)
        put(writer, block->accesses[i].instruction);
    flush_if_full(writer);
    return model_add_block(&writer->model, block->pc, block->instruction_count,
                           block->access_count);
}

static void drop_block(struct journal *journal, struct timed_block *timed)
{
    struct writer *writer = (struct writer *)journal;
    struct block_history *block = timed->note;
    if (!block)
        return;
    if (!writer->extent.is_partial) {
        put_opcode(writer, OPCODE_DROP_BLOCK);
        put(writer, fold_sign((uint64_t)block->id - model_last_dropped(&writer->model)));
    }
    g_clear_pointer((GHashTable **)&block->owner, g_hash_table_unref);
    model_drop_block(&writer->model, block);
    flush_if_full(writer);
}

/* The nearest guess; of equals, the first. */
HOT_INLINE void put_access(struct writer *writer, struct site_history *site, access_t access)
{
    enum { UNUSED_BITS = 64 - ACCESS_BITS };
    uint64_t guesses[GUESS_COUNT], best = UINT64_MAX;
    model_guess(&writer->model, site, guesses);
    for (unsigned i = 0; i < GUESS_COUNT; i++) {
        uint64_t distance = fold_sign((access - guesses[i]) << UNUSED_BITS) >> UNUSED_BITS;
        best = min_u64(best, distance * GUESS_COUNT + i);
    }
    uint64_t distance = best / GUESS_COUNT;
    unsigned bytes = (floor_log2(2 * distance + 1) + 7) / 8;
    model_learn(&writer->model, site, access & ACCESS_MASK);
    memcpy(writer->ends[STREAM_DISTANCES], &distance, sizeof distance);
    writer->ends[STREAM_DISTANCES] += bytes;
    *writer->ends[STREAM_CODES]++ = (uint8_t)(best % GUESS_COUNT << CODE_GUESS_SHIFT | bytes);
}

static bool is_exit(const struct exit *exit, uint64_t next_pc, uint32_t instructions)
{
    return exit->next_pc == next_pc && exit->instructions == instructions;
}

/* Defines it, the first time. A block with many exits owns a table of them. */
static uint32_t find_exit(struct writer *writer, struct block_history *block, uint64_t pc,
                          uint64_t next_pc, uint32_t instructions)
{
    enum { SEARCHED_EXITS = 8 };
    for (uint32_t i = 0; i < MIN(block->exit_count, SEARCHED_EXITS); i++)
        if (is_exit(model_exit(block, i), next_pc, instructions))
            return i;
    if (block->exit_count >= SEARCHED_EXITS) {
        if (!block->owner)
            block->owner = g_hash_table_new(NULL, NULL);
        void *key = GSIZE_TO_POINTER(next_pc + instructions);
        uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(block->owner, key));
        if (is_exit(model_exit(block, index), next_pc, instructions))
            return index;
        g_hash_table_insert(block->owner, key, GUINT_TO_POINTER(block->exit_count));
    }
    put_opcode(writer, OPCODE_NEW_EXIT);
    put(writer, fold_sign(next_pc - pc));
    put(writer, block->instruction_count - instructions);
    model_add_exit(block, next_pc, instructions);
    return block->exit_count - 1;
}

static void run(struct journal *journal, uint32_t thread, const struct timed_block *timed,
                const access_t *accesses, uint64_t next_pc, uint32_t instructions)
{
    (void)thread;
    struct writer *writer = (struct writer *)journal;
    struct block_history *block = timed->note;
    if (unlikely(journal_is_full(journal, writer->extent.instructions))) {
        writer->extent.is_partial = true;
        return;
    }
    writer->extent.instructions += instructions;
    if (unlikely(writer->course->expected != block->id)) {
        put_opcode(writer, OPCODE_EXPECT);
        put(writer, fold_sign((uint64_t)block->id - writer->model.newest_id));
        model_expect(&writer->model, writer->course, block->id);
    }
    uint32_t exit = find_exit(writer, block, timed->pc, next_pc, instructions);
    put_opcode(writer, MIN(exit, OPCODE_FAR_RUN));
    if (unlikely(exit >= OPCODE_FAR_RUN))
        put(writer, exit - OPCODE_FAR_RUN);
    model_leave(writer->course, block, exit);
    for (uint32_t i = 0; i < block->site_count; i++)
        put_access(writer, &block->sites[i], accesses[i]);
    flush_if_full(writer);
}

static void transfer(struct journal *journal, uint32_t thread, access_t access, bool is_store)
{
    (void)thread;
    struct writer *writer = (struct writer *)journal;
    if (writer->extent.is_partial)
        return;
    put_opcode(writer, is_store ? OPCODE_STORE : OPCODE_LOAD);
    put_access(writer, &writer->model.transfers[is_store], access);
    flush_if_full(writer);
}

/* By how many moments ago it was taken; failing that, by its cycle. */
static void put_moment(struct writer *writer, const struct moment *moment)
{
    uint64_t age = writer->moment_count + 1 - moment->note;
    bool is_kept = moment->note && age <= KEPT_MOMENTS;
    put(writer, is_kept ? age : 0);
    if (!is_kept)
        put(writer, moment->cycles[0]);
}

static void follow(struct writer *writer, const struct journal_entry *entry)
{
    void *thread = GSIZE_TO_POINTER(entry->fields[0]);
    if (entry->kind == ENTRY_THREAD_NEW)
        g_hash_table_insert(writer->courses, GUINT_TO_POINTER(++writer->extent.threads),
                            g_new0(struct course, 1));
    else if (entry->kind == ENTRY_THREAD_END)
        g_hash_table_remove(writer->courses, thread);
    else if (entry->kind == ENTRY_THREAD_ENTER)
        writer->course = g_hash_table_lookup(writer->courses, thread);
    else if (entry->kind == ENTRY_THREAD_PLACE)
        writer->extent.cpus = MAX(writer->extent.cpus, (uint32_t)entry->fields[1] + 1);
    else if (entry->kind == ENTRY_SPACE_CODE)
        find_file(writer, entry->text);
}

static uint64_t hear(struct journal *journal, const struct journal_entry *entry)
{
    struct writer *writer = (struct writer *)journal;
    if (writer->extent.is_partial)
        return 0;
    struct entry_shape shape = entry_shapes[entry->kind];
    uint32_t text = shape.has_text ? number_text(writer, entry->text) : 0;
    put_opcode(writer, OPCODE_ENTRY + entry->kind);
    for (size_t i = 0; i < shape.field_count; i++)
        put(writer, entry->fields[i]);
    if (shape.has_moment)
        put_moment(writer, entry->moment);
    if (shape.has_text)
        put(writer, text);
    follow(writer, entry);
    flush_if_full(writer);
    return entry_makes_moment(entry->kind) ? ++writer->moment_count : 0;
}

static void end(struct journal *journal, const struct origin *origin)
{
    colophon_put_origin(&((struct writer *)journal)->colophon, origin);
}

struct journal *trace_writer_new(const char *path, const struct job *job, GError **error)
{
    if (job->copies) {
        (void)fail(error, "a trace holds one execution, so it does not go with --copies");
        return NULL;
    }
    struct container_writer *container = container_create(path, error);
    if (!container)
        return NULL;
    struct writer *writer = g_new(struct writer, 1);
    *writer = (struct writer){.journal = {add_block, drop_block, run, transfer, hear, .end = end},
                              .container = container,

                              .courses = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .texts = g_hash_table_new(NULL, NULL),
                              .files = g_ptr_array_new_with_free_func(free_file)};
    for (size_t i = 0; i < STREAM_COUNT; i++)
        writer->ends[i] = writer->starts[i] = g_malloc(PART_BYTES + SPARE_BYTES);
    model_init(&writer->model);
    g_variant_dict_init(&writer->colophon, NULL);
    return &writer->journal;
}

static void save_symbols(struct writer *writer)
{
    g_autoptr(GHashTable) source_paths = g_hash_table_new(NULL, NULL);
    GVariantBuilder files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a" SAVED_SYMBOLS_TYPE));
    for (unsigned i = 0; i < writer->files->len; i++) {
        const struct code_file *file = writer->files->pdata[i];
        g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint64_t));
        GHashTableIter each;
        g_hash_table_iter_init(&each, file->offsets);
        for (void *key; g_hash_table_iter_next(&each, &key, NULL);)
            g_array_append_vals(offsets, &(uint64_t){GPOINTER_TO_SIZE(key)}, 1);
        g_variant_builder_add_value(&files,
                                    symbols_save(file->symbols, file->path, offsets, source_paths));
    }
    colophon_put_symbols(&writer->colophon, g_variant_builder_end(&files), source_paths);
}

static bool commit(struct writer *writer, const struct results *results)
{
    flush(writer);
    if (!writer->container)
        return false;
    save_symbols(writer);
    colophon_put_ending(&writer->colophon, results, writer->extent);
    g_autoptr(GVariant) colophon = g_variant_ref_sink(g_variant_dict_end(&writer->colophon));
    add_part(writer, &(struct span){g_variant_get_data(colophon), g_variant_get_size(colophon)}, 1);
    return writer->container && container_commit(writer->container, &writer->error);
}

bool trace_writer_finish(struct journal *journal, struct results *results, GError **error)
{
    struct writer *writer = (struct writer *)journal;
    bool ok = results && commit(writer, results);
    if (writer->error)
        g_propagate_error(error, writer->error);
    g_clear_pointer(&writer->container, container_writer_free);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        g_free(writer->starts[i]);
    model_clear(&writer->model);
    g_variant_dict_clear(&writer->colophon);
    g_hash_table_unref(writer->courses);
    g_hash_table_unref(writer->texts);
    g_ptr_array_unref(writer->files);
    g_free(writer);
    return ok;
}
