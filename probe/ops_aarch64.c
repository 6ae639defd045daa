/* ops_aarch64.c: AArch64's encodings. Generated code keeps to x0-x15, v0-v7 and v16-v31, which a
 * callee may change. */
#include "ops.h"

#include <string.h>

enum number { NO_NUMBER, IMMEDIATE_12, IMMEDIATE_16, ADDRESS, DISTANCE_19, DISTANCE_26 };

struct encoding {
    uint32_t word;
    /* The operands at bits 0, 5, 16 and 10: d, a or b, in capitals for a vector register. */
    const char *fields;
    const char *extension;
    enum number number;
    unsigned width; /* of an access */
};

/* clang-format off */
static const struct encoding encodings[OP_COUNT] = {
    [OP_NOP] = {0xd503201f, ""},
    [OP_MOVE] = {0xaa0003e0, "d-a"},
    [OP_ZERO] = {0xd2800000, "d"},
    [OP_SET] = {0xd2800000, "d", .number = IMMEDIATE_16},
    [OP_OFFSET] = {0x91000000, "da", .number = IMMEDIATE_12},
    [OP_SUM] = {0x8b000000, "dab"},
    [OP_ADD] = {0x8b000000, "dab"},
    [OP_AND] = {0x8a000000, "dab"},
    [OP_XOR] = {0xca000000, "dab"},
    [OP_SUB] = {0xcb000000, "dab"},
    [OP_ADD_FLAGS] = {0xab000000, "dab"},
    [OP_COUNT_DOWN] = {0xf1000400, "dd"},
    [OP_COMPARE] = {0xeb00001f, "-ab"},
    [OP_TEST] = {0xea00001f, "-ab"},
    [OP_SELECT] = {0x9a800000, "dba"},
    [OP_LOAD1] = {0x38400000, "da", .number = ADDRESS, .width = 1},
    [OP_LOAD2] = {0x78400000, "da", .number = ADDRESS, .width = 2},
    [OP_LOAD4] = {0xb8400000, "da", .number = ADDRESS, .width = 4},
    [OP_LOAD8] = {0xf8400000, "da", .number = ADDRESS, .width = 8},
    [OP_LOAD16] = {0x3cc00000, "Da", .number = ADDRESS, .width = 16},
    [OP_STORE1] = {0x38000000, "da", .number = ADDRESS, .width = 1},
    [OP_STORE2] = {0x78000000, "da", .number = ADDRESS, .width = 2},
    [OP_STORE4] = {0xb8000000, "da", .number = ADDRESS, .width = 4},
    [OP_STORE8] = {0xf8000000, "da", .number = ADDRESS, .width = 8},
    [OP_STORE16] = {0x3c800000, "Da", .number = ADDRESS, .width = 16},
    [OP_LOAD_INDEXED] = {0xf8606800, "dab"},
    [OP_STORE_INDEXED] = {0xf8206800, "dab"},
    [OP_LOAD_DOUBLE] = {0xfc400000, "Da", .number = ADDRESS, .width = 8},
    [OP_STORE_DOUBLE] = {0xfc000000, "Da", .number = ADDRESS, .width = 8},
    [OP_LOAD_DISCARD] = {0xf840001f, "-a", .number = ADDRESS, .width = 8},
    [OP_JUMP] = {0x14000000, "", .number = DISTANCE_26},
    [OP_JUMP_SHORT] = {0x14000000, "", .number = DISTANCE_26},
    [OP_CALL] = {0x94000000, "", .number = DISTANCE_26},
    [OP_IF_ZERO] = {0x54000000, "", .number = DISTANCE_19},
    [OP_IF_NOT_ZERO] = {0x54000001, "", .number = DISTANCE_19},
    [OP_IF_NEGATIVE] = {0x54000004, "", .number = DISTANCE_19},
    [OP_JUMP_TO] = {0xd61f0000, "-a"},
    [OP_RETURN] = {0xd65f03c0, ""},
    [OP_SAVE_LINK] = {0xf81f0ffe, ""},
    [OP_RESTORE_LINK] = {0xf84107fe, ""},
    [OP_SHIFT] = {0xd347fc00, "da"},
    [OP_SCALED] = {0x8b000800, "dba"},
    [OP_SHIFTED] = {0x8b001c00, "dba"},
    [OP_LOGIC_SHIFTED] = {0xca401c00, "dba"},
    [OP_INSERT] = {0xb37c1c00, "da"},
    [OP_FUNNEL] = {0x93c01c00, "dab"},
    [OP_BITS] = {0xdac01000, "da"},
    [OP_MUL32] = {0x1b007c00, "dab"},
    [OP_MUL64] = {0x9b007c00, "dab"},
    [OP_MUL_HIGH] = {0x9bc07c00, "dab"},
    [OP_DIV32] = {0x1ac00800, "dab"},
    [OP_DIV64] = {0x9ac00800, "dab"},
    [OP_CRC] = {0x9ac05c00, "dba", "crc32"},
    [OP_POINTER_AUTH] = {0xdac10000, "db", "paca"},
    [OP_ATOMIC] = {0xc85f7c00, "da"},
    [OP_FENCE] = {0xd5033bbf, ""},
    [OP_SYSTEM] = {0xd53bd040, "d"},
    [OP_FP_CONTROL] = {0xd51b441f, ""},
    [OP_FP_SIMPLE] = {0x1e604800, "DAB"},
    [OP_FP_ADD] = {0x1e602800, "DAB"},
    [OP_FP_MUL] = {0x1e600800, "DAB"},
    [OP_FP_FMA] = {0x1f400000, "DABB"},
    [OP_FP_DIV32] = {0x1e201800, "DAB"},
    [OP_FP_DIV64] = {0x1e601800, "DAB"},
    [OP_FP_SQRT32] = {0x1e21c000, "DA"},
    [OP_FP_SQRT64] = {0x1e61c000, "DA"},
    [OP_FP_COMPARE] = {0x1e602000, "-AB"},
    [OP_FP_CONVERT] = {0x1e644000, "DA"},
    [OP_FP_TO_INT] = {0x9e660000, "dA"},
    [OP_INT_TO_FP] = {0x9e670000, "Da"},
    [OP_VEC_MOVE] = {0x4ea01c00, "DAA"},
    [OP_VEC_ADD] = {0x0ea08400, "DAB"},
    [OP_VEC_SHIFT] = {0x2f3d0400, "DA"},
    [OP_VEC_MUL] = {0x0ea09c00, "DAB"},
    [OP_VEC_MUL_LONG] = {0x2ea0c000, "DAB"},
    [OP_VEC_DOT] = {0x2e809400, "DAB", "asimddp"},
    [OP_VEC_DIV] = {0x04950000, "DB", "sve"},
    [OP_VEC_PERMUTE] = {0x0e803800, "DAB"},
    [OP_VEC_TABLE] = {0x4e000000, "DAB"},
    [OP_VEC_REDUCE] = {0x4eb1b800, "DA"},
    [OP_PREDICATE] = {0x25a01c00, "-ab", "sve"},
    [OP_AES] = {0x4e284800, "DB", "aes"},
    [OP_CLMUL] = {0x0ee0e000, "DAB", "pmull"},
    [OP_SHA] = {0x5e004000, "DAB", "sha2"},
    [OP_SHA_SCHEDULE] = {0x5e282800, "DB", "sha2"},
    [OP_WIDE_FP_ADD] = {0x4e60d400, "DAB"},
    [OP_WIDE_FP_MUL] = {0x6e60dc00, "DAB"},
    [OP_WIDE_FP_FMA] = {0x4e60cc00, "DAB"},
    [OP_WIDE_FP_DIV32] = {0x6e20fc00, "DAB"},
    [OP_WIDE_FP_DIV64] = {0x6e60fc00, "DAB"},
    [OP_WIDE_VEC_ADD] = {0x4ea08400, "DAB"},
    [OP_WIDE_VEC_MUL] = {0x4ea09c00, "DAB"},
};
/* clang-format on */

enum { VECTOR_COUNT = 24 };

static void put(struct code *code, uint32_t word)
{
    memcpy(code->at, &word, sizeof word);
    code->at += sizeof word;
}

static uint32_t vector_number(int index)
{
    return (uint32_t)(index < 8 ? index : index + 8);
}

static uint32_t field_value(char letter, struct operands operands)
{
    int index = operand_named(letter, operands);
    return letter >= 'a' ? (uint32_t)index : vector_number(index);
}

static uint32_t number_bits(const struct encoding *encoding, long n)
{
    switch (encoding->number) {
    case IMMEDIATE_12:
        return (uint32_t)n << 10;
    case IMMEDIATE_16:
        return (uint32_t)n << 5;
    case ADDRESS: /* scaled if it can be */
        if (n >= 0 && n % encoding->width == 0)
            return 1 << 24 | (uint32_t)n / encoding->width << 10;
        return ((uint32_t)n & 0x1ff) << 12;
    case DISTANCE_19:
        return ((uint32_t)(n / 4) & 0x7ffff) << 5;
    case DISTANCE_26:
        return (uint32_t)(n / 4) & 0x3ffffff;
    default:
        return 0;
    }
}

static void encode(struct code *code, enum op op, struct operands operands)
{
    static const unsigned shifts[] = {0, 5, 16, 10};
    const struct encoding *encoding = &encodings[op];
    uint32_t registers = 0;
    for (size_t i = 0; i < 4 && encoding->fields[i]; i++)
        registers |= field_value(encoding->fields[i], operands) << shifts[i];
    put(code, encoding->word | registers | number_bits(encoding, operands.n));
    if (op == OP_ATOMIC)
        put(code, 0xc80e7c00 | registers); /* stxr w14 */
}

static const char *extension(enum op op)
{
    if (!encodings[op].word)
        return NULL;
    return encodings[op].extension ? encodings[op].extension : "";
}

static void enter(struct code *code)
{
    put(code, 0xaa1e03ef); /* mov x15, x30 */
    for (int i = 0; i < TEMP_COUNT; i++)
        emit(code, OP_ZERO, R_TEMP + i, 0, 0);
    for (int i = 0; i < VECTOR_COUNT; i++)
        put(code, 0x6f03f600 | vector_number(i)); /* fmov v.2d, #1.0 */
}

static void leave(struct code *code)
{
    put(code, 0xaa0f03fe); /* mov x30, x15 */
    emit(code, OP_RETURN, 0, 0, 0);
}

static void pad(struct code *code, size_t bytes)
{
    for (; bytes; bytes -= 4)
        emit(code, OP_NOP, 0, 0, 0);
}

const struct target target_aarch64 = {"aarch64", VECTOR_COUNT, extension, encode,
                                      enter,     leave,        pad};
