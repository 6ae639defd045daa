#include "isa/outline.h"

#include "isa/crack.h"

#include <string.h>

enum { TEMP_LOADED = REG_TEMP, TEMP_RESULT, TEMP_ADDRESS, TEMP_MERGED };

static bool is_load_class(enum uop_class class)
{
    return class == CLASS_LOAD || class == CLASS_LOAD_VECTOR;
}

static bool is_store_class(enum uop_class class)
{
    return class >= CLASS_STORE_ADDRESS && class <= CLASS_STORE_DATA_VECTOR;
}

static bool check_registers(const uint8_t *regs, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (regs[i] >= REG_COUNT || (regs[i] >= REG_TEMP && regs[i] < REG_PREDICATE))
            return fail(error, "there is no register %u", regs[i]);
    return true;
}

static bool check_class(const struct outline *outline, GError **error)
{
    if (outline->class > CLASS_NOP)
        return fail(error, "there is no class %u", outline->class);
    if (outline->class == CLASS_BRANCH)
        return fail(error, "a branch needs its kind");
    if (is_load_class(outline->class) && !outline->load_count)
        return fail(error, "a load needs an address to read");
    if (is_store_class(outline->class) && !outline->store_count)
        return fail(error, "a store needs an address to write");
    return true;
}

bool outline_check(const struct outline *outline, GError **error)
{
    if (outline->branch > BRANCH_RETURN)
        return fail(error, "there is no kind of branch %u", outline->branch);
    if (outline->length > OUTLINE_MAX_LENGTH)
        return fail(error, "an instruction has at most %d bytes, not %u", OUTLINE_MAX_LENGTH,
                    outline->length);
    if (outline->bytes > ACCESS_MAX_BYTES)
        return fail(error, "an operation is at most %d bytes wide, not %u", ACCESS_MAX_BYTES,
                    outline->bytes);
    if (outline->load_count > OUTLINE_LOADS || outline->store_count > OUTLINE_STORES)
        return fail(error, "an instruction has at most %d loads and %d stores, not %u and %u",
                    OUTLINE_LOADS, OUTLINE_STORES, outline->load_count, outline->store_count);
    return (outline->branch != BRANCH_NONE || check_class(outline, error)) &&
           check_registers(outline->sources, OUTLINE_SOURCES, error) &&
           check_registers(outline->destinations, OUTLINE_DESTINATIONS, error);
}

/* The registers that `left_out` has no bit for. */
static struct reg_list list_of(const uint8_t *regs, size_t count, unsigned left_out, uint8_t bytes)
{
    struct reg_list list = {.bytes = bytes};
    for (size_t i = 0; i < count; i++)
        if (!(left_out >> i & 1))
            reg_list_add(&list, regs[i], 0);
    return list;
}

/* If there are more than `most`, a micro-op of its own waits for the first four. */
static struct reg_list narrow(struct cracker *cracker, struct reg_list list, unsigned most,
                              uint8_t temp)
{
    if (list.count <= most)
        return list;
    emit(cracker, CLASS_INT_ALU, reg_list_of(temp), list);
    struct reg_list rest = reg_list_of(temp);
    for (unsigned i = UOP_SOURCES; i < list.count; i++)
        reg_list_add(&rest, list.regs[i], 0);
    rest.bytes = list.bytes;
    return rest;
}

static void load_into(struct cracker *cracker, const struct outline *outline, struct reg_list data,
                      struct reg_list address)
{
    begin_access(cracker, ACCESS_CERTAIN);
    struct uop *uop = emit_load(cracker, data, address);
    if (outline->class == CLASS_LOAD_VECTOR)
        uop->class = CLASS_LOAD_VECTOR;
}

/* A last destination that the address is made from, after others, is a base that steps on. */
static void load_plainly(struct cracker *cracker, const struct outline *outline,
                         struct reg_list writes, struct reg_list address)
{
    bool steps =
        writes.count > 1 && memchr(address.regs, writes.regs[writes.count - 1], address.count);
    writes.count -= steps;
    load_into(cracker, outline, writes, address);
    if (steps) {
        struct reg_list base = reg_list_of(writes.regs[writes.count]);
        emit(cracker, CLASS_INT_ALU, base, base);
    }
}

/* TEMP_LOADED is ready when all of them are. */
static void load_operands(struct cracker *cracker, const struct outline *outline,
                          struct reg_list address)
{
    for (unsigned i = 0; i < outline->load_count; i++) {
        load_into(cracker, outline,
                  (struct reg_list){1, outline->bytes, {i ? TEMP_MERGED : TEMP_LOADED}}, address);
        if (i)
            emit(cracker, CLASS_INT_ALU, reg_list_of(TEMP_LOADED),
                 (struct reg_list){2, 0, {TEMP_LOADED, TEMP_MERGED}});
    }
}

static void store_all(struct cracker *cracker, const struct outline *outline, struct reg_list data,
                      struct reg_list address)
{
    if (outline->load_count && outline->store_count)
        next_slot(cracker);
    for (unsigned i = 0; i < outline->store_count; i++) {
        begin_access(cracker, ACCESS_CERTAIN);
        struct uop *address_half = emit_store(cracker, data, address),
                   *data_half = address_half - 1;
        address_half->bytes = data_half->bytes = outline->bytes;
        if (outline->class == CLASS_STORE_DATA_VECTOR)
            data_half->class = CLASS_STORE_DATA_VECTOR;
    }
}

static void operate(struct cracker *cracker, const struct outline *outline, struct reg_list writes,
                    struct reg_list reads)
{
    enum uop_class class = outline->class;
    bool is_copy = is_load_class(class) || is_store_class(class);
    struct uop *uop = emit(cracker, is_copy ? CLASS_INT_ALU : class, writes, reads);
    uop->bytes = is_copy ? 8 : outline->bytes;
    if (class == CLASS_FENCE)
        uop->action = ACTION_FENCE;
    if (class == CLASS_INT_ALU && writes.count == 1 && writes.regs[0] == REG_FLAGS)
        uop->idiom = IDIOM_COMPARE;
    if (class == CLASS_FP_FMA && reads.count == 3 && !outline->load_count) {
        uop->sources[UOP_ADDEND] = reads.regs[2];
        uop->sources[2] = REG_NONE;
        uop->accumulates = true;
    }
}

static void crack_outline(struct cracker *cracker, const struct outline *outline)
{
    uint8_t bytes = outline->bytes;
    struct reg_list writes = list_of(outline->destinations, OUTLINE_DESTINATIONS, 0, bytes);
    struct reg_list reads = list_of(outline->sources, OUTLINE_SOURCES, 0, bytes), address = {0};
    if (outline->load_count || outline->store_count)
        address =
            narrow(cracker, list_of(outline->sources, OUTLINE_SOURCES, outline->data_sources, 0),
                   UOP_SOURCES - 1, TEMP_ADDRESS);
    if (is_load_class(outline->class) && outline->load_count == 1 && !outline->store_count) {
        load_plainly(cracker, outline, writes, address);
        return;
    }
    load_operands(cracker, outline, address);
    reg_list_add(&reads, outline->load_count ? TEMP_LOADED : REG_NONE, 0);
    reads = narrow(cracker, reads, UOP_SOURCES, TEMP_MERGED);
    if (outline->branch != BRANCH_NONE) {
        store_all(cracker, outline, (struct reg_list){0}, address);
        emit(cracker, CLASS_BRANCH, writes, reads);
    } else if (!outline->store_count) {
        operate(cracker, outline, writes, reads);
    } else {
        /* The destinations come last, as the address may be made from one of them. */
        if (!is_store_class(outline->class)) {
            operate(cracker, outline, reg_list_of(TEMP_RESULT), reads);
            reads = (struct reg_list){1, bytes, {TEMP_RESULT}};
        }
        store_all(cracker, outline, reads, address);
        if (writes.count)
            emit(cracker, CLASS_INT_ALU, writes, is_store_class(outline->class) ? address : reads);
    }
}

/* Floating-point values are taken to be of double precision. */
static struct instruction describe(const struct outline *outline, uint64_t block_pc)
{
    enum uop_class class = outline->class;
    unsigned lanes =
        class >= CLASS_FP_ADD && class <= CLASS_FP_SQRT64 ? MAX(outline->bytes / 8, 1) : 0;
    return (struct instruction){
        .opcode = "",
        .offset = (uint16_t)(outline->pc - block_pc),
        .length = outline->length,
        .is_vector = outline->bytes > 8,
        .multiplies = class >= CLASS_INT_MUL32 && class <= CLASS_INT_DIV64,
        .flops = (uint8_t)(class == CLASS_FP_FMA ? 2 * lanes : lanes),
    };
}

struct block *outline_crack(const struct outline *outlines, size_t count, enum isa isa)
{
    struct cracker cracker = {0};
    begin_block(&cracker, outlines[0].pc, count);
    struct block *block = cracker.block;
    for (size_t i = 0; i < count; i++) {
        struct outline outline = outlines[i];
        outline.bytes = outline.bytes ? outline.bytes : 8;
        outline.class = outline.branch == BRANCH_NONE ? outline.class : CLASS_BRANCH;
        cracker.instruction = &block->instructions[block->instruction_count++];
        *cracker.instruction = describe(&outline, block->pc);
        block->end_pc = outline.pc + outline.length;
        block->branch = outline.branch;
        next_slot(&cracker);
        crack_outline(&cracker, &outline);
    }
    /* Bytes that are no instruction, so that no listing makes one up. */
    block->isa = (uint8_t)isa;
    block->bytes = memset(g_malloc(block->end_pc - block->pc), isa == ISA_X86_64 ? 0x06 : 0xff,
                          block->end_pc - block->pc);
    return end_block(&cracker);
}
