#include "champsim/pattern.h"

#include "isa/crack.h"

#include <string.h>

enum { FIRST_PREDICATE_NUMBER = REG_SPARE };

static bool is_architectural(uint8_t reg)
{
    return reg != REG_NONE && (reg < REG_TEMP || reg >= REG_PREDICATE);
}

/* Integer and vector registers keep their own numbers, which ChampSim gives no meaning. */
static uint8_t number_of(uint8_t reg, enum isa isa)
{
    static const uint8_t stack_pointers[ISA_COUNT] = {
        [ISA_AARCH64] = REG_INT + 31, [ISA_X86_64] = REG_INT + 4, [ISA_RISCV64] = REG_INT + 2};
    if (reg == stack_pointers[isa])
        return RECORD_SP;
    if (reg_is_flags(reg))
        return RECORD_FLAGS;
    return reg < REG_INT ? reg - REG_PREDICATE + FIRST_PREDICATE_NUMBER : reg;
}

static bool holds(const struct reg_list *list, uint8_t number)
{
    return memchr(list->regs, number, list->count) != NULL;
}

/* What one instruction reads from older ones and leaves for younger ones, by ChampSim's numbers. */
struct traffic {
    struct reg_list reads, writes;
    struct reg_list loaded; /* those of `writes` that come straight from memory */
};

static void add_traffic(struct traffic *traffic, const struct uop *uop, enum isa isa)
{
    for (size_t i = 0; i < UOP_SOURCES; i++)
        if (is_architectural(uop->sources[i]) &&
            !holds(&traffic->writes, number_of(uop->sources[i], isa)))
            reg_list_add(&traffic->reads, number_of(uop->sources[i], isa), 0);
    for (size_t i = 0; i < UOP_DESTINATIONS; i++) {
        uint8_t reg = uop->destinations[i];
        uint8_t number = is_architectural(reg) ? number_of(reg, isa) : 0;
        reg_list_add(&traffic->writes, number, 0);
        reg_list_add(&traffic->loaded, uop->action == ACTION_LOAD ? number : 0, 0);
    }
}

/* Registers that do not fit are dropped, the stack pointer first: nothing waits for it anyway. */
static struct record_registers registers_of(struct traffic traffic)
{
    struct record_registers registers;
    uint8_t *writes = traffic.writes.regs;
    if (traffic.writes.count > RECORD_DESTINATIONS && writes[0] == RECORD_SP)
        writes++;
    /* A replay would take the second of a pair for a base that steps on. */
    bool swaps = holds(&traffic.loaded, writes[1]) && holds(&traffic.reads, writes[1]);
    registers.destinations[swaps] = writes[0];
    registers.destinations[!swaps] = writes[1];
    memcpy(registers.sources, traffic.reads.regs, RECORD_SOURCES);
    return registers;
}

struct pattern *pattern_new(const struct block *block)
{
    struct pattern *pattern =
        g_malloc0(sizeof *pattern + block->instruction_count * sizeof *pattern->instructions);
    pattern->uses = g_malloc0(block->access_count);
    const struct uop *uop = block->uops, *end = uop + block->uop_count;
    for (uint32_t i = 0; i < block->instruction_count; i++) {
        struct traffic traffic = {0};
        for (; uop < end && uop->instruction == i; uop++) {
            add_traffic(&traffic, uop, block->isa);
            if (uop->action == ACTION_LOAD || uop->action == ACTION_STORE)
                pattern->uses[uop->access] |= (uint8_t)(1U << uop->action);
        }
        bool branches = block->branch != BRANCH_NONE && i + 1 == block->instruction_count;
        pattern->instructions[i].offset = block->instructions[i].offset;
        pattern->instructions[i].registers =
            branches ? record_branch_registers(block->branch, traffic.reads.regs)
                     : registers_of(traffic);
        if (block->instructions[i].transfers)
            pattern->transferring = i;
    }
    for (uint32_t i = 0; i < block->access_count; i++)
        pattern->instructions[block->accesses[i].instruction].access_count++;
    if (block->access_count && !block->instructions[pattern->transferring].transfers)
        pattern->transferring = block->accesses[0].instruction;
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    g_free(pattern->uses);
    g_free(pattern);
}
