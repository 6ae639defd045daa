/* Instructions given by class and registers: what they cost, and what is refused. */
#include "harness.h"

#include "base/arith.h"
#include "sim/feeder.h"

#include <string.h>

enum { PC = 0x400000, DATA = 0x800000, ROUNDS = 1000 };

static struct machine *machine;

static struct feeder *start(struct machine *own)
{
    machine = own;
    return feeder_new(&machine, 1, (struct simulation_options){0});
}

static void feed(struct feeder *feeder, struct fed_instruction instruction)
{
    assert_true(feeder_add(feeder, &instruction, NULL));
}

static void feed_branch(struct feeder *feeder, uint64_t pc, enum branch_kind kind, bool is_taken)
{
    feed(feeder, (struct fed_instruction){{pc, .branch = kind}, .is_taken = is_taken});
}

static struct core_counts finish(struct feeder *feeder, uint64_t instructions)
{
    g_autoptr(results_t) results = feeder_finish(feeder, "test");
    feeder_free(feeder);
    machine_free(machine);
    assert_int_equal(results->instructions, instructions);
    assert_int_equal(results->machines[0].figures.kernel_cycles, 0);
    return results->machines[0].figures.counts;
}

/* In a loop of its own. */
static uint64_t cycles_each(struct fed_instruction instruction)
{
    struct feeder *feeder = start(TOY("memory.ideal=true"));
    instruction.outline.pc = PC;
    for (int i = 0; i < ROUNDS; i++) {
        feed(feeder, instruction);
        feed_branch(feeder, PC + 4, BRANCH_JUMP, true);
    }
    return finish(feeder, 2 * (uint64_t)ROUNDS).cycles / ROUNDS;
}

#define CHAIN(class_, reg, ...)                                                                \
    ((struct fed_instruction){                                                                 \
        {.class = CLASS_##class_, .sources = {R(9), reg}, .destinations = {reg}, __VA_ARGS__}, \
        .loads = {{DATA, 8}},                                                                  \
        .stores = {{DATA + 64, 8}}})

TEST(a_fed_chain_takes_the_latency_of_its_class)
{
    assert_int_equal(cycles_each(CHAIN(INT_DIV32, R(1))), 12);
    assert_int_equal(cycles_each(CHAIN(FP_ADD, V(1))), 4);
    assert_int_equal(cycles_each(CHAIN(INT_MUL32, REG_COUNT - 1)), 3);
    assert_int_equal(cycles_each(CHAIN(LOAD, R(1), .load_count = 1)), 4);
    assert_int_equal(cycles_each(CHAIN(INT_MUL32, R(1), .load_count = 1)), 4 + 3);
    assert_int_equal(cycles_each(CHAIN(INT_MUL32, R(1), .load_count = 1, .data_sources = 2)), 3);
    assert_int_equal(cycles_each(CHAIN(STORE_DATA, R(1), .store_count = 1)), 1);
}

TEST(a_fed_base_register_does_not_wait_for_its_load)
{
    struct fed_instruction load = CHAIN(LOAD, R(1), .load_count = 1);
    memcpy(load.outline.destinations, (uint8_t[]){R(2), R(1)}, 2);
    assert_int_equal(cycles_each(load), 1);
    memcpy(load.outline.destinations, (uint8_t[]){R(1), R(2)}, 2);
    assert_int_equal(cycles_each(load), 4);
}

TEST(a_fed_instruction_waits_for_its_last_source)
{
    struct fed_instruction divide = CHAIN(INT_DIV32, R(1), .load_count = 1);
    memcpy(divide.outline.sources, (uint8_t[]){R(2), R(3), R(4), R(5), R(6), R(1)}, 6);
    assert_int_equal(cycles_each(divide), 4 + 12);
}

TEST(one_pc_may_be_fed_in_several_shapes)
{
    struct feeder *feeder = start(TOY("memory.ideal=true"));
    for (int i = 0; i < ROUNDS; i++)
        feed(feeder, i % 2 ? CHAIN(INT_DIV32, R(1), .pc = PC) : CHAIN(INT_DIV64, R(1), .pc = PC));
    assert_int_equal(finish(feeder, ROUNDS).cycles / ROUNDS, (12 + 20) / 2);
}

TEST(fed_returns_are_predicted_whatever_the_lengths_of_their_calls)
{
    static const uint64_t calls[] = {PC, PC + 5, PC + 7, PC + 13};
    struct feeder *feeder = start(TOY());
    for (int i = 0; i < ROUNDS; i++) {
        for (size_t call = 0; call < 3; call++) {
            feed_branch(feeder, calls[call], BRANCH_CALL, true);
            feed_branch(feeder, PC + 0x100, BRANCH_RETURN, true);
        }
        feed_branch(feeder, calls[3], BRANCH_JUMP, true);
    }
    assert_int_equal(finish(feeder, 7 * (uint64_t)ROUNDS).mispredicts, 0);
}

TEST(a_fed_branch_shows_a_static_predictor_its_direction)
{
    struct feeder *feeder = start(TOY("branch.predictor=static"));
    for (int i = 0; i < ROUNDS; i++) {
        feed_branch(feeder, PC, BRANCH_CONDITIONAL, false);
        feed_branch(feeder, PC + 6, BRANCH_CONDITIONAL, i % 10 != 0);
        if (i % 10 == 0)
            feed_branch(feeder, PC + 8, BRANCH_JUMP, true);
    }
    /* The first time, its target has yet to be seen. */
    assert_int_equal(finish(feeder, 2 * ROUNDS + ROUNDS / 10).mispredicts, ROUNDS / 10 - 1);
}

TEST(fed_stores_neither_fault_nor_find_their_pages_cleared)
{
    struct feeder *feeder = start(TOY());
    for (uint64_t i = 0; i < ROUNDS; i++)
        feed(feeder, (struct fed_instruction){{PC, .class = CLASS_STORE_DATA, .store_count = 1},
                                              .stores = {{DATA + 64 * i, 8}}});
    struct core_counts counts = finish(feeder, ROUNDS);
    assert_int_equal(counts.page_faults, 0);
    assert_in_range(counts.structures[STRUCTURE_L3].misses, ROUNDS, ROUNDS + 20);
}

TEST(a_bad_fed_instruction_is_refused_with_its_cause)
{
    const struct {
        struct fed_instruction instruction;
        const char *cause;
    } cases[] = {
        {{.outline.class = CLASS_NOP + 1}, "no class"},
        {{.outline.class = CLASS_BRANCH}, "needs its kind"},
        {{.outline.class = CLASS_LOAD}, "needs an address"},
        {{.outline.branch = 7}, "kind of branch"},
        {{.outline.length = 16}, "at most 15 bytes"},
        {{.outline.sources = {REG_TEMP}}, "no register 8"},
        {{.outline.destinations = {255}}, "no register 255"},
        {{.outline.load_count = 5}, "at most 4 loads"},
        {{.outline.store_count = 1}, "1 to 64 bytes, not 0"},
    };
    struct feeder *feeder = start(TOY());
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_false(feeder_add(feeder, &cases[i].instruction, &error));
        assert_non_null(strstr(error->message, cases[i].cause));
    }
    finish(feeder, 0);
}

TEST(whatever_the_feeder_accepts_is_timed)
{
    uint64_t seed = 1, accepted = 0, accesses = 0, pc = 0;
    struct feeder *feeder = start(TOY("memory.ideal=true"));
    for (int i = 0; i < 20000; i++) {
        struct fed_instruction fed = {.is_taken = i % 2};
        uint64_t random[] = {pc += random_next(&seed) % 17, random_next(&seed), random_next(&seed)};
        memcpy(&fed.outline, random, sizeof fed.outline);
        fed.outline.length %= 4;
        fed.outline.class %= CLASS_NOP + 1;
        fed.outline.branch = fed.outline.branch < 56 ? fed.outline.branch % 7 : 0;
        fed.outline.bytes %= 65;
        fed.outline.load_count %= OUTLINE_LOADS + 1;
        fed.outline.store_count %= OUTLINE_STORES + 1;
        for (size_t j = 0; j < OUTLINE_LOADS; j++)
            fed.loads[j] = fed.stores[j % 2] = (struct fed_access){random_next(&seed), 1 + i % 64};
        if (feeder_add(feeder, &fed, NULL)) {
            accepted++;
            accesses += fed.outline.load_count + fed.outline.store_count;
        }
    }
    assert_in_range(accepted, 2000, 19000);
    assert_int_equal(finish(feeder, accepted).structures[STRUCTURE_L1D].accesses, accesses);
}
