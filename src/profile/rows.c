#include "profile/rows.h"

#include "isa/llvm_assembler.h"

#include <inttypes.h>
#include <string.h>

/* "void ns::f<int>(int) const" becomes "void ns::f". */
static char *strip_brackets(const char *name)
{
    static GRegex *brackets;
    if (!brackets)
        brackets = g_regex_new("(?<!operator)(?<!operator<)(<(?:[^<>]++|(?1))*>)|"
                               "(?<!operator)(\\((?:[^()]++|(?2))*\\))( const| ?&+)*|"
                               "\\[abi:\\w+\\]|::h[0-9a-f]{16}$",
                               G_REGEX_RAW, 0, NULL);
    char *stripped = g_regex_replace_literal(brackets, name, -1, 0, "", 0, NULL);
    return stripped ? stripped : g_strdup(name);
}

static bool ends_in_name(const char *whole, const char *name)
{
    size_t before = strlen(whole) - strlen(name);
    return *name && g_str_has_suffix(whole, name) && (!before || strchr(": ", whole[before - 1]));
}

bool function_answers_to(const struct function *function, const char *wanted)
{
    g_autofree char *plain = mc_demangle(wanted);
    g_strstrip(plain);
    if (ends_in_name(function->name, plain))
        return true;
    if (!strpbrk(function->name, "(<:"))
        return false;
    g_autofree char *stripped = strip_brackets(function->name);
    g_autofree char *head = g_strndup(function->name, strcspn(function->name, "("));
    return ends_in_name(stripped, plain) || ends_in_name(head, plain);
}

char *function_short_name(const struct function *function)
{
    g_autofree char *stripped = strip_brackets(function->name);
    const char *start = stripped + strlen(stripped);
    while (start > stripped && !strchr(": ", start[-1]))
        start--;
    return g_strdup(*start && *function->file ? start : function->name);
}

char *instruction_text(const struct instruction_result *instruction)
{
    static struct mc *printers[ISA_COUNT];
    if (!printers[instruction->isa])
        printers[instruction->isa] = mc_open(instruction->isa);
    char *text = mc_print_at(printers[instruction->isa], instruction->bytes, instruction->length,
                             instruction->address);
    return text ? g_strstrip(g_strdelimit(text, "\t\n", ' ')) : g_strdup("(undecodable)");
}

char *line_label(const struct line_result *line)
{
    const char *path = line->source.own.path ? line->source.own.path : line->function->file;
    g_autofree char *name = *path ? g_path_get_basename(path) : g_strdup("generated code");
    return line->source.own.path ? g_strdup_printf("%s:%u", name, line->source.own.number)
                                 : g_strdup_printf("%s+0x%" PRIx64, name, line->address);
}

static unsigned hash_line(const void *key)
{
    const struct source_line *line = key;
    return g_direct_hash(line->path) * 31 + line->number;
}

static gboolean same_line(const void *left, const void *right)
{
    const struct source_line *a = left, *b = right;
    return a->path == b->path && a->number == b->number;
}

static void add_lines(GArray *lines, const struct function_result *function)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(hash_line, same_line); /* counted from 1 */
    g_autofree uint64_t *most = g_new0(uint64_t, function->code->len + 1);
    unsigned first = lines->len;
    for (unsigned i = 0; i < function->code->len; i++) {
        struct instruction_result *instruction =
            &g_array_index(function->code, struct instruction_result, i);
        struct source_line *own = &instruction->source.own;
        unsigned number = own->path ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, own)) : 0;
        if (!number) {
            number = g_array_set_size(lines, lines->len + 1)->len;
            g_hash_table_insert(numbers, own, GUINT_TO_POINTER(number));
        }
        struct line_result *line = &g_array_index(lines, struct line_result, number - 1);
        struct costs costs = tally_costs(instruction->tally);
        uint64_t cycles = costs_cycles(&costs);
        if (!line->function || cycles > most[number - first]) {
            most[number - first] = cycles;
            *line = (struct line_result){function->function, instruction->source,
                                         instruction->address, line->cycles, line->tally};
        }
        line->cycles += cycles;
        tally_add_costs(&line->tally, &costs);
    }
}

static int hottest_first(const void *left, const void *right)
{
    const struct line_result *a = left, *b = right;
    return (a->cycles < b->cycles) - (a->cycles > b->cycles);
}

static void clear_line(void *line)
{
    g_free(((struct line_result *)line)->tally);
}

GArray *lines_gather(const GArray *functions)
{
    GArray *lines = g_array_new(false, true, sizeof(struct line_result));
    g_array_set_clear_func(lines, clear_line);
    for (unsigned i = 0; i < functions->len; i++)
        add_lines(lines, &g_array_index(functions, struct function_result, i));
    g_array_sort(lines, hottest_first);
    return lines;
}
