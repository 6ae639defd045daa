#include "profile/sources.h"

#include "isa/llvm_shim.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

enum { MAX_DEPTH = 256, NONE = -1 };

/* Addresses that belong to a compilation unit, or to an inlined call in one. */
struct range {
    uint64_t start, end;
    Dwarf_Die die;
    int depth, outer; /* the index of the range around it, or NONE */
};

struct sources {
    GArray *units;
    GHashTable *inlined; /* a unit's DIE to its ranges */
};

static void add_ranges(GArray *ranges, Dwarf_Die *die, int depth)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        struct range range = {start, end, *die, depth, NONE};
        if (start && start < end) /* the linker leaves discarded code at 0 */
            g_array_append_val(ranges, range);
    }
}

static int outermost_first(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : a->depth - b->depth;
}

static struct range *range_at(const GArray *ranges, int index)
{
    return index == NONE ? NULL : &g_array_index(ranges, struct range, index);
}

/* The innermost, from `index` outwards, that holds the address. */
static int widen(const GArray *ranges, int index, uint64_t address)
{
    while (index != NONE && address >= range_at(ranges, index)->end)
        index = range_at(ranges, index)->outer;
    return index;
}

static void nest(GArray *ranges)
{
    g_array_sort(ranges, outermost_first);
    for (int i = 0; i < (int)ranges->len; i++)
        range_at(ranges, i)->outer = widen(ranges, i - 1, range_at(ranges, i)->start);
}

static int find_range(const GArray *ranges, uint64_t address)
{
    int low = 0, high = (int)ranges->len; /* the first that starts after the address */
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (range_at(ranges, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return widen(ranges, low - 1, address);
}

/* clang leaves out the table from addresses to units, so each unit is asked. */
struct sources *sources_open(Dwfl_Module *module)
{
    struct sources *sources = g_new(struct sources, 1);
    *sources =
        (struct sources){g_array_new(false, false, sizeof(struct range)),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
        add_ranges(sources->units, unit, 0);
    nest(sources->units);
    return sources;
}

void sources_close(struct sources *sources)
{
    g_hash_table_unref(sources->inlined);
    g_array_unref(sources->units);
    g_free(sources);
}

static void add_inlined(GArray *ranges, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    for (int done = depth > MAX_DEPTH || dwarf_child(parent, &die); !done;
         done = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            add_ranges(ranges, &die, depth);
        add_inlined(ranges, &die, depth + 1);
    }
}

/* With -gsplit-dwarf, all but the lines lie in a file of their own. */
static Dwarf_Die full_unit(Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Die split;
    bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    return is_split ? split : *unit;
}

static const GArray *inlined_ranges(struct sources *sources, Dwarf_Die *unit)
{
    GArray *ranges = g_hash_table_lookup(sources->inlined, unit->addr);
    if (!ranges) {
        ranges = g_array_new(false, false, sizeof(struct range));
        Dwarf_Die full = full_unit(unit);
        add_inlined(ranges, &full, 0);
        nest(ranges);
        g_hash_table_insert(sources->inlined, unit->addr, ranges);
    }
    return ranges;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static struct source_line line_in(Dwarf_Die *unit, const char *path, uint32_t number)
{
    if (!path)
        return (struct source_line){0};
    const char *directory = string_of(unit, DW_AT_comp_dir);
    g_autofree char *whole = directory && g_path_is_absolute(directory)
                                 ? g_canonicalize_filename(path, directory)
                                 : g_strdup(path);
    return (struct source_line){g_intern_string(whole), number};
}

static struct source_line call_line(Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0, number = 0;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file);
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &number);
    return line_in(unit, dwarf_filesrc(files, file, NULL, NULL), (uint32_t)number);
}

static const char *name_of(Dwarf_Die *call)
{
    const char *linkage = string_of(call, DW_AT_linkage_name);
    g_autofree char *name = linkage ? mc_demangle(linkage) : g_strdup(string_of(call, DW_AT_name));
    return g_intern_string(name);
}

static bool is_system_header(const char *path)
{
    return !path || (g_str_has_prefix(path, "/usr/") && strstr(path, "/include/")) ||
           g_str_has_prefix(path, "/rustc/");
}

struct source_place sources_find(struct sources *sources, uint64_t address)
{
    struct range *unit = range_at(sources->units, find_range(sources->units, address));
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
    int number;
    if (!row || dwarf_lineno(row, &number) != 0)
        return (struct source_place){0};
    struct source_line line = line_in(&unit->die, dwarf_linesrc(row, NULL, NULL), (uint32_t)number);
    struct source_place place = {.innermost = line};
    const GArray *calls = inlined_ranges(sources, &unit->die);
    for (int i = find_range(calls, address); i != NONE;
         i = widen(calls, range_at(calls, i)->outer, address)) {
        Dwarf_Die *call = &range_at(calls, i)->die;
        if (!place.own.path && line.number && !is_system_header(line.path)) {
            place.own = line;
            place.inlined = name_of(call);
        }
        line = call_line(&unit->die, call);
    }
    place.outermost = line;
    place.own = place.own.path ? place.own : line;
    return place;
}
