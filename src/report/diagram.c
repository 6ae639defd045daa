#include "report/diagram.h"

#include "machine/plugin.h"
#include "report/boxes.h"
#include "report/diagram_blocks.h"
#include "report/format.h"

#include <string.h>

/* A pipe is labelled with the kinds of work of which it does one typical class. */
static const struct {
    enum uop_class class;
    const char *word;
} kinds[] = {
    {CLASS_INT_ALU, "alu"},     {CLASS_INT_MUL64, "mul"},  {CLASS_INT_DIV64, "div"},
    {CLASS_BRANCH, "branch"},   {CLASS_LOAD, "load"},      {CLASS_STORE_ADDRESS, "store"},
    {CLASS_STORE_DATA, "data"}, {CLASS_FP_ADD, "fadd"},    {CLASS_FP_MUL, "fmul"},
    {CLASS_FP_DIV64, "fdiv"},   {CLASS_VEC_ALU, "vector"}, {CLASS_VEC_PERMUTE, "shuffle"},
};

/* Of a plug-in's path, only the name fits. */
static void append_value(GString *out, const struct machine *machine, const struct setting *setting)
{
    enum { LONGEST_NAME = 28 };
    g_autofree char *name = plugin_at(machine, setting->key)
                                ? format_printable(strrchr(setting->text, '/') + 1, LONGEST_NAME)
                                : NULL;
    g_string_append(out, name ? name : setting->text);
}

/* Appends what stands for {`field`}, and says whether its test passed. */
static bool expand_field(GString *out, const struct machine *machine, const char *field)
{
    static const char *const off[] = {"0", "false", "none", "", NULL};
    bool is_test = *field == '?' || *field == '!';
    g_auto(GStrv) parts = g_strsplit(field + is_test, "=", 2);
    const struct setting *setting = settings_get(machine->settings, parts[0]);
    g_assert(setting);
    if (!is_test)
        append_value(out, machine, setting);
    bool is_on =
        parts[1] ? g_str_equal(setting->text, parts[1]) : !g_strv_contains(off, setting->text);
    return is_on != (*field == '!');
}

/* NULL if the phrase is left out. */
static char *expand_phrase(const struct machine *machine, const char *phrase)
{
    GString *out = g_string_new("");
    g_auto(GStrv) parts = g_strsplit_set(phrase, "{}", -1);
    bool is_shown = *phrase;
    for (size_t i = 0; parts[i]; i++) {
        if (i % 2)
            is_shown &= expand_field(out, machine, parts[i]);
        else
            g_string_append(out, parts[i]);
    }
    return g_string_free(out, !is_shown);
}

static char *expand_text(const struct machine *machine, const char *text)
{
    GString *out = g_string_new("");
    g_auto(GStrv) phrases = g_strsplit(text, "|", -1);
    for (char **phrase = phrases; *phrase; phrase++) {
        g_autofree char *shown = expand_phrase(machine, *phrase);
        if (shown)
            g_string_append_printf(out, "%s%s", out->len && *shown != '\n' ? ", " : "", shown);
    }
    return g_string_free(out, false);
}

static void draw_blocks(GString *out, const struct machine *machine,
                        const struct diagram_block *blocks, const char *link)
{
    g_autoptr(GArray) boxes = boxes_new();
    for (; blocks->title; blocks++) {
        struct box box = {expand_phrase(machine, blocks->title), NULL};
        if (box.title) {
            box.text = expand_text(machine, blocks->text);
            g_array_append_val(boxes, box);
        }
    }
    boxes_draw(out, boxes, link);
}

static bool serves_opcodes(const struct machine *machine, unsigned pipe)
{
    pipe_mask pipes = 0;
    for (unsigned i = 0; i < machine->opcodes->len; i++) {
        const struct timing *timing =
            &g_array_index(machine->opcodes, struct opcode_timing, i).timing;
        pipes |= timing->pipes | timing->also_pipes;
    }
    return pipes >> pipe & 1;
}

static char *describe_pipe(const struct machine *machine, unsigned pipe)
{
    GString *out = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (machine->classes[kinds[i].class].pipes >> pipe & 1)
            g_string_append_printf(out, " %s", kinds[i].word);
    for (size_t i = 0; !out->len && i < CLASS_COUNT; i++)
        if ((machine->classes[i].pipes | machine->classes[i].also_pipes) >> pipe & 1)
            g_string_append_printf(out, " %s", class_info[i].key);
    if (!out->len)
        g_string_append(out, serves_opcodes(machine, pipe) ? " some opcodes" : " unused");
    return g_string_free(out, false);
}

/* A line for each run of pipes that do the same work. */
static char *describe_pipes(const struct machine *machine, pipe_mask pipes)
{
    GString *out = g_string_new("");
    for (; pipes; pipes &= pipes - 1) {
        unsigned pipe = (unsigned)__builtin_ctz(pipes);
        pipe_mask rest = pipes & (pipes - 1);
        g_autofree char *work = describe_pipe(machine, pipe);
        g_autofree char *next = rest ? describe_pipe(machine, (unsigned)__builtin_ctz(rest)) : NULL;
        g_string_append(out, machine->pipe_names[pipe]);
        if (g_strcmp0(work, next) == 0)
            g_string_append_c(out, ' ');
        else
            g_string_append_printf(out, ":%s\n", work);
    }
    return g_string_free(out, false);
}

static struct box scheduler_box(const struct machine *machine, uint32_t index)
{
    const struct scheduler_spec *scheduler = &machine->schedulers[index];
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "%u entr%s", scheduler->entries, scheduler->entries > 1 ? "ies" : "y");
    if (scheduler->backlog)
        g_string_append_printf(text, ", %u behind", scheduler->backlog);
    g_autofree char *pipes = describe_pipes(machine, scheduler->pipes);
    return (struct box){g_strdup(machine->scheduler_names->pdata[index]),
                        g_strdup_printf("%s\n%s", text->str, pipes)};
}

static void draw_pipes(GString *out, const struct machine *machine)
{
    g_autoptr(GArray) boxes = boxes_new();
    pipe_mask unfed = (pipe_mask)((UINT64_C(1) << g_strv_length(machine->pipe_names)) - 1);
    for (uint32_t i = 0; !machine->core.in_order && i < machine->scheduler_count; i++) {
        struct box box = scheduler_box(machine, i);
        g_array_append_val(boxes, box);
        unfed &= ~machine->schedulers[i].pipes;
    }
    boxes_arrow(out, boxes->len ? "to the schedulers, and their pipes" : "to the pipes");
    if (unfed) {
        struct box box = {g_strdup(boxes->len ? "No scheduler" : "Pipes"),
                          describe_pipes(machine, unfed)};
        g_array_append_val(boxes, box);
    }
    boxes_draw(out, boxes, " ");
}

void diagram_draw(GString *out, const struct machine *machine)
{
    draw_blocks(out, machine, diagram_front, " -> ");
    boxes_arrow(out, "micro-ops");
    draw_blocks(out, machine, diagram_rename, " ");
    draw_pipes(out, machine);
    boxes_arrow(out, "loads and stores");
    draw_blocks(out, machine, diagram_queues, " ");
    boxes_arrow(out,
                machine->memory.ideal ? "to memory" : "to the caches, and the TLBs beside them");
    draw_blocks(out, machine, diagram_caches, " -> ");
    draw_blocks(out, machine, diagram_prefetchers, " ");
    draw_blocks(out, machine, diagram_translation, " -> ");
    draw_blocks(out, machine, diagram_chip, " ");
}
