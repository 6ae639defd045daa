#include "profile/symbols.h"

#include "isa/llvm_shim.h"
#include "profile/symbol_tables.h"

#include <dwarf.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>

/* Of several names for one address, `write` reads better than `__write`, and `memcmp` than its
 * weak alias `bcmp`. */
static size_t obscurity(const struct symbol *function)
{
    if (!function->name)
        return SIZE_MAX;
    return (strspn(function->name, "_") * 2 + function->is_weak) * 1000 +
           MIN(strlen(function->name), 999);
}

static int compare_functions(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (obscurity(a) != obscurity(b))
        return obscurity(a) < obscurity(b) ? -1 : 1;
    return g_strcmp0(a->name, b->name);
}

/* Hand-written assembly often has labels with neither a type nor a size. Those reach at most to
 * the end of their section. */
static void add_symbols(struct symbols *symbols, Dwfl_Module *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        GElf_Word index;
        GElf_Shdr section;
        Elf *elf;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &address, &index, &elf, NULL);
        if (!name || !*name || *name == '$' || g_str_has_prefix(name, ".L") ||
            !gelf_getshdr(elf_getscn(elf, index), &section) || !(section.sh_flags & SHF_EXECINSTR))
            continue;
        struct symbol function = {
            .start = symbol.st_value,
            .end = symbol.st_size ? symbol.st_value + symbol.st_size
                                  : section.sh_addr + section.sh_size,
            .name = name,
            .is_sized = symbol.st_size != 0,
            .is_weak = GELF_ST_BIND(symbol.st_info) == STB_WEAK,
        };
        g_array_append_val(symbols->functions, function);
    }
}

static void add_variables(struct symbols *symbols, Dwfl_Module *module)
{
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        const char *name = dwfl_module_getsym(module, i, &symbol, NULL);
        if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF)
            continue;
        struct symbol variable = {
            .start = symbol.st_value, .end = symbol.st_value + symbol.st_size, .name = name};
        g_array_append_val(symbols->variables, variable);
    }
}

/* The unwinder's search table lists where every function starts, stripped or not. */
static void add_unwind_table(struct symbols *symbols, const GElf_Phdr *segment)
{
    static const uint8_t expected[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                       DW_EH_PE_datarel | DW_EH_PE_sdata4};
    enum { HEADER_BYTES = 12 };
    Elf_Data *data = elf_getdata_rawchunk(symbols->elf, (int64_t)segment->p_offset,
                                          segment->p_filesz, ELF_T_BYTE);
    if (!data || data->d_size < HEADER_BYTES || memcmp(data->d_buf, expected, sizeof expected) != 0)
        return;
    int32_t row[2];
    for (size_t at = HEADER_BYTES; at + sizeof row <= data->d_size; at += sizeof row) {
        memcpy(row, (const char *)data->d_buf + at, sizeof row);
        struct symbol function = {.start = segment->p_vaddr + (uint64_t)row[0], .end = UINT64_MAX};
        g_array_append_val(symbols->functions, function);
    }
}

/* Drops aliases, and labels inside a function of known size. */
static void sort_functions(GArray *array)
{
    g_array_sort(array, compare_functions);
    struct symbol *functions = (struct symbol *)(void *)array->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < array->len; i++) {
        struct symbol *last = kept ? &functions[kept - 1] : NULL;
        if (last && functions[i].start == last->start) {
            last->end = MIN(last->end, functions[i].end);
            last->is_sized |= functions[i].is_sized;
        } else if (!last || functions[i].is_sized || !last->is_sized ||
                   functions[i].start >= last->end) {
            functions[kept++] = functions[i];
        }
    }
    g_array_set_size(array, kept);
}

static void read_tables(struct symbols *symbols)
{
    GElf_Addr bias;
    if (!symbols->module || !(symbols->elf = dwfl_module_getelf(symbols->module, &bias)))
        return;
    add_symbols(symbols, symbols->module);
    add_variables(symbols, symbols->module);
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(symbols->elf, i, &header); i++) {
        struct segment segment = {header.p_offset, header.p_filesz, header.p_vaddr,
                                  (header.p_flags & PF_X) != 0};
        if (header.p_type == PT_LOAD)
            g_array_append_val(symbols->segments, segment);
        if (header.p_type == PT_GNU_EH_FRAME)
            add_unwind_table(symbols, &header);
    }
    sort_functions(symbols->functions);
}

struct symbols *symbols_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    g_unsetenv("DEBUGINFOD_URLS"); /* a report must not wait for the network */
    struct symbols *symbols = g_new0(struct symbols, 1);
    symbols->file_name = *path ? g_path_get_basename(path) : g_strdup("generated code");
    symbols->segments = g_array_new(false, false, sizeof(struct segment));
    symbols->functions = g_array_new(false, false, sizeof(struct symbol));
    symbols->variables = g_array_new(false, false, sizeof(struct symbol));
    symbols->suffix = g_regex_new("@|\\.((constprop|isra|part|lto_priv|llvm)\\.[0-9]|cold(\\.|$))",
                                  G_REGEX_RAW, 0, NULL);
    symbols->dwfl = dwfl_begin(&callbacks);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        symbols->module = dwfl_report_elf(symbols->dwfl, path, path, -1, 0, true);
    dwfl_report_end(symbols->dwfl, NULL, NULL);
    if (!symbols_restore(symbols, path))
        read_tables(symbols);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    g_clear_pointer(&symbols->sources, sources_close);
    g_clear_pointer(&symbols->saved_lines, g_variant_unref);
    g_clear_pointer(&symbols->saved_texts, g_ptr_array_unref);
    dwfl_end(symbols->dwfl);
    g_regex_unref(symbols->suffix);
    g_array_unref(symbols->segments);
    g_array_unref(symbols->functions);
    g_array_unref(symbols->variables);
    g_free(symbols->file_name);
    g_free(symbols);
}

bool symbols_address(const struct symbols *symbols, uint64_t offset, uint64_t *address)
{
    for (unsigned i = 0; i < symbols->segments->len; i++) {
        const struct segment *segment = &g_array_index(symbols->segments, struct segment, i);
        *address = offset - segment->offset + segment->address;
        if (offset - segment->offset < segment->bytes)
            return true;
    }
    return false;
}

uint64_t symbols_find(const struct symbols *symbols, uint64_t offset)
{
    uint64_t address;
    if (!symbols_address(symbols, offset, &address))
        return NO_FUNCTION;
    unsigned low = 0, high = symbols->functions->len; /* the first that starts after the address */
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(symbols->functions, struct symbol, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < g_array_index(symbols->functions, struct symbol, low - 1).end
               ? low - 1
               : NO_FUNCTION;
}

char *symbols_name(const struct symbols *symbols, uint64_t key)
{
    if (key == NO_FUNCTION)
        return g_strdup_printf("[%s]", symbols->file_name);
    const struct symbol *function = &g_array_index(symbols->functions, struct symbol, key);
    if (!function->name)
        return g_strdup_printf("%s+0x%" PRIx64, symbols->file_name, function->start);
    /* Drops "@GLIBC_2.17", and the marks of a compiler's clones, such as ".constprop.0". */
    g_auto(GStrv) parts = g_regex_split(symbols->suffix, function->name, 0);
    return mc_demangle(parts[0]);
}

bool symbols_is_named(const struct symbols *symbols, uint64_t key)
{
    return key != NO_FUNCTION && g_array_index(symbols->functions, struct symbol, key).name;
}

uint64_t symbols_start(const struct symbols *symbols, uint64_t key)
{
    return key == NO_FUNCTION ? 0 : g_array_index(symbols->functions, struct symbol, key).start;
}

struct source_place symbols_source(struct symbols *symbols, uint64_t offset)
{
    uint64_t address;
    if (!symbols_address(symbols, offset, &address))
        return (struct source_place){0};
    if (symbols->saved_lines)
        return symbols_saved_source(symbols, address);
    if (!symbols->sources)
        symbols->sources = sources_open(symbols->module);
    return sources_find(symbols->sources, address);
}

bool symbols_bias(const struct symbols *symbols, uint64_t start, uint64_t offset, uint64_t *bias)
{
    for (unsigned i = 0; i < symbols->segments->len; i++) {
        const struct segment *segment = &g_array_index(symbols->segments, struct segment, i);
        *bias = start - offset + segment->offset - segment->address;
        if (segment->is_code)
            return true;
    }
    return false;
}

/* Without a version, or the number of a function's static. */
static char *variable_name(const struct symbol *variable)
{
    g_autofree char *plain = g_strndup(variable->name, strcspn(variable->name, "@."));
    return mc_demangle(*plain ? plain : variable->name);
}

char *symbols_variable_at(const struct symbols *symbols, uint64_t address, uint64_t *start)
{
    for (unsigned i = 0; i < symbols->variables->len; i++) {
        const struct symbol *variable = &g_array_index(symbols->variables, struct symbol, i);
        if (address >= variable->start && address < variable->end) {
            *start = variable->start;
            return variable_name(variable);
        }
    }
    return NULL;
}

uint64_t symbols_find_variable(const struct symbols *symbols, const char *name)
{
    for (unsigned i = 0; i < symbols->variables->len; i++) {
        const struct symbol *variable = &g_array_index(symbols->variables, struct symbol, i);
        g_autofree char *own = variable_name(variable);
        if (g_str_equal(own, name))
            return variable->start;
    }
    return 0;
}

Dwfl_Module *symbols_module(const struct symbols *symbols)
{
    return symbols->module;
}
