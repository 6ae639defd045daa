/* export_folded.c: "main;sort;swap 1234", for flamegraph.pl and speedscope. */
#include "report/exports.h"
#include "report/format.h"

#include <inttypes.h>

static void add_stack(GString *out, const GArray *stacks, char **names, int32_t index)
{
    const struct stack_result *node = &g_array_index(stacks, struct stack_result, index);
    if (node->parent != NO_PARENT) {
        add_stack(out, stacks, names, node->parent);
        g_string_append_c(out, ';');
    }
    if (!names[index])
        names[index] = g_strdelimit(format_printable(node->function->name, SIZE_MAX), ";", ':');
    g_string_append(out, names[index]);
}

char *export_folded(const struct results *results)
{
    const GArray *stacks = results->machines[0].stacks;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(names, (int)stacks->len);
    GString *out = g_string_new("");
    for (int32_t i = 0; i < (int32_t)stacks->len; i++) {
        uint64_t cycles = g_array_index(stacks, struct stack_result, i).cycles;
        if (cycles) {
            add_stack(out, stacks, (char **)names->pdata, i);
            g_string_append_printf(out, " %" PRIu64 "\n", cycles);
        }
    }
    return g_string_free(out, false);
}
