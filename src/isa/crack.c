#include "isa/crack.h"

#include <stdlib.h>
#include <string.h>

/* Temporaries that this file uses; the instruction sets use the ones below them. */
enum { TEMP_INBOUND = REG_TEMP + 5, TEMP_OUTBOUND = REG_TEMP + 6 };

void reg_list_add(struct reg_list *list, uint8_t reg, uint8_t bytes)
{
    list->bytes = MAX(list->bytes, bytes);
    if (reg != REG_NONE && list->count < REG_LIST_MAX && !memchr(list->regs, reg, list->count))
        list->regs[list->count++] = reg;
}

void reg_list_join(struct reg_list *list, const struct reg_list *more)
{
    for (unsigned i = 0; i < more->count; i++)
        reg_list_add(list, more->regs[i], more->bytes);
}

struct reg_list reg_list_of(uint8_t reg)
{
    struct reg_list list = {0};
    reg_list_add(&list, reg, 0);
    return list;
}

int register_number(const char *name, const char *prefix)
{
    if (!g_str_has_prefix(name, prefix) || !g_ascii_isdigit(name[strlen(prefix)]))
        return -1;
    return (int)strtol(name + strlen(prefix), NULL, 10);
}

const struct reg_list *operand_regs(const struct cracker *cracker, unsigned index)
{
    return &cracker->register_map[cracker->decoded->operands[index].reg];
}

struct operation crack_operation(const struct cracker *cracker)
{
    int form = cracker->rule->form;
    struct operation operation = {.class = cracker->rule->class, .is_move = form == FORM_MOVE};
    int addend = -1;
    for (unsigned i = 0; i < cracker->decoded->operand_count; i++) {
        const struct mc_operand *operand = &cracker->decoded->operands[i];
        if (operand->is_register && !operand->is_implicit && !operand->is_memory &&
            (form == FORM_ADDEND_LAST || (form == FORM_ADDEND_TIED && operand->is_tied)))
            addend = (int)i;
    }
    for (unsigned i = 0; i < cracker->decoded->operand_count; i++) {
        const struct mc_operand *operand = &cracker->decoded->operands[i];
        if ((int)i == addend)
            operation.addend = operand_regs(cracker, i)->regs[0];
        else if (!operand->is_memory)
            reg_list_join(operand->is_written ? &operation.writes : &operation.reads,
                          operand_regs(cracker, i));
    }
    operation.bytes = MAX(operation.reads.bytes, operation.writes.bytes);
    return operation;
}

void begin_block(struct cracker *cracker, uint64_t pc, size_t count)
{
    cracker->block = g_new0(struct block, 1);
    cracker->block->pc = cracker->block->end_pc = pc;
    cracker->block->instructions = cracker->instruction = g_new0(struct instruction, MAX(count, 1));
    cracker->uops = g_array_new(false, false, sizeof(struct uop));
    cracker->accesses = g_array_new(false, false, sizeof(struct access_site));
}

struct block *end_block(struct cracker *cracker)
{
    struct block *block = cracker->block;
    block->uop_count = cracker->uops->len;
    block->access_count = cracker->accesses->len;
    block->uops = g_renew(struct uop, g_array_free(cracker->uops, false), block->uop_count);
    block->accesses = (struct access_site *)(void *)g_array_free(cracker->accesses, false);
    return block;
}

void next_slot(struct cracker *cracker)
{
    cracker->slot_is_open = false;
}

/* Registers past what a micro-op holds are dropped; only bulk state moves have so many. */
struct uop *emit(struct cracker *cracker, enum uop_class class, struct reg_list writes,
                 struct reg_list reads)
{
    struct uop uop = {
        .class = (uint8_t) class,
        .action = class == CLASS_NOP ? ACTION_NOP : ACTION_COMPUTE,
        .opens_slot = !cracker->slot_is_open,
        .bytes = 8,
        .instruction = (uint16_t)(cracker->instruction - cracker->block->instructions),
    };
    memcpy(uop.sources, reads.regs, MIN(reads.count, UOP_SOURCES));
    memcpy(uop.destinations, writes.regs, MIN(writes.count, UOP_DESTINATIONS));
    cracker->slot_is_open = true;
    g_array_append_val(cracker->uops, uop);
    return &g_array_index(cracker->uops, struct uop, cracker->uops->len - 1);
}

void name_helper(const struct cracker *cracker, struct uop *uop, const char *role)
{
    char name[80];
    g_snprintf(name, sizeof name, "%s:%s", role, cracker->instruction->opcode);
    uop->opcode = g_intern_string(name);
}

static bool runs_on_vectors(enum uop_class class)
{
    return class >= CLASS_FP_SIMPLE && class < CLASS_OTHER && class != CLASS_PREDICATE;
}

/* Replaces the list's integer registers with `temp`, and returns them. */
static struct reg_list take_integers(struct reg_list *list, uint8_t temp)
{
    struct reg_list integers = {0}, rest = {0};
    for (unsigned i = 0; i < list->count; i++) {
        bool is_int = reg_is_int(list->regs[i]);
        if (is_int)
            reg_list_add(&integers, list->regs[i], 0);
        reg_list_add(&rest, is_int ? temp : list->regs[i], list->bytes);
    }
    *list = rest;
    return integers;
}

void emit_operation(struct cracker *cracker, struct operation operation)
{
    struct reg_list int_reads = {0}, int_writes = {0};
    if (runs_on_vectors(operation.class)) {
        struct operation whole = operation;
        int_reads = take_integers(&operation.reads, TEMP_INBOUND);
        int_writes = take_integers(&operation.writes, TEMP_OUTBOUND);
        if (operation.is_move && (int_reads.count || int_writes.count)) {
            emit(cracker, int_writes.count ? CLASS_FP_TO_INT : CLASS_INT_TO_FP, whole.writes,
                 whole.reads)
                ->opcode = cracker->instruction->opcode;
            return;
        }
    }
    if (int_reads.count)
        name_helper(cracker, emit(cracker, CLASS_INT_TO_FP, reg_list_of(TEMP_INBOUND), int_reads),
                    "move");
    struct uop *uop = emit(cracker, operation.class, operation.writes, operation.reads);
    uop->opcode = cracker->instruction->opcode;
    uop->bytes = MAX(operation.bytes, 1);
    if (operation.addend != REG_NONE) {
        uop->sources[UOP_ADDEND] = operation.addend;
        uop->accumulates = true;
    }
    if (int_writes.count)
        name_helper(cracker, emit(cracker, CLASS_FP_TO_INT, int_writes, reg_list_of(TEMP_OUTBOUND)),
                    "move");
}

void emit_by_rule(struct cracker *cracker)
{
    struct reg_list none = {0};
    struct operation operation = crack_operation(cracker);
    switch (cracker->rule->form) {
    case FORM_NOP:
        emit(cracker, CLASS_NOP, none, none);
        break;
    case FORM_FENCE:
        emit(cracker, CLASS_FENCE, none, none)->action = ACTION_FENCE;
        break;
    case FORM_SERIALIZE:
        emit(cracker, CLASS_SYSTEM, operation.writes, none)->action = ACTION_SERIALIZE;
        break;
    default:
        emit_operation(cracker, operation);
    }
}

void emit_branch(struct cracker *cracker, enum branch_kind kind, struct reg_list writes,
                 struct reg_list reads)
{
    emit(cracker, CLASS_BRANCH, writes, reads)->opcode = cracker->instruction->opcode;
    cracker->block->branch = kind;
    cracker->block->target_pc = kind <= BRANCH_CALL ? cracker->decoded->target : 0;
}

void begin_access(struct cracker *cracker, enum access_need need)
{
    struct access_site site = {(uint16_t)(cracker->instruction - cracker->block->instructions),
                               (uint8_t)need};
    g_array_append_val(cracker->accesses, site);
    cracker->block->has_gaps |= need != ACCESS_CERTAIN;
}

static bool holds_vectors(const struct reg_list *list)
{
    return list->bytes > 8 || (list->count && reg_is_vector(list->regs[0]));
}

static struct uop *use_access(struct cracker *cracker, struct uop *uop, enum uop_action action,
                              uint8_t bytes)
{
    uop->action = (uint8_t)action;
    uop->access = (uint16_t)(cracker->accesses->len - 1);
    uop->bytes = MAX(bytes, 1);
    return uop;
}

struct uop *emit_load(struct cracker *cracker, struct reg_list data, struct reg_list address)
{
    struct uop *uop =
        emit(cracker, holds_vectors(&data) ? CLASS_LOAD_VECTOR : CLASS_LOAD, data, address);
    return use_access(cracker, uop, ACTION_LOAD, data.bytes);
}

struct uop *emit_store(struct cracker *cracker, struct reg_list data, struct reg_list address)
{
    struct reg_list none = {0};
    uint8_t bytes = (uint8_t)(MAX(data.bytes, 1) * MAX(data.count, 1));
    emit(cracker, holds_vectors(&data) ? CLASS_STORE_DATA_VECTOR : CLASS_STORE_DATA, none, data)
        ->bytes = bytes;
    return use_access(cracker, emit(cracker, CLASS_STORE_ADDRESS, none, address), ACTION_STORE,
                      bytes);
}

void emit_prefetch(struct cracker *cracker, struct reg_list address)
{
    begin_access(cracker, ACCESS_HIDDEN);
    emit_load(cracker, (struct reg_list){0}, address)->action = ACTION_PREFETCH;
}

/* One load a lane, merged in turn. Neighbouring lanes may be reported as a single access. */
void emit_gather(struct cracker *cracker, unsigned lanes, struct reg_list data,
                 struct reg_list address)
{
    for (unsigned lane = 0; lane < lanes; lane++) {
        begin_access(cracker, lane ? ACCESS_OPTIONAL : ACCESS_HIDDEN);
        struct reg_list merged = reg_list_of(TEMP_INBOUND);
        emit_load(cracker, merged, address)->class = CLASS_LOAD_VECTOR;
        if (lane)
            reg_list_add(&merged, TEMP_OUTBOUND, 0);
        emit(cracker, CLASS_VEC_PERMUTE, lane + 1 == lanes ? data : reg_list_of(TEMP_OUTBOUND),
             merged);
        next_slot(cracker);
    }
}

void emit_atomic(struct cracker *cracker, struct reg_list writes, struct reg_list operands,
                 struct reg_list address)
{
    begin_access(cracker, ACCESS_OPTIONAL);
    emit_load(cracker, reg_list_of(TEMP_INBOUND), address)->idiom = IDIOM_ATOMIC_LOAD;
    reg_list_add(&operands, TEMP_INBOUND, 0);
    emit(cracker, CLASS_ATOMIC, reg_list_of(TEMP_OUTBOUND), operands)->opcode =
        cracker->instruction->opcode;
    next_slot(cracker);
    emit_store(cracker, reg_list_of(TEMP_OUTBOUND), address);
    emit(cracker, CLASS_INT_ALU, writes, reg_list_of(TEMP_OUTBOUND));
}

void emit_store_exclusive(struct cracker *cracker, struct reg_list status, struct reg_list data,
                          struct reg_list address)
{
    begin_access(cracker, ACCESS_OPTIONAL);
    reg_list_join(&address, &data); /* it does not ask for its line before it can write */
    emit_store(cracker, data, address);
    /* Whether it succeeded is known once it has been written. */
    struct uop *outcome = emit(cracker, CLASS_ATOMIC, status, (struct reg_list){0});
    outcome->opcode = cracker->instruction->opcode;
    outcome->action = ACTION_FENCE;
}
