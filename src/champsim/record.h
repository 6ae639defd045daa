/* record.h: one instruction of a ChampSim trace, and what its registers say about it.
 *
 * A trace is these and nothing else, little-endian like every host of cputwin. Zero marks a slot
 * that is not used. A taken branch goes to the next record's address.
 */
#pragma once

#include "isa/outline.h"

enum { RECORD_DESTINATIONS = 2, RECORD_SOURCES = 4, RECORD_STORES = 2, RECORD_LOADS = 4 };
enum { RECORD_SP = 6, RECORD_FLAGS = 25, RECORD_IP = 26 };

struct record_registers {
    uint8_t destinations[RECORD_DESTINATIONS], sources[RECORD_SOURCES];
};

struct record {
    uint64_t ip;
    uint8_t is_branch, is_taken;
    struct record_registers registers;
    uint64_t stores[RECORD_STORES], loads[RECORD_LOADS];
};

_Static_assert(sizeof(struct record) == 64, "the format has no padding");

/* As in ChampSim, this decides, whatever `is_branch` says. */
static inline bool record_branches(const struct record_registers *registers)
{
    return (registers->destinations[0] == RECORD_IP) | (registers->destinations[1] == RECORD_IP);
}

/* By ChampSim's rules. What it calls "other" is conditional. */
enum branch_kind record_branch_kind(const struct record_registers *registers);

/* Those of a branch of that kind, which reads as many of `sources` as the kind allows. */
struct record_registers record_branch_registers(enum branch_kind kind,
                                                const uint8_t sources[RECORD_SOURCES]);

/* A trace may use any numbers. Each gets an integer register when it is first met. */
struct register_names {
    uint8_t regs[UINT8_MAX + 1]; /* enum reg */
    uint32_t count;              /* past REGISTER_NAMES_DISTINCT, they share */
};

enum { REGISTER_NAMES_DISTINCT = REG_VECTOR - REG_INT + REG_COUNT - REG_SPARE };

/* Fills in the class, the kind of branch and the registers of an outline that has its counts. */
void record_outline(struct record_registers registers, struct register_names *names,
                    struct outline *outline);
