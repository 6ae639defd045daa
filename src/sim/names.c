#include "sim/names.h"

#include "profile/dwarf_names.h"
#include "profile/symbols.h"

struct names {
    GHashTable *files; /* interned path to struct symbols */
};

struct names *names_new(void)
{
    struct names *names = g_new(struct names, 1);
    names->files = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)symbols_close);
    return names;
}

void names_free(struct names *names)
{
    g_hash_table_unref(names->files);
    g_free(names);
}

static struct symbols *open_file(struct names *names, const char *path)
{
    struct symbols *symbols = g_hash_table_lookup(names->files, path);
    if (!symbols)
        g_hash_table_insert(names->files, (void *)path, symbols = symbols_open(path));
    return symbols;
}

static const char *take_name(char *name)
{
    const char *interned = g_intern_string(name ? name : "");
    g_free(name);
    return interned;
}

static struct code_name name_place(struct names *names, struct place place)
{
    struct symbols *symbols = open_file(names, place.path);
    struct source_line line = symbols_source(symbols, place.offset).own;
    g_autofree char *file = line.path ? g_path_get_basename(line.path) : NULL;
    return (struct code_name){take_name(symbols_name(symbols, symbols_find(symbols, place.offset))),
                              take_name(file ? g_strdup_printf("%s:%u", file, line.number) : NULL)};
}

struct code_name names_of_code(struct names *names, struct place place, struct place caller)
{
    struct code_name own = name_place(names, place);
    /* GCC and clang make each atomic operation a call where the core may lack the instruction. */
    bool is_helper = g_str_has_prefix(own.function, "__aarch64_");
    if (!caller.path || (!is_helper && (*own.source || caller.path == place.path)))
        return own;
    struct code_name outer = name_place(names, caller);
    return is_helper ? outer : (struct code_name){own.function, outer.source};
}

struct data_name names_of_data(struct names *names, const struct layout *layout, uint64_t address,
                               uint32_t bytes)
{
    for (unsigned i = 0; i < layout->code->len; i++) {
        struct mapping mapping = g_array_index(layout->code, struct mapping, i);
        struct symbols *symbols = open_file(names, mapping.place.path);
        uint64_t bias, start;
        g_autofree char *variable =
            symbols_bias(symbols, mapping.start, mapping.place.offset, &bias)
                ? symbols_variable_at(symbols, address - bias, &start)
                : NULL;
        if (!variable)
            continue;
        uint64_t offset = address - bias - start;
        g_autofree char *path = dwarf_member_path(symbols_module(symbols), start, &offset, bytes);
        return (struct data_name){
            g_intern_string(variable),
            take_name(offset ? g_strdup_printf("%s%s+%" G_GUINT64_FORMAT, variable, path, offset)
                             : g_strconcat(variable, path, NULL))};
    }
    return (struct data_name){g_intern_string(""), g_intern_string("")};
}

uint64_t names_find_variable(struct names *names, struct mapping mapping, const char *variable)
{
    struct symbols *symbols = open_file(names, mapping.place.path);
    uint64_t bias, address = symbols_find_variable(symbols, variable);
    return address && symbols_bias(symbols, mapping.start, mapping.place.offset, &bias)
               ? address + bias
               : 0;
}
