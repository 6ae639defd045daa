#include "compare/moves.h"

#include "sim/results.h"

#include <math.h>
#include <string.h>

static int largest_first(const void *left, const void *right)
{
    const struct move *a = left, *b = right;
    double a_size = fabs(move_change(a)), b_size = fabs(move_change(b));
    if (a_size != b_size)
        return a_size > b_size ? -1 : 1;
    return g_str_equal(a->name, b->name) ? strcmp(a->group, b->group) : strcmp(a->name, b->name);
}

static GArray *rank(GArray *moves)
{
    for (unsigned i = moves->len; i-- > 0;)
        if (move_change(&g_array_index(moves, struct move, i)) == 0)
            g_array_remove_index_fast(moves, i);
    g_array_sort(moves, largest_first);
    return moves;
}

/* Code without a name is called `file+0x1234` or `[file]`. This is the name without the file's. */
static const char *own_name(const char *name, const char *file)
{
    size_t length = strlen(file);
    if (g_str_has_prefix(name, file) && g_str_has_prefix(name + length, "+0x"))
        return name + length;
    bool is_rest = *name == '[' && g_str_has_prefix(name + 1, file);
    return is_rest && g_str_equal(name + 1 + length, "]") ? "[]" : name;
}

bool move_is_stripped(const struct move *move)
{
    return *own_name(move->name, move->group) == '+';
}

static const struct saved_function *function_at(const struct saved_machine *machine, unsigned index)
{
    return &g_array_index(machine->functions, struct saved_function, index);
}

/* From each file to the set of its functions' own names. */
static GHashTable *names_by_file(const struct saved_machine *machine)
{
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    for (unsigned i = 0; i < machine->functions->len; i++) {
        const struct saved_function *function = function_at(machine, i);
        GHashTable *names = g_hash_table_lookup(files, function->file);
        if (!names)
            g_hash_table_insert(files, (void *)function->file,
                                names = g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(names, (void *)own_name(function->name, function->file));
    }
    return files;
}

struct likeness {
    const char *old_file, *new_file;
    unsigned shared_names;
};

static int likest_first(const void *left, const void *right)
{
    const struct likeness *a = left, *b = right;
    return (a->shared_names < b->shared_names) - (a->shared_names > b->shared_names);
}

/* Compares one old file with each file that only the new run has. */
static void add_likenesses(GArray *likenesses, const char *old_file, GHashTable *old_files,
                           GHashTable *new_files)
{
    GHashTableIter files, names;
    void *new_file, *new_names, *name;
    for (g_hash_table_iter_init(&files, new_files);
         g_hash_table_iter_next(&files, &new_file, &new_names);) {
        if (g_hash_table_contains(old_files, new_file))
            continue;
        struct likeness likeness = {old_file, new_file, 0};
        for (g_hash_table_iter_init(&names, g_hash_table_lookup(old_files, old_file));
             g_hash_table_iter_next(&names, &name, NULL);)
            likeness.shared_names += g_hash_table_contains(new_names, name);
        if (likeness.shared_names)
            g_array_append_val(likenesses, likeness);
    }
}

/* From the old name of each file that was renamed to its new one. */
static GHashTable *find_renames(const struct saved_machine *const machines[SIDE_COUNT])
{
    g_autoptr(GHashTable) old_files = names_by_file(machines[SIDE_OLD]);
    g_autoptr(GHashTable) new_files = names_by_file(machines[SIDE_NEW]);
    g_autoptr(GArray) likenesses = g_array_new(false, false, sizeof(struct likeness));
    GHashTableIter files;
    void *file;
    for (g_hash_table_iter_init(&files, old_files); g_hash_table_iter_next(&files, &file, NULL);)
        if (!g_hash_table_contains(new_files, file))
            add_likenesses(likenesses, file, old_files, new_files);
    g_array_sort(likenesses, likest_first);
    GHashTable *renames = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < likenesses->len; i++) {
        const struct likeness *pair = &g_array_index(likenesses, struct likeness, i);
        if (!g_hash_table_contains(renames, pair->old_file) &&
            g_hash_table_remove(new_files, pair->new_file))
            g_hash_table_insert(renames, (void *)pair->old_file, (void *)pair->new_file);
    }
    return renames;
}

/* The moves so far, and where each is. */
struct ledger {
    GArray *moves;
    GHashTable *indices; /* from a key to one more than its index */
};

static struct ledger ledger_new(void)
{
    return (struct ledger){g_array_new(false, true, sizeof(struct move)),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static struct move *ledger_enter(struct ledger *ledger, const char *group, const char *name,
                                 enum side side, double cycles)
{
    g_autofree char *key = g_strconcat(group, "/", name, NULL);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(ledger->indices, key));
    if (!number) {
        g_array_set_size(ledger->moves, number = ledger->moves->len + 1);
        g_hash_table_insert(ledger->indices, g_steal_pointer(&key), GUINT_TO_POINTER(number));
    }
    struct move *move = &g_array_index(ledger->moves, struct move, number - 1);
    move->name = name;
    move->group = group;
    move->is_in[side] = true;
    move->cycles[side] += cycles;
    return move;
}

static GArray *ledger_close(struct ledger ledger)
{
    g_hash_table_unref(ledger.indices);
    return rank(ledger.moves);
}

GArray *moves_of_functions(const struct saved_machine *const machines[SIDE_COUNT])
{
    g_autoptr(GHashTable) renames = find_renames(machines);
    struct ledger ledger = ledger_new();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (unsigned i = 0; i < machines[side]->functions->len; i++) {
            const struct saved_function *function = function_at(machines[side], i);
            const char *new_file = g_hash_table_lookup(renames, function->file);
            struct move *move =
                ledger_enter(&ledger, new_file ? new_file : function->file,
                             own_name(function->name, function->file), side, function->cycles);
            move->name = function->name;
            move->group = function->file;
            move->instructions[side] += function->instructions;
        }
    }
    return ledger_close(ledger);
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

struct cause_name {
    const char *key, *words;
    enum topdown category; /* TOPDOWN_COUNT for a cost of the kernel */
};

static const struct cause_name cause_names[] = {
#define X(id, key, category, words) {key, words, TOPDOWN_##category},
    CAUSES(X)
#undef X
#define X(id, key, words) {key, words, TOPDOWN_COUNT},
        KERNEL_COSTS(X)
#undef X
};

static double cause_cycles(const struct saved_machine *machine, const struct cause_name *cause)
{
    double total = machine->totals[MEASURE_CYCLES];
    double cycles = cause->category == TOPDOWN_COUNT
                        ? number_at(json_object_get(machine->kernel, cause->key), "cycles")
                        : (total - number_at(machine->kernel, "cycles")) *
                              number_at(machine->causes, cause->key);
    return round(fmin(fmax(cycles, 0), total));
}

static void enter_causes(struct ledger *ledger, const struct saved_machine *machine, enum side side)
{
    static const char *const groups[TOPDOWN_COUNT + 1] = {
        "retiring", "bad_speculation", "frontend_bound", "backend_bound", "kernel"};
    for (size_t i = 0; i < G_N_ELEMENTS(cause_names); i++) {
        const struct cause_name *cause = &cause_names[i];
        struct move *move = ledger_enter(ledger, groups[cause->category], cause->key, side,
                                         cause_cycles(machine, cause));
        move->words = cause->words;
    }
}

GArray *moves_of_causes(const struct saved_machine *const machines[SIDE_COUNT])
{
    struct ledger ledger = ledger_new();
    if (machines[SIDE_OLD]->causes && machines[SIDE_NEW]->causes)
        for (enum side side = 0; side < SIDE_COUNT; side++)
            enter_causes(&ledger, machines[side], side);
    return ledger_close(ledger);
}
