/* cputwin.h, as a user's program calls it. */
#include "suite.h"

#include <cputwin.h>
#include <string.h>

enum { CODE = 0x400000, DATA = 0x10000000, WARM_UP = 1000, ROUNDS = 1000 };

typedef struct cputwin_instruction instruction_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cputwin_machine, cputwin_machine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cputwin_run, cputwin_run_free)

#define MACHINE(...)                                       \
    cputwin_machine_load(TESTS_DIRECTORY "/unit/toy.yaml", \
                         (const char *[]){"core.width=4", ##__VA_ARGS__, NULL})
#define X(n) CPUTWIN_INT(n)
#define assert_refused(call, part) \
    (assert_false(call),           \
     assert_string_equal(strstr(cputwin_error(), part) ? part : cputwin_error(), part))

static double result(const cputwin_run *run, const char *name)
{
    double value;
    assert_true(cputwin_result(run, name, &value));
    return value;
}

/* Cycles for each round of a loop of one instruction and a jump, once it is warm. */
static long round_cycles(const cputwin_machine *machine, instruction_t body)
{
    g_autoptr(cputwin_run) run = cputwin_run_new(machine, (uint64_t)2 * WARM_UP);
    body.pc = CODE;
    instruction_t loop[] = {body, {.pc = CODE + 4, .branch = CPUTWIN_BRANCH_JUMP, .target = CODE}};
    for (int i = 0; i < WARM_UP + ROUNDS; i++)
        assert_true(cputwin_feed(run, loop, 2));
    assert_true(cputwin_finish(run));
    assert_int_equal(result(run, "instructions"), 2 * ROUNDS);
    assert_int_equal(result(run, "threads.0.cycles"), result(run, "cycles"));
    assert_true(cputwin_cycles(run) > result(run, "cycles") + WARM_UP);
    return (long)(result(run, "cycles") / ROUNDS + 0.5);
}

static instruction_t multiply(uint16_t destination, uint16_t source)
{
    return (instruction_t){.operation = cputwin_class("int_mul64"),
                           .sources = {0, 0, 0, source},
                           .destinations = {destination}};
}

TEST(fed_instructions_depend_through_their_registers)
{
    g_autoptr(cputwin_machine) machine =
        MACHINE("classes.int_mul64.latency=7", "classes.int_mul64.occupancy=1");
    uint16_t registers[] = {
        X(0), X(31), X(32), X(159), CPUTWIN_VECTOR(0), CPUTWIN_VECTOR(31), CPUTWIN_FLAGS};
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        uint16_t other = registers[(i + 2) % G_N_ELEMENTS(registers)];
        assert_int_equal(round_cycles(machine, multiply(registers[i], registers[i])), 7);
        assert_int_equal(round_cycles(machine, multiply(registers[i], other)), 1);
    }
}

TEST(a_fed_load_waits_only_for_its_address_sources)
{
    g_autoptr(cputwin_machine) machine = MACHINE("l1d.latency=5");
    instruction_t chase = {.operation = cputwin_class("load"),
                           .address_sources = {X(0)},
                           .destinations = {X(0)},
                           .loads = {{DATA, 8}}};
    instruction_t sum = {
        .sources = {X(0)}, .address_sources = {X(1)}, .destinations = {X(0)}, .loads = {{DATA, 8}}};
    assert_int_equal(round_cycles(machine, chase), 5);
    assert_int_equal(round_cycles(machine, sum), 1);
}

TEST(a_setting_changes_later_runs_or_is_refused_whole)
{
    g_autoptr(cputwin_machine) machine = MACHINE();
    assert_true(cputwin_machine_set(machine, "classes.int_mul64.latency", "9 cycles"));
    assert_refused(cputwin_machine_set(machine, "classes.int_mul64.latency", "slow"), "'slow'");
    assert_refused(cputwin_machine_set(machine, "core.robs", "9"), "did you mean 'core.rob'");
    assert_refused(cputwin_machine_get(machine, "core.robs"), "no key 'core.robs'");
    assert_string_equal(cputwin_machine_get(machine, "classes.int_mul64.latency"), "9");
    assert_int_equal(round_cycles(machine, multiply(X(0), X(0))), 9);
}

TEST(a_refused_instruction_is_named_and_the_run_goes_on)
{
    cputwin_machine *machine = MACHINE();
    g_autoptr(cputwin_run) run = cputwin_run_new(machine, 0);
    cputwin_machine_free(machine);
    const struct {
        instruction_t instruction;
        const char *cause;
    } faults[] = {
        {{.pc = 0}, "instruction 2 of the run: its pc is 0"},
        {{CODE, .operation = cputwin_class("fp_fmma")}, "no class -1"},
        {{CODE, .operation = cputwin_class("store")}, "needs an address"},
        {{CODE, .operation = cputwin_class("branch")}, "needs its kind"},
        {{CODE, .branch = 9}, "no kind of branch"},
        {{CODE, .sources = {5}}, "no register 0x5"},
        {{CODE, .address_sources = {X(160)}}, "no register"},
        {{CODE, .destinations = {CPUTWIN_VECTOR(32)}}, "no register"},
        {{CODE, .loads = {{DATA, 0}}}, "1 to 64 bytes"},
        {{CODE, .stores = {{0}, {DATA, (UINT64_C(1) << 32) + 8}}}, "1 to 64 bytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        instruction_t three[] = {{.pc = CODE}, faults[i].instruction, {.pc = CODE}};
        assert_refused(cputwin_feed(run, three, 3), faults[i].cause);
    }
    assert_true(cputwin_finish(run));
    assert_int_equal(result(run, "instructions"), G_N_ELEMENTS(faults));
}

TEST(a_later_headers_instructions_pass_unless_they_use_a_new_field)
{
    g_autoptr(cputwin_machine) machine = MACHINE();
    g_autoptr(cputwin_run) run = cputwin_run_new(machine, 0);
    struct {
        instruction_t known;
        uint64_t novelty;
    } later[] = {{{.pc = CODE}, 0}, {{.pc = CODE + 4}, 0}, {{.pc = CODE + 8}, 1}};
    assert_refused(cputwin_feed_sized(run, &later->known, 3, sizeof *later), "instruction 3 ");
    assert_refused(cputwin_feed_sized(run, &later->known, 1, 8), "8 bytes");
}

TEST(calls_out_of_order_fail_and_say_why)
{
    double value;
    assert_refused(cputwin_machine_load("cortex-a27", NULL), "did you mean 'cortex-a72'");
    assert_refused(cputwin_run_new(NULL, 0), "`machine` is NULL");
    g_autoptr(cputwin_machine) machine = MACHINE();
    g_autoptr(cputwin_run) run = cputwin_run_new(machine, 0),
                           unfinished = cputwin_run_new(machine, 0);
    assert_true(cputwin_feed(unfinished, &(instruction_t){.pc = CODE}, 1));
    assert_refused(cputwin_json(unfinished), "until cputwin_finish");
    assert_true(cputwin_finish(run) && cputwin_finish(run));
    assert_int_equal(result(run, "ipc"), 0);
    assert_refused(cputwin_feed(run, &(instruction_t){.pc = CODE}, 1), "finished");
    assert_refused(cputwin_result(run, "caches.l1.misses", &value), "did you mean 'l1");
    assert_refused(cputwin_result(run, "threads.1.cycles", &value), "no result");
    assert_refused(cputwin_result(run, "caches", &value), "not one number");
}

static void *time_a_chain(void *latency)
{
    g_autoptr(cputwin_machine) machine = MACHINE(latency);
    return (void *)round_cycles(machine, multiply(X(0), X(0)));
}

TEST(runs_on_two_threads_keep_apart)
{
    GThread *other = g_thread_new("other", time_a_chain, "classes.int_mul64.latency=11");
    assert_int_equal((long)time_a_chain("classes.int_mul64.latency=6"), 6);
    assert_int_equal((long)g_thread_join(other), 11);
}
