#include "champsim/record.h"

#include <string.h>

/* Stands for an address that came from memory or the stack pointer. Nothing writes it. */
enum { RECORD_TARGET = 1 };

static bool reads(const struct record_registers *registers, uint8_t reg)
{
    return memchr(registers->sources, reg, RECORD_SOURCES) != NULL;
}

static bool writes(const struct record_registers *registers, uint8_t reg)
{
    return memchr(registers->destinations, reg, RECORD_DESTINATIONS) != NULL;
}

static bool is_ordinary(uint8_t reg)
{
    return reg && reg != RECORD_SP && reg != RECORD_FLAGS && reg != RECORD_IP;
}

static bool reads_ordinary(const struct record_registers *registers)
{
    bool found = false;
    for (size_t i = 0; i < RECORD_SOURCES; i++)
        found |= is_ordinary(registers->sources[i]);
    return found;
}

enum branch_kind record_branch_kind(const struct record_registers *registers)
{
    if (!record_branches(registers))
        return BRANCH_NONE;
    bool reads_ip = reads(registers, RECORD_IP), reads_other = reads_ordinary(registers);
    bool moves_stack = reads(registers, RECORD_SP) && writes(registers, RECORD_SP);
    if (moves_stack && !reads_ip)
        return BRANCH_RETURN;
    if (reads(registers, RECORD_FLAGS))
        return BRANCH_CONDITIONAL;
    if (moves_stack)
        return reads_other ? BRANCH_INDIRECT_CALL : BRANCH_CALL;
    if (reads(registers, RECORD_SP) || (reads_ip && reads_other))
        return BRANCH_CONDITIONAL;
    return reads_other ? BRANCH_INDIRECT_JUMP : BRANCH_JUMP;
}

struct record_registers record_branch_registers(enum branch_kind kind,
                                                const uint8_t sources[RECORD_SOURCES])
{
    static const struct {
        struct record_registers fixed;
        bool reads_more;
        uint8_t otherwise; /* what it reads if it has no ordinary source */
    } kinds[] = {
        [BRANCH_CONDITIONAL] = {{{RECORD_IP}, {RECORD_IP}}, true, RECORD_FLAGS},
        [BRANCH_JUMP] = {{{RECORD_IP}, {RECORD_IP}}, false, 0},
        [BRANCH_CALL] = {{{RECORD_IP, RECORD_SP}, {RECORD_IP, RECORD_SP}}, false, 0},
        [BRANCH_INDIRECT_JUMP] = {{{RECORD_IP}, {0}}, true, RECORD_TARGET},
        [BRANCH_INDIRECT_CALL] = {{{RECORD_IP, RECORD_SP}, {RECORD_IP, RECORD_SP}},
                                  true,
                                  RECORD_TARGET},
        [BRANCH_RETURN] = {{{RECORD_IP, RECORD_SP}, {RECORD_SP}}, true, 0},
    };
    struct record_registers registers = kinds[kind].fixed;
    size_t count = strnlen((const char *)registers.sources, RECORD_SOURCES);
    registers.sources[count] = kinds[kind].otherwise;
    for (size_t i = 0; kinds[kind].reads_more && i < RECORD_SOURCES && count < RECORD_SOURCES; i++)
        if (is_ordinary(sources[i]))
            registers.sources[count++] = sources[i];
    return registers;
}

static uint8_t name_of(struct register_names *names, uint8_t number)
{
    if (!number || number == RECORD_IP || number == RECORD_FLAGS)
        return number == RECORD_FLAGS ? REG_FLAGS : REG_NONE;
    if (!names->regs[number]) {
        uint32_t reg = REG_INT + names->count++ % REGISTER_NAMES_DISTINCT;
        names->regs[number] = (uint8_t)(reg < REG_VECTOR ? reg : reg - REG_VECTOR + REG_SPARE);
    }
    return names->regs[number];
}

void record_outline(struct record_registers registers, struct register_names *names,
                    struct outline *outline)
{
    bool has_memory = outline->load_count || outline->store_count;
    outline->branch = (uint8_t)record_branch_kind(&registers);
    /* Only arithmetic sets the flags, or both loads and stores; the rest are taken to copy. */
    bool operates =
        writes(&registers, RECORD_FLAGS) || !outline->load_count == !outline->store_count;
    outline->class = operates ? CLASS_INT_ALU : outline->load_count ? CLASS_LOAD : CLASS_STORE_DATA;
    /* As in ChampSim, nothing waits for the stack pointer to move by a fixed amount. */
    bool folds_stack = outline->branch != BRANCH_NONE || has_memory || !reads_ordinary(&registers);
    for (size_t i = 0; i < RECORD_DESTINATIONS; i++)
        if (registers.destinations[i] != RECORD_SP || !folds_stack)
            outline->destinations[i] = name_of(names, registers.destinations[i]);
    for (size_t i = 0; i < RECORD_SOURCES; i++) {
        uint8_t number = registers.sources[i];
        outline->sources[i] = name_of(names, number);
        /* In `add rax, [rbx]`, the load need not wait for rax. */
        if (writes(&registers, RECORD_FLAGS) && writes(&registers, number))
            outline->data_sources |= (uint8_t)(1U << i);
    }
}
