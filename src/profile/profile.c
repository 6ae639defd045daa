#include "profile/profile.h"

#include "profile/symbols.h"

#include <string.h>

enum { SAMPLED_FUNCTIONS = 10 };

struct instruction_total {
    uint64_t offset;
    uint8_t isa, length, bytes[INSTRUCTION_MAX_BYTES];
    uint8_t machine_count;
    struct tally *tallies[];
};

struct function_total {
    struct function *function;
    uint64_t offset;  /* of its start */
    GHashTable *code; /* of struct instruction_total, by offset; NULL if there is none */
    struct costs work;
    struct cost costs[];
};

struct file {
    struct symbols *symbols;
    GHashTable *functions; /* symbols_find's key to a struct function_total */
    GHashTable *by_name;   /* a function's clones share its name, and its total */
};

struct profile {
    size_t machine_count;
    bool is_exact;
    GHashTable *files; /* interned path to struct file */
    GPtrArray *totals, *identities;
};

bool place_is_in_system_library(struct place place)
{
    return (g_str_has_prefix(place.path, "/usr/") || g_str_has_prefix(place.path, "/lib")) &&
           strstr(place.path, ".so");
}

static void free_file(void *data)
{
    struct file *file = data;
    symbols_close(file->symbols);
    g_hash_table_unref(file->functions);
    g_hash_table_unref(file->by_name);
    g_free(file);
}

static void free_total(void *data)
{
    g_clear_pointer(&((struct function_total *)data)->code, g_hash_table_unref);
    g_free(data);
}

static void free_identity(void *data)
{
    g_free(((struct function *)data)->name);
    g_free(data);
}

struct profile *profile_new(size_t machine_count, bool is_exact)
{
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){
        machine_count, is_exact, g_hash_table_new_full(NULL, NULL, NULL, free_file),
        g_ptr_array_new_with_free_func(free_total), g_ptr_array_new_with_free_func(free_identity)};
    return profile;
}

void profile_free(struct profile *profile)
{
    g_hash_table_unref(profile->files);
    g_ptr_array_unref(profile->totals);
    g_ptr_array_unref(profile->identities);
    g_free(profile);
}

static struct file *find_file(struct profile *profile, const char *path)
{
    struct file *file = g_hash_table_lookup(profile->files, path);
    if (!file) {
        file = g_new(struct file, 1);
        *file = (struct file){symbols_open(path), g_hash_table_new(NULL, NULL),
                              g_hash_table_new(g_str_hash, g_str_equal)};
        g_hash_table_insert(profile->files, (void *)path, file);
    }
    return file;
}

uint64_t profile_address(struct profile *profile, struct place place)
{
    uint64_t address;
    return symbols_address(find_file(profile, place.path)->symbols, place.offset, &address)
               ? address
               : place.offset;
}

struct source_place profile_source(struct profile *profile, struct place place)
{
    return symbols_source(find_file(profile, place.path)->symbols, place.offset);
}

static struct function_total *find_total(struct profile *profile, struct place place)
{
    struct file *file = find_file(profile, place.path);
    uint64_t key = symbols_find(file->symbols, place.offset);
    struct function_total *total = g_hash_table_lookup(file->functions, GSIZE_TO_POINTER(key));
    if (total)
        return total;
    g_autofree char *name = symbols_name(file->symbols, key);
    if (!(total = g_hash_table_lookup(file->by_name, name))) {
        uint64_t start = symbols_start(file->symbols, key);
        struct function function = {g_steal_pointer(&name),
                                    place.path,
                                    start,
                                    {0},
                                    profile->totals->len,
                                    symbols_is_named(file->symbols, key)};
        total = g_malloc0(sizeof *total + profile->machine_count * sizeof(struct cost));
        total->function = g_memdup2(&function, sizeof function);
        total->offset = place.offset - (start ? profile_address(profile, place) - start : 0);
        g_hash_table_insert(file->by_name, function.name, total);
        g_ptr_array_add(profile->totals, total);
        g_ptr_array_add(profile->identities, total->function);
        if (profile->is_exact)
            total->function->start = symbols_source(file->symbols, total->offset).outermost;
    }
    g_hash_table_insert(file->functions, GSIZE_TO_POINTER(key), total);
    return total;
}

const struct function *profile_find(struct profile *profile, struct place place, bool *is_entry)
{
    const struct symbols *symbols = find_file(profile, place.path)->symbols;
    *is_entry = symbols_start(symbols, symbols_find(symbols, place.offset)) ==
                profile_address(profile, place);
    return find_total(profile, place)->function;
}

static void free_instruction(void *data)
{
    struct instruction_total *instruction = data;
    for (size_t i = 0; i < instruction->machine_count; i++)
        g_free(instruction->tallies[i]);
    g_free(instruction);
}

static struct instruction_total *find_instruction(const struct profile *profile,
                                                  struct function_total *total,
                                                  const struct block_record *record, uint32_t index)
{
    const struct instruction *instruction = &record->block->instructions[index];
    uint64_t offset = record->place.offset + instruction->offset;
    if (!total->code)
        total->code = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_instruction);
    struct instruction_total *own = g_hash_table_lookup(total->code, &offset);
    if (!own) {
        own = g_malloc0(sizeof *own + profile->machine_count * sizeof(struct tally *));
        own->machine_count = (uint8_t)profile->machine_count;
        own->offset = offset;
        own->isa = record->block->isa;
        own->length = MIN(instruction->length, INSTRUCTION_MAX_BYTES);
        memcpy(own->bytes, record->block->bytes + instruction->offset, own->length);
        g_hash_table_insert(total->code, &own->offset, own);
    }
    return own;
}

static uint64_t runs_of(const struct block_record *record, uint32_t index)
{
    return record->runs - (record->missed ? record->missed[index] : 0);
}

/* Where the kernel's cycles go that no watched run accounts for: to a system call, which ends its
 * block, or else to an access that may have faulted. */
static uint32_t kernel_payer(const struct block *block)
{
    return block->branch != BRANCH_NONE && block->access_count
               ? block->accesses[block->access_count - 1].instruction
               : block->instruction_count - 1;
}

static void add_instructions(const struct profile *profile, struct function_total *total,
                             const struct block_record *record, size_t machine)
{
    const struct block *block = record->block;
    const struct cost *cost = &record->costs[machine];
    struct tally *const *tallies = record->tallies + machine * block->instruction_count;
    struct costs watched = {0};
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        struct costs costs = tally_costs(tallies[i]);
        costs_add(&watched, &costs);
    }
    uint64_t watched_cycles = costs_cycles(&watched) - watched.of[METRIC_KERNEL];
    double scale =
        (double)(cost->user_cycles - cost->flush_cycles) / (double)MAX(watched_cycles, 1);
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        struct costs costs = tally_costs(tallies[i]);
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            costs.of[cause] = (uint64_t)((double)costs.of[cause] * scale + 0.5);
        if (i == kernel_payer(block))
            costs.of[METRIC_KERNEL] += cost->kernel_cycles - watched.of[METRIC_KERNEL];
        if (i + 1 == block->instruction_count)
            costs.of[CAUSE_MISPREDICT] += cost->flush_cycles;
        costs_add_work(&costs, &block->instructions[i], runs_of(record, i));
        if (runs_of(record, i) || costs_cycles(&costs))
            tally_add_costs(&find_instruction(profile, total, record, i)->tallies[machine], &costs);
    }
}

void profile_add(struct profile *profile, const struct block_record *record)
{
    struct function_total *total = find_total(profile, record->place);
    for (uint32_t i = 0; i < record->block->instruction_count; i++)
        costs_add_work(&total->work, &record->block->instructions[i], runs_of(record, i));
    for (size_t i = 0; i < profile->machine_count; i++) {
        total->costs[i].user_cycles += record->costs[i].user_cycles;
        total->costs[i].kernel_cycles += record->costs[i].kernel_cycles;
        if (record->tallies)
            add_instructions(profile, total, record, i);
    }
}

void profile_clear(struct profile *profile)
{
    for (unsigned i = 0; i < profile->totals->len; i++) {
        struct function_total *total = profile->totals->pdata[i];
        g_clear_pointer(&total->code, g_hash_table_unref);
        total->work = (struct costs){0};
        memset(total->costs, 0, profile->machine_count * sizeof *total->costs);
    }
}

GPtrArray *profile_identities(const struct profile *profile)
{
    return profile->identities;
}

static int hottest_first(const void *left, const void *right)
{
    const struct function_result *a = left, *b = right;
    return a->cycles != b->cycles ? (a->cycles > b->cycles ? -1 : 1)
                                  : strcmp(a->function->name, b->function->name);
}

static int lowest_first(const void *left, const void *right)
{
    const struct instruction_result *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static void clear_instruction(void *instruction)
{
    g_free(((struct instruction_result *)instruction)->tally);
}

static void clear_function(void *function)
{
    g_array_unref(((struct function_result *)function)->code);
}

static void list_code(struct profile *profile, struct function_result *function, size_t machine)
{
    const struct function_total *total = profile->totals->pdata[function->function->id];
    struct costs sum = {0};
    GHashTableIter each;
    g_hash_table_iter_init(&each, total->code);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        const struct instruction_total *own = value;
        struct place place = {function->function->file, own->offset};
        struct instruction_result instruction = {
            .address = profile_address(profile, place), .isa = own->isa, .length = own->length};
        if (profile->is_exact || !place_is_in_system_library(place))
            instruction.source = profile_source(profile, place);
        memcpy(instruction.bytes, own->bytes, own->length);
        struct costs costs = tally_costs(own->tallies[machine]);
        tally_add_costs(&instruction.tally, &costs);
        costs_add(&sum, &costs);
        g_array_append_val(function->code, instruction);
    }
    g_array_sort(function->code, lowest_first);
    if (profile->is_exact)
        function->costs = sum;
}

GArray *profile_functions(struct profile *profile, size_t machine)
{
    GArray *functions = g_array_new(false, false, sizeof(struct function_result));
    g_array_set_clear_func(functions, clear_function);
    for (unsigned i = 0; i < profile->totals->len; i++) {
        const struct function_total *total = profile->totals->pdata[i];
        const struct cost *cost = &total->costs[machine];
        struct function_result function = {.function = total->function,
                                           .cycles = cost->user_cycles + cost->kernel_cycles,
                                           .costs = total->work};
        if (!function.cycles && !total->work.of[METRIC_INSTRUCTIONS])
            continue;
        function.costs.of[METRIC_KERNEL] = cost->kernel_cycles;
        function.code = g_array_new(false, false, sizeof(struct instruction_result));
        g_array_set_clear_func(function.code, clear_instruction);
        g_array_append_val(functions, function);
    }
    g_array_sort(functions, hottest_first);
    for (unsigned i = 0; i < functions->len && (profile->is_exact || i < SAMPLED_FUNCTIONS); i++) {
        struct function_result *function = &g_array_index(functions, struct function_result, i);
        if (((struct function_total *)profile->totals->pdata[function->function->id])->code)
            list_code(profile, function, machine);
    }
    return functions;
}
