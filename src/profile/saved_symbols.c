#include "profile/saved_symbols.h"

#include "profile/symbol_tables.h"

#include <string.h>

/* The place of the code from `address` up to the next row. A text is its index plus one, or 0. */
struct line_row {
    uint64_t address;
    struct {
        uint32_t path, number;
    } own, innermost, outermost;
    uint32_t inlined, unused;
};

struct texts {
    GHashTable *numbers;
    GVariantBuilder list;
};

static _Thread_local GVariant *saved_files;

static uint32_t number_of(struct texts *texts, const char *text)
{
    uint32_t number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(texts->numbers, text)) : 0;
    if (text && !number) {
        number = g_hash_table_size(texts->numbers) + 1;
        g_hash_table_insert(texts->numbers, (void *)text, GUINT_TO_POINTER(number));
        g_variant_builder_add(&texts->list, "^ay", text);
    }
    return number;
}

static GVariant *build_id(Dwfl_Module *module)
{
    const unsigned char *bytes = NULL;
    GElf_Addr address;
    int length = module ? dwfl_module_build_id(module, &bytes, &address) : 0;
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, bytes, (size_t)MAX(length, 0), 1);
}

static GVariant *save_segments(const GArray *segments)
{
    GVariantBuilder rows = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(tttb)"));
    for (unsigned i = 0; i < segments->len; i++) {
        const struct segment *segment = &g_array_index(segments, struct segment, i);
        g_variant_builder_add(&rows, "(tttb)", segment->offset, segment->bytes, segment->address,
                              segment->is_code);
    }
    return g_variant_builder_end(&rows);
}

static GVariant *save_variables(const GArray *variables, struct texts *texts)
{
    GVariantBuilder rows = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ttu)"));
    for (unsigned i = 0; i < variables->len; i++) {
        const struct symbol *variable = &g_array_index(variables, struct symbol, i);
        g_variant_builder_add(&rows, "(ttu)", variable->start, variable->end - variable->start,
                              number_of(texts, variable->name));
    }
    return g_variant_builder_end(&rows);
}

/* Adds their first instructions to the offsets, since a profile asks for those lines too. */
static GVariant *save_functions(const struct symbols *symbols, GArray *offsets, struct texts *texts)
{
    GVariantBuilder rows = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ttu)"));
    uint64_t previous = NO_FUNCTION;
    for (unsigned i = 0, count = offsets->len; i < count; i++) {
        uint64_t offset = g_array_index(offsets, uint64_t, i), address;
        uint64_t key = symbols_find(symbols, offset);
        if (key == NO_FUNCTION || key == previous || !symbols_address(symbols, offset, &address))
            continue;
        const struct symbol *function = &g_array_index(symbols->functions, struct symbol, key);
        uint64_t end = key + 1 < symbols->functions->len ? MIN(function->end, function[1].start)
                                                         : function->end;
        g_variant_builder_add(&rows, "(ttu)", function->start, end - function->start,
                              number_of(texts, function->name));
        offset -= address - function->start;
        g_array_append_val(offsets, offset);
        previous = key;
    }
    return g_variant_builder_end(&rows);
}

static GVariant *save_lines(struct symbols *symbols, const GArray *offsets, struct texts *texts,
                            GHashTable *source_paths)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct line_row));
    struct line_row previous = {0};
    for (unsigned i = 0; i < offsets->len; i++) {
        uint64_t offset = g_array_index(offsets, uint64_t, i);
        if (i && offset == g_array_index(offsets, uint64_t, i - 1))
            continue;
        struct source_place place = symbols_source(symbols, offset);
        struct line_row row = {.address = previous.address};
        row.own.path = number_of(texts, place.own.path);
        row.innermost.path = number_of(texts, place.innermost.path);
        row.outermost.path = number_of(texts, place.outermost.path);
        row.inlined = number_of(texts, place.inlined);
        row.own.number = place.own.number;
        row.innermost.number = place.innermost.number;
        row.outermost.number = place.outermost.number;
        if (!memcmp(&row, &previous, sizeof row) || !symbols_address(symbols, offset, &row.address))
            continue;
        if (place.own.path)
            g_hash_table_add(source_paths, (void *)place.own.path);
        g_array_append_val(rows, row);
        previous = row;
    }
    return g_variant_new_fixed_array(G_VARIANT_TYPE("(tuuuuuuuu)"), rows->data, rows->len,
                                     sizeof previous);
}

static int lowest_first(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

GVariant *symbols_save(struct symbols *symbols, const char *path, GArray *offsets,
                       GHashTable *source_paths)
{
    struct texts texts = {g_hash_table_new(g_str_hash, g_str_equal),
                          G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aay"))};
    g_array_sort(offsets, lowest_first);
    GVariant *functions = save_functions(symbols, offsets, &texts);
    GVariant *variables = save_variables(symbols->variables, &texts);
    g_array_sort(offsets, lowest_first);
    GVariant *lines = save_lines(symbols, offsets, &texts, source_paths);
    g_hash_table_unref(texts.numbers);
    GVariant *members[] = {g_variant_new_bytestring(path),
                           build_id(symbols->module),
                           g_variant_builder_end(&texts.list),
                           save_segments(symbols->segments),
                           functions,
                           variables,
                           lines};
    return g_variant_new_tuple(members, G_N_ELEMENTS(members));
}

void symbols_use_saved(GVariant *files)
{
    saved_files = files;
}

static const char *text_of(const struct symbols *symbols, uint32_t number)
{
    return number && number <= symbols->saved_texts->len ? symbols->saved_texts->pdata[number - 1]
                                                         : NULL;
}

static void restore_symbols(const struct symbols *symbols, GVariantIter *rows, GArray *table,
                            const char *no_name)
{
    struct symbol symbol = {0};
    uint64_t bytes;
    for (uint32_t name; g_variant_iter_next(rows, "(ttu)", &symbol.start, &bytes, &name);) {
        symbol.end = symbol.start + bytes;
        symbol.name =
            text_of(symbols, name) && *text_of(symbols, name) ? text_of(symbols, name) : no_name;
        g_array_append_val(table, symbol);
    }
}

static void restore_file(struct symbols *symbols, GVariant *file, Dwfl_Module *module)
{
    g_autoptr(GVariant) saved_id = NULL;
    g_autoptr(GVariantIter) texts = NULL, segments = NULL, functions = NULL, variables = NULL;
    g_variant_get(file, "(*@ayaaya(tttb)a(ttu)a(ttu)*)", NULL, &saved_id, &texts, &segments,
                  &functions, &variables, &symbols->saved_lines);
    for (const char *text; g_variant_iter_next(texts, "^&ay", &text);)
        g_ptr_array_add(symbols->saved_texts, (void *)g_intern_string(text));
    struct segment segment;
    for (gboolean is_code; g_variant_iter_next(segments, "(tttb)", &segment.offset, &segment.bytes,
                                               &segment.address, &is_code);) {
        segment.is_code = is_code;
        g_array_append_val(symbols->segments, segment);
    }
    restore_symbols(symbols, functions, symbols->functions, NULL);
    restore_symbols(symbols, variables, symbols->variables, "");
    g_autoptr(GVariant) id = g_variant_ref_sink(build_id(module));
    if (g_variant_n_children(id) && g_variant_equal(id, saved_id))
        symbols->module = module;
}

bool symbols_restore(struct symbols *symbols, const char *path)
{
    if (!saved_files)
        return false;
    Dwfl_Module *module = g_steal_pointer(&symbols->module);
    symbols->saved_texts = g_ptr_array_new();
    for (size_t i = 0; !symbols->saved_lines && i < g_variant_n_children(saved_files); i++) {
        g_autoptr(GVariant) file = g_variant_get_child_value(saved_files, i);
        g_autoptr(GVariant) own_path = g_variant_get_child_value(file, 0);
        if (g_str_equal(g_variant_get_bytestring(own_path), path))
            restore_file(symbols, file, module);
    }
    return true;
}

struct source_place symbols_saved_source(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high; /* the first that starts after the address */
    const struct line_row *rows =
        g_variant_get_fixed_array(symbols->saved_lines, &high, sizeof *rows);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct line_row row = low ? rows[low - 1] : (struct line_row){0};
    return (struct source_place){{text_of(symbols, row.own.path), row.own.number},
                                 {text_of(symbols, row.innermost.path), row.innermost.number},
                                 {text_of(symbols, row.outermost.path), row.outermost.number},
                                 text_of(symbols, row.inlined)};
}
