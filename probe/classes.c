/* classes.c: each class's latency, from a dependent chain, and its rate, from independent copies.
 */
#include "classes.h"

#include <math.h>
#include <string.h>

const struct class_probe class_probes[] = {
    {"int_alu", OP_ADD},
    {"int_shift", OP_SHIFT},
    {"int_scaled", OP_SCALED},
    {"int_shifted", OP_SHIFTED},
    {"int_logic_shifted", OP_LOGIC_SHIFTED},
    {"int_select", OP_SELECT},
    {"int_insert", OP_INSERT},
    {"int_funnel", OP_FUNNEL},
    {"int_bits", OP_BITS},
    {"int_mul32", OP_MUL32},
    {"int_mul64", OP_MUL64},
    {"int_mul_high", OP_MUL_HIGH},
    {"int_div32", OP_DIV32},
    {"int_div64", OP_DIV64},
    {"crc", OP_CRC},
    {"pointer_auth", OP_POINTER_AUTH},
    {"branch", OP_IF_NEGATIVE, TO_NOTHING, UNCHAINED},
    {"load", OP_LOAD_INDEXED},
    {"load_vector", OP_LOAD_DOUBLE, TO_VECTOR, CROSSING, OP_LOAD32},
    {"store_address", OP_STORE8, TO_NOTHING, UNCHAINED},
    {"store_data", OP_STORE8, TO_NOTHING, UNCHAINED},
    {"store_data_vector", OP_STORE_DOUBLE, TO_NOTHING, UNCHAINED, OP_STORE32},
    {"atomic", OP_ATOMIC, TO_INTEGER, IN_SERIES},
    {"fence", OP_FENCE, TO_NOTHING, IN_SERIES},
    {"system", OP_SYSTEM, TO_INTEGER, UNCHAINED},
    {"fp_simple", OP_FP_SIMPLE, TO_VECTOR},
    {"fp_add", OP_FP_ADD, TO_VECTOR, CHAINED, OP_WIDE_FP_ADD},
    {"fp_mul", OP_FP_MUL, TO_VECTOR, CHAINED, OP_WIDE_FP_MUL},
    {"fp_fma", OP_FP_FMA, TO_VECTOR, CHAINED, OP_WIDE_FP_FMA},
    {"fp_div32", OP_FP_DIV32, TO_VECTOR, CHAINED, OP_WIDE_FP_DIV32},
    {"fp_div64", OP_FP_DIV64, TO_VECTOR, CHAINED, OP_WIDE_FP_DIV64},
    {"fp_sqrt32", OP_FP_SQRT32, TO_VECTOR},
    {"fp_sqrt64", OP_FP_SQRT64, TO_VECTOR},
    {"fp_compare", OP_FP_COMPARE, TO_NOTHING, CROSSING},
    {"fp_convert", OP_FP_CONVERT, TO_VECTOR},
    {"fp_microcode", OP_FP_MICROCODE, TO_NOTHING, UNCHAINED},
    {"fp_to_int", OP_FP_TO_INT, TO_INTEGER, CROSSING},
    {"int_to_fp", OP_INT_TO_FP, TO_VECTOR, CROSSING},
    {"vec_alu", OP_VEC_ADD, TO_VECTOR, CHAINED, OP_WIDE_VEC_ADD},
    {"vec_shift", OP_VEC_SHIFT, TO_VECTOR},
    {"vec_mul", OP_VEC_MUL, TO_VECTOR, CHAINED, OP_WIDE_VEC_MUL},
    {"vec_mul_long", OP_VEC_MUL_LONG, TO_VECTOR},
    {"vec_dot", OP_VEC_DOT, TO_VECTOR},
    {"vec_div", OP_VEC_DIV, TO_VECTOR},
    {"vec_permute", OP_VEC_PERMUTE, TO_VECTOR},
    {"vec_table", OP_VEC_TABLE, TO_VECTOR},
    {"vec_reduce", OP_VEC_REDUCE, TO_VECTOR},
    {"predicate", OP_PREDICATE, TO_NOTHING, UNCHAINED},
    {"aes", OP_AES, TO_VECTOR},
    {"clmul", OP_CLMUL, TO_VECTOR},
    {"sha", OP_SHA, TO_VECTOR},
    {"sha_schedule", OP_SHA_SCHEDULE, TO_VECTOR},
    {0},
};

/* Operands a and b come from the first two registers of each kind, and results go to the rest. */
enum { INTEGER_A = R_TEMP, INTEGER_B = R_SECOND, FIRST_INTEGER = R_TEMP + 1 };
enum { VECTOR_A, VECTOR_B, FIRST_VECTOR, LOOP_LENGTH = 240, SLOW_LOOP_LENGTH = 48 };

/* Numbers with full mantissas, so that nothing finishes early, and that a chain of products,
 * quotients or roots leaves near 1. Loads and stores use the zeros. */
static _Alignas(64) struct {
    uint64_t zeros[16];
    double doubles[2][4];
    float floats[2][8];
} data = {.doubles = {{0.7, 0.7, 0.7, 0.7}, {1.0000001, 1.0000001, 1.0000001, 1.0000001}},
          .floats = {{0.7F, 0.7F, 0.7F, 0.7F, 0.7F, 0.7F, 0.7F, 0.7F},
                     {1.0000001F, 1.0000001F, 1.0000001F, 1.0000001F, 1.0000001F, 1.0000001F,
                      1.0000001F, 1.0000001F}}};

static bool is_single(enum op op)
{
    return op == OP_FP_DIV32 || op == OP_FP_SQRT32 || op == OP_WIDE_FP_DIV32;
}

static bool is_divide(enum op op)
{
    return op == OP_DIV32 || op == OP_DIV64;
}

/* The widest access stands for 32 bytes where there is none. */
static enum op available_form(enum op op)
{
    bool narrows = (op == OP_LOAD32 || op == OP_STORE32) && !code_target->extension(op);
    return narrows ? op - 1 : op;
}

/* Integers start as 31-bit numbers, and are divided by 1. */
static void emit_operands(struct code *code, enum op op)
{
    long first =
        is_single(op) ? offsetof(__typeof__(data), floats) : offsetof(__typeof__(data), doubles);
    memset(data.zeros, 0, sizeof data.zeros); /* a chain of loads follows what atomics add to */
    enum op load = op >= OP_WIDE_FP_ADD ? available_form(OP_LOAD32) : OP_LOAD16;
    for (int i = 0; i < code->target->vector_count; i++)
        emit_with(code, load, i, R_FIRST, first + (i == VECTOR_B ? 32 : 0));
    emit_with(code, OP_SET, INTEGER_B, 0, 45679);
    for (int i = R_TEMP; i < R_TEMP + TEMP_COUNT && op != OP_LOAD_INDEXED; i++) {
        emit(code, OP_MOVE, i, INTEGER_B, 0);
        emit(code, OP_MUL32, i, i, INTEGER_B);
    }
    if (op == OP_VEC_DIV)
        emit(code, OP_PREDICATE, 0, INTEGER_B, INTEGER_A);
    emit_with(code, OP_SET, INTEGER_B, 0, 1);
    emit(code, OP_TEST, 0, INTEGER_B, INTEGER_B);
}

/* Stores have a line of their own. Some cores write two a cycle only if they are neighbours. */
static long access_offset(enum op op, enum result result, int index)
{
    bool is_narrow_store = op == OP_STORE8 || op == OP_STORE_DOUBLE;
    return (result == TO_NOTHING ? 64 : 0) + (is_narrow_store ? index % 8 * 8 : index % 2 * 32);
}

static void emit_one(struct code *code, enum op op, enum result result, int d, int a, int index)
{
    bool reads_vectors =
        op == OP_FP_COMPARE || op == OP_FP_TO_INT || (result == TO_VECTOR && op != OP_INT_TO_FP);
    /* Some x86 cores keep a branch out of their op cache if it touches a 32-byte boundary. */
    if (op == OP_IF_NEGATIVE && code->target == &target_x86 && (uintptr_t)code->at % 32 >= 26)
        code->target->pad(code, -(uintptr_t)code->at % 32);
    if (op == OP_IF_NEGATIVE)
        code_skip_if(code, op, 0);
    else if (op == OP_LOAD_INDEXED && a == d)
        emit(code, op, d, R_FIRST, d);
    else if (op == OP_LOAD_INDEXED || op == OP_ATOMIC)
        emit_with(code, op == OP_ATOMIC ? op : OP_LOAD8, d, R_FIRST,
                  op == OP_ATOMIC ? 0 : index % 8 * 8);
    else if (op >= OP_LOAD1 && op <= OP_STORE_DOUBLE)
        emit_with(code, op, result == TO_NOTHING ? op == OP_STORE8 ? INTEGER_B : VECTOR_B : d,
                  R_FIRST, access_offset(op, result, index));
    else
        emit(code, op, d,
             a >= 0          ? a
             : reads_vectors ? VECTOR_A
                             : INTEGER_A,
             reads_vectors ? VECTOR_B : INTEGER_B);
}

static int spare_registers(enum result result)
{
    return result == TO_VECTOR ? code_target->vector_count - FIRST_VECTOR : TEMP_COUNT - 1;
}

static void emit_independent(struct code *code, struct class_run run, int index)
{
    enum result result = run.class->result;
    int spare = spare_registers(result), half = (spare + 1) / 2;
    int d = run.registers == ALL_REGISTERS ? index % spare
            : run.registers == FIRST_HALF  ? index % half
                                           : half + index % (spare - half);
    emit_one(code, run.op, result, d + (result == TO_VECTOR ? FIRST_VECTOR : FIRST_INTEGER), -1,
             index);
}

static struct trial end_loop(struct code *code, const uint8_t *top, double operations)
{
    code_loop(code, top);
    return (struct trial){code_end(code), &data, .operations = operations};
}

/* Single-precision operands suit doubles too, being about 2^-7 as such, but not the reverse. */
struct trial class_mix(struct class_run first, struct class_run second)
{
    struct code code = code_begin(1024 + 16 * (size_t)(first.count + second.count));
    emit_operands(&code, second.count && (is_single(second.op) || second.op == OP_VEC_DIV)
                             ? second.op
                             : first.op);
    const uint8_t *top = code_top(&code);
    for (int i = 0, j = 0; i < first.count || j < second.count;)
        if (i < first.count && i * second.count <= j * first.count)
            emit_independent(&code, first, i++);
        else
            emit_independent(&code, second, j++);
    return end_loop(&code, top, 1);
}

static int loop_length(enum op op)
{
    bool is_slow = is_divide(op) || op == OP_FP_MICROCODE || (op >= OP_ATOMIC && op <= OP_SYSTEM);
    return is_slow ? SLOW_LOOP_LENGTH / 4 : LOOP_LENGTH;
}

static struct estimate independent_cycles(struct probe *probe, const struct class_probe *class,
                                          enum op op)
{
    struct class_run run = {class, op, loop_length(op), ALL_REGISTERS};
    struct trial trial = class_mix(run, (struct class_run){0});
    trial.operations = run.count;
    return measure(probe, trial);
}

/* With `through_addend`, only the register that accumulates links the chain. */
static struct estimate chained_cycles(struct probe *probe, enum op op, enum result result,
                                      bool through_addend)
{
    struct code code = code_begin(1024 + 16 * (size_t)SLOW_LOOP_LENGTH);
    emit_operands(&code, op);
    const uint8_t *top = code_top(&code);
    int link = result == TO_VECTOR ? FIRST_VECTOR : FIRST_INTEGER;
    for (int i = 0; i < SLOW_LOOP_LENGTH; i++)
        emit_one(&code, op, result, link, through_addend ? -1 : link, i);
    return measure(probe, end_loop(&code, top, SLOW_LOOP_LENGTH));
}

/* The way back to the first operand's register is through a move from a vector register or to one.
 */
static struct estimate round_trip_cycles(struct probe *probe, enum op op)
{
    enum { LINK = FIRST_INTEGER, VECTOR_LINK = FIRST_VECTOR, ADDRESS = LINK + 1 };
    struct code code = code_begin(32 * (size_t)SLOW_LOOP_LENGTH);
    data.zeros[15] = (uintptr_t)&data.zeros[15];
    emit_with(&code, OP_OFFSET, ADDRESS, R_FIRST, 15 * 8L);
    const uint8_t *top = code_top(&code);
    for (int i = 0; i < SLOW_LOOP_LENGTH; i++) {
        if (op == OP_LOAD_DOUBLE) {
            emit_with(&code, op, VECTOR_LINK, ADDRESS, 0);
            emit(&code, OP_FP_TO_INT, ADDRESS, VECTOR_LINK, 0);
            continue;
        }
        if (op == OP_FP_COMPARE) {
            emit(&code, op, 0, VECTOR_LINK, VECTOR_B);
            emit(&code, OP_SELECT, LINK, LINK, INTEGER_A);
        } else {
            emit(&code, OP_FP_TO_INT, LINK, VECTOR_LINK, 0);
        }
        emit(&code, OP_INT_TO_FP, VECTOR_LINK, LINK, 0);
    }
    return measure(probe, end_loop(&code, top, SLOW_LOOP_LENGTH));
}

static struct finding *add_field(struct probe *probe, const struct class_probe *class,
                                 const char *field, const char *what)
{
    char key[64], title[64];
    snprintf(key, sizeof key, "classes.%s.%s", class->name, field);
    snprintf(title, sizeof title, "%s, %s", class->name, what);
    return finding_add(probe->results, key, title, GROUP_CLASSES,
                       strstr(field, "per_cycle") ? IN_PER_CYCLE : IN_CYCLES);
}

static void measure_round_trip(struct probe *probe, const struct class_probe *class)
{
    struct finding *trip = add_field(probe, class, "round_trip", "round trip");
    finding_from_cycles(trip, round_trip_cycles(probe, class->op), 1);
    if (trip->status == STATUS_MEASURED)
        text_set(&trip->reason, "with %s, since its latency cannot be timed alone",
                 class->op == OP_FP_COMPARE  ? "int_select and int_to_fp"
                 : class->op == OP_FP_TO_INT ? "int_to_fp"
                                             : "fp_to_int");
}

static void measure_form(struct probe *probe, const struct class_probe *class, enum op op,
                         bool is_wide)
{
    struct finding *latency = NULL;
    if (class->chain == CHAINED || class->chain == IN_SERIES)
        latency = add_field(probe, class, is_wide ? "wide_latency" : "latency",
                            is_wide ? "widest latency" : "latency");
    struct finding *rate = add_field(probe, class, is_wide ? "wide_per_cycle" : "per_cycle",
                                     is_wide ? "widest rate" : "rate");
    if (!op_is_available(op)) {
        const char *extension = code_target->extension(op);
        text_set(&rate->reason, extension ? "this CPU lacks %s" : "%s has no such instruction",
                 extension ? extension : code_target->isa);
        if (latency)
            finding_inconclusive(latency, rate->reason);
        return;
    }
    struct estimate each = independent_cycles(probe, class, op);
    finding_from_rate(rate, each, 1);
    if (latency)
        finding_from_cycles(
            latency,
            class->chain == IN_SERIES ? each : chained_cycles(probe, op, class->result, false), 1);
    if (class->chain == CHAINED &&
        fabs(latency->value * rate->value / spare_registers(class->result) - 1) < 0.025)
        finding_at_least(rate, rate->value, "there are too few registers for more to be in flight");
    if (class->chain == CROSSING && !is_wide)
        measure_round_trip(probe, class);
    if (op == OP_WIDE_FP_FMA)
        finding_from_cycles(
            add_field(probe, class, "accumulate_latency", "latency from the addend"),
            chained_cycles(probe, op, TO_VECTOR, true), 1);
}

void measure_classes(struct probe *probe)
{
    for (const struct class_probe *class = class_probes; class->name; class ++) {
        measure_form(probe, class, class->op, false);
        if (class->wide_op != OP_NOP)
            measure_form(probe, class, available_form(class->wide_op), true);
    }
}

bool is_class_key(const char *key)
{
    static const char *const fields[] = {"",
                                         ".latency",
                                         ".per_cycle",
                                         ".wide_latency",
                                         ".wide_per_cycle",
                                         ".round_trip",
                                         ".accumulate_latency"};
    for (const struct class_probe *class = class_probes; class->name; class ++)
        for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
            char known[64];
            snprintf(known, sizeof known, "classes.%s%s", class->name, fields[i]);
            if (strcmp(key, known) == 0)
                return true;
        }
    return false;
}
