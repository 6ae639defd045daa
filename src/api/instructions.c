/* instructions.c: from cputwin.h's instructions, which may never change, to the feeder's. */
#include "api/api.h"

#include "machine/parameters.h"

#include <string.h>

enum {
    FIRST_SIZE = 144, /* of struct cputwin_instruction */
    REGISTERS = 32,   /* of each kind, without the spare ones */
    DATA_SOURCES = G_N_ELEMENTS((struct cputwin_instruction){0}.sources),
};

_Static_assert(sizeof(struct cputwin_instruction) == FIRST_SIZE, "older callers' need padding");
_Static_assert(CLASS_INT_ALU == 0, "a zeroed instruction is an int_alu");
_Static_assert((int)CPUTWIN_BRANCH_CONDITIONAL == BRANCH_CONDITIONAL &&
                   (int)CPUTWIN_BRANCH_JUMP == BRANCH_JUMP &&
                   (int)CPUTWIN_BRANCH_CALL == BRANCH_CALL &&
                   (int)CPUTWIN_BRANCH_INDIRECT_JUMP == BRANCH_INDIRECT_JUMP &&
                   (int)CPUTWIN_BRANCH_INDIRECT_CALL == BRANCH_INDIRECT_CALL &&
                   (int)CPUTWIN_BRANCH_RETURN == BRANCH_RETURN,
               "the kinds of branch are the same");

int cputwin_class(const char *name)
{
    static const int aliased[] = {CLASS_STORE_DATA, CLASS_STORE_DATA_VECTOR, CLASS_NOP};
    const char *names[CLASS_COUNT + G_N_ELEMENTS(aliased) + 1] = {
        [CLASS_COUNT] = "store", "store_vector", "nop"};
    if (!API_NEEDS(name))
        return -1;
    for (size_t i = 0; i < CLASS_COUNT; i++)
        names[i] = class_info[i].key;
    for (int i = 0; names[i]; i++)
        if (g_str_equal(names[i], name))
            return i < CLASS_COUNT ? i : aliased[i - CLASS_COUNT];
    api_fail("unknown class '%s'; did you mean '%s'?", name, error_nearest(name, names));
    return -1;
}

/* REG_COUNT if there is none such. */
static uint8_t register_of(uint16_t given)
{
    uint16_t integer = given - CPUTWIN_INT(0), vector = given - CPUTWIN_VECTOR(0);
    if (given <= CPUTWIN_FLAGS)
        return given ? REG_FLAGS : REG_NONE;
    if (integer < REGISTERS)
        return (uint8_t)(REG_INT + integer);
    if (vector < REGISTERS)
        return (uint8_t)(REG_VECTOR + vector);
    return (uint8_t)MIN(REG_SPARE + integer - REGISTERS, REG_COUNT);
}

static bool translate_registers(const uint16_t *given, size_t count, uint8_t *regs, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if ((regs[i] = register_of(given[i])) == REG_COUNT)
            return fail(error,
                        "there is no register %#x; use CPUTWIN_INT(0 to %d), CPUTWIN_VECTOR(0 to "
                        "%d) or CPUTWIN_FLAGS",
                        given[i], REGISTERS + REG_COUNT - REG_SPARE - 1, REGISTERS - 1);
    return true;
}

/* An address without a size is kept, for the feeder to refuse. */
static uint8_t translate_accesses(const struct cputwin_access *given, size_t count,
                                  struct fed_access *accesses)
{
    uint8_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (given[i].address || given[i].bytes)
            accesses[kept++] =
                (struct fed_access){given[i].address, (uint32_t)MIN(given[i].bytes, UINT32_MAX)};
    return kept;
}

#define REGISTERS_INTO(regs, field) \
    translate_registers(given->field, G_N_ELEMENTS(given->field), regs, error)
#define ACCESSES(field) translate_accesses(given->field, G_N_ELEMENTS(given->field), fed->field)

static bool translate(const struct cputwin_instruction *given, struct fed_instruction *fed,
                      GError **error)
{
    if (!given->branch && (given->operation < 0 || given->operation > CLASS_NOP))
        return fail(error, "there is no class %d; take it from cputwin_class", given->operation);
    if (!access_address(given->pc))
        return fail(error, "its pc is 0; give it the address that it was fetched from");
    fed->is_taken = given->taken;
    fed->target = given->target;
    fed->outline = (struct outline){
        .pc = given->pc,
        .length = given->length,
        .class = given->branch ? CLASS_BRANCH : (uint8_t)given->operation,
        .branch = given->branch,
        .bytes = given->width,
        .load_count = ACCESSES(loads),
        .store_count = ACCESSES(stores),
        .data_sources = (1 << DATA_SOURCES) - 1,
    };
    return REGISTERS_INTO(fed->outline.sources, sources) &&
           REGISTERS_INTO(fed->outline.sources + DATA_SOURCES, address_sources) &&
           REGISTERS_INTO(fed->outline.destinations, destinations);
}

static bool is_zero(const void *bytes, size_t count)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= ((const uint8_t *)bytes)[i];
    return !bits;
}

bool api_translate(const void *instruction, size_t size, struct fed_instruction *fed,
                   GError **error)
{
    const struct cputwin_instruction *given = instruction;
    if (size < FIRST_SIZE || size % _Alignof(struct cputwin_instruction))
        return fail(error, "%zu bytes is not the size of a struct cputwin_instruction", size);
    if (!is_zero(given->reserved_, sizeof given->reserved_) ||
        !is_zero(given + 1, size - sizeof *given))
        return fail(error, "it sets a field that this library lacks; zero the struct first, or use "
                           "the cputwin whose header you have");
    return translate(given, fed, error);
}
