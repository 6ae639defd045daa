#include "profile/dwarf_names.h"

#include <dwarf.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAX_DEPTH = 32 };

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static bool lies_at(Dwarf_Die *variable, uint64_t address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *ops;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &ops, &count) != 0 || count != 1)
        return false;
    Dwarf_Addr own = ops->number;
    return (ops->atom == DW_OP_addr ||
            (ops->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, ops, &indexed) == 0 &&
             dwarf_formaddr(&indexed, &own) == 0)) &&
           own == address;
}

static bool find_variable(Dwarf_Die *scope, uint64_t address, unsigned depth, Dwarf_Die *found)
{
    Dwarf_Die child;
    for (int end = depth > MAX_DEPTH || dwarf_child(scope, &child); !end;
         end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_variable && lies_at(&child, address)) {
            *found = child;
            return true;
        }
        if (find_variable(&child, address, depth + 1, found))
            return true;
    }
    return false;
}

/* Returns its size, or 0 if that is not known. */
static Dwarf_Word type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Word size;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
                   dwarf_peel_type(type, type) == 0 && dwarf_aggregate_size(type, &size) == 0
               ? size
               : 0;
}

/* Each returns the size of the type that it has moved on to, or 0. */
static Dwarf_Word enter_array(Dwarf_Die *type, Dwarf_Word size, uint64_t *offset, GString *path)
{
    Dwarf_Die range;
    for (int end = dwarf_child(type, &range); !end && size; end = dwarf_siblingof(&range, &range)) {
        Dwarf_Word count = number_of(&range, DW_AT_count);
        size /= count ? count : MAX(number_of(&range, DW_AT_upper_bound) + 1, 1);
        g_string_append_printf(path, "[%" PRIu64 "]", *offset / MAX(size, 1));
        *offset %= MAX(size, 1);
    }
    return type_of(type, type);
}

/* A library's own members, such as the one inside std::atomic, go unnamed. */
static Dwarf_Word enter_member(Dwarf_Die *type, uint64_t *offset, GString *path)
{
    Dwarf_Die member, inner;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        bool is_part =
            (dwarf_tag(&member) == DW_TAG_member && !dwarf_hasattr(&member, DW_AT_declaration)) ||
            dwarf_tag(&member) == DW_TAG_inheritance;
        Dwarf_Word start = number_of(&member, DW_AT_data_member_location);
        Dwarf_Word size = is_part ? type_of(&member, &inner) : 0;
        if (*offset - start >= size)
            continue;
        const char *name = dwarf_diename(&member);
        if (name && !g_str_has_prefix(name, "__") && !g_str_has_prefix(name, "_M_"))
            g_string_append_printf(path, ".%s", name);
        *offset -= start;
        *type = inner;
        return size;
    }
    return 0;
}

char *dwarf_member_path(Dwfl_Module *module, uint64_t start, uint64_t *offset, uint32_t bytes)
{
    GString *path = g_string_new("");
    Dwarf_Addr bias;
    Dwarf_Die type, *unit = NULL;
    while ((unit = dwfl_module_nextcu(module, unit, &bias)) &&
           !find_variable(unit, start, 0, &type)) {
    }
    Dwarf_Word size = unit ? type_of(&type, &type) : 0;
    for (unsigned depth = 0; size > bytes && depth < MAX_DEPTH; depth++)
        size = dwarf_tag(&type) == DW_TAG_array_type ? enter_array(&type, size, offset, path)
                                                     : enter_member(&type, offset, path);
    return g_string_free(path, false);
}
