#include "isa/work.h"

#include <stdlib.h>

static bool matches(const char *pattern, const char *opcode)
{
    return g_regex_match_simple(pattern, opcode, G_REGEX_RAW, 0);
}

/* NULL, or the text before the match and then its groups. */
static char **find(const char *pattern, const char *opcode)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, opcode, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_steal_pointer(&parts) : NULL;
}

static uint8_t bits_of_letter(char letter)
{
    return letter == 'D' ? 64 : letter == 'S' ? 32 : 16;
}

static struct shape aarch64_shape(const char *opcode)
{
    g_auto(GStrv) neon = find("v([0-9]+)b?[if]([0-9]+)", opcode);
    g_auto(GStrv) sve = find("_[VZ][A-Za-z0-9]*_([HSD])", opcode);
    if (neon) {
        uint8_t lanes = g_str_has_suffix(opcode, "p") ? 1 : (uint8_t)strtoul(neon[1], NULL, 10);
        return (struct shape){lanes, (uint8_t)strtoul(neon[2], NULL, 10), lanes > 1};
    }
    if (sve)
        return (struct shape){128 / bits_of_letter(*sve[1]), bits_of_letter(*sve[1]), true};
    return (struct shape){1, matches("Dr|64$", opcode) ? 64 : 32,
                          matches("_Z|^(LD|ST)([A-Z]*Q|(NT|FF|NF)?[1-4])|^(AES|SHA)", opcode)};
}

static struct shape x86_shape(const char *opcode)
{
    g_auto(GStrv) type = find("P([SD])4?(Y?)(?![A-Z0-9])", opcode);
    if (type && !matches("MOV[HL]P|_F", opcode)) {
        uint8_t bits = bits_of_letter(*type[1]);
        return (struct shape){(uint8_t)((*type[2] ? 256 : 128) / bits), bits, true};
    }
    return (struct shape){1, matches("SS4?(?![A-Z0-9])", opcode) ? 32 : 64,
                          matches("^(V|MMX_)?P|DQ|Y(?![A-Z0-9])|BROADCAST|128|AES|SHA", opcode)};
}

static struct shape shape_of(enum isa isa, const char *opcode)
{
    return isa == ISA_AARCH64  ? aarch64_shape(opcode)
           : isa == ISA_X86_64 ? x86_shape(opcode)
                               : (struct shape){1, matches("_D", opcode) ? 64 : 32, false};
}

static unsigned flops_of(const struct uop *uop, struct shape shape)
{
    if (uop->class == CLASS_VEC_REDUCE)
        return g_str_has_prefix(uop->opcode ? uop->opcode : "", "FADD") ? shape.lanes : 0;
    if (uop->class < CLASS_FP_ADD || uop->class > CLASS_FP_SQRT64)
        return 0;
    return shape.lanes * (uop->class == CLASS_FP_FMA ? 2U : 1U);
}

static bool uses_vector_registers(const struct uop *uop)
{
    return uop->class == CLASS_LOAD_VECTOR || uop->class == CLASS_STORE_DATA_VECTOR ||
           (uop->class >= CLASS_FP_SIMPLE && uop->class < CLASS_OTHER);
}

void work_count(enum isa isa, const struct cracker *cracker, unsigned first, struct shape *shape)
{
    struct instruction *instruction = cracker->instruction;
    for (unsigned i = first; i < cracker->uops->len; i++) {
        const struct uop *uop = &g_array_index(cracker->uops, struct uop, i);
        instruction->multiplies |= uop->class >= CLASS_INT_MUL32 && uop->class <= CLASS_INT_DIV64;
        if (!uses_vector_registers(uop) || uop->idiom == IDIOM_MOVE || uop->idiom == IDIOM_ZERO)
            continue;
        if (!shape->lanes)
            *shape = shape_of(isa, instruction->opcode);
        instruction->is_vector = shape->is_packed;
        instruction->is_single = shape->bits < 64;
        instruction->flops = (uint8_t)MAX(instruction->flops, flops_of(uop, *shape));
    }
}
