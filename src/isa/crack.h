/* crack.h: what the three instruction sets share in turning an instruction into micro-ops. */
#pragma once

#include "isa/llvm_shim.h"
#include "isa/uop.h"

#include <glib.h>

enum { REG_LIST_MAX = 8 };

struct reg_list {
    uint8_t count;
    uint8_t bytes; /* width of the widest register */
    uint8_t regs[REG_LIST_MAX];
};

/* Forms that mean the same in every instruction set; each numbers its own from FORM_OWN. */
enum form {
    FORM_PLAIN,
    FORM_MOVE,        /* copies a value, so a load, store or cross-file move does all the work */
    FORM_ADDEND_TIED, /* multiply-add onto its destination */
    FORM_ADDEND_LAST, /* multiply-add onto its last source */
    FORM_NOP,
    FORM_FENCE,
    FORM_SERIALIZE,
    FORM_OWN,
};

/* The first rule whose pattern matches LLVM's name for the opcode applies. */
struct rule {
    const char *pattern;
    enum uop_class class;
    int form;
};

struct cracker {
    const struct reg_list *register_map; /* by LLVM's register number */
    struct block *block;
    GArray *uops, *accesses;

    /* The instruction in hand. */
    const struct mc_instruction *decoded;
    const struct rule *rule;
    const uint8_t *bytes;
    struct instruction *instruction;
    bool slot_is_open;
};

struct isa_description {
    const char *pattern_format; /* turns a rule's pattern into a regular expression */
    const struct rule *rules;   /* ends with a NULL pattern, which is the default */
    void (*map_register)(const char *name, struct reg_list *out);
    void (*crack)(struct cracker *cracker);
};

extern const struct isa_description aarch64_description, x86_description, riscv_description;

/* The register work of an instruction, or of the part between its load and its store. */
struct operation {
    enum uop_class class;
    struct reg_list reads, writes;
    uint8_t addend; /* REG_NONE if it has none */
    uint8_t bytes;
    bool is_move;
};

void reg_list_add(struct reg_list *list, uint8_t reg, uint8_t bytes);
void reg_list_join(struct reg_list *list, const struct reg_list *more);
struct reg_list reg_list_of(uint8_t reg);

/* The number in a name such as "X12", after `prefix`; -1 if the name is not like that. */
int register_number(const char *name, const char *prefix);

const struct reg_list *operand_regs(const struct cracker *cracker, unsigned index);

/* The rule's class on every register operand that is not part of a memory reference. */
struct operation crack_operation(const struct cracker *cracker);

/* Starts a block with room for `count` instructions; and hands it over. */
void begin_block(struct cracker *cracker, uint64_t pc, size_t count);
struct block *end_block(struct cracker *cracker);

/* The returned micro-op may be amended until the next is emitted. */
struct uop *emit(struct cracker *cracker, enum uop_class class, struct reg_list writes,
                 struct reg_list reads);
void emit_operation(struct cracker *cracker, struct operation operation);

/* Names a helper micro-op "`role`:OPCODE", so that a machine's `opcodes` can time it. */
void name_helper(const struct cracker *cracker, struct uop *uop, const char *role);

/* Emits the rule's shared form. */
void emit_by_rule(struct cracker *cracker);

void emit_branch(struct cracker *cracker, enum branch_kind kind, struct reg_list writes,
                 struct reg_list reads);

/* Declares the instruction's next access, which the loads and stores after it then use. */
void begin_access(struct cracker *cracker, enum access_need need);
struct uop *emit_load(struct cracker *cracker, struct reg_list data, struct reg_list address);
struct uop *emit_store(struct cracker *cracker, struct reg_list data, struct reg_list address);
void emit_prefetch(struct cracker *cracker, struct reg_list address);
void emit_gather(struct cracker *cracker, unsigned lanes, struct reg_list data,
                 struct reg_list address);

/* A read-modify-write: `writes` get the old value, and `operands` feed the new one. */
void emit_atomic(struct cracker *cracker, struct reg_list writes, struct reg_list operands,
                 struct reg_list address);
void emit_store_exclusive(struct cracker *cracker, struct reg_list status, struct reg_list data,
                          struct reg_list address);

/* The next micro-op takes a dispatch slot of its own. */
void next_slot(struct cracker *cracker);
