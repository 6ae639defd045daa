/* Why a cache missed. The L1D here has 16 lines, in 8 sets of 2. */
#include "harness.h"

#include "memory/memory.h"

enum { BASE = 1 << 20, LINE = 64 };

static struct chip *classifying_chip(const struct machine *machine)
{
    struct chip *chip = chip_new(machine);
    chip->classifies_misses = true;
    return chip;
}

static void touch(struct memory *memory, uint64_t line, bool is_store, uint64_t *cycle)
{
    struct memory_access access = {.address = BASE + line * LINE, .bytes = 8, .is_store = is_store};
    *cycle = memory_data(memory, access, *cycle).cycle + 1000;
}

static void check_rounds(uint64_t lines, uint64_t stride, enum miss_kind kind, uint64_t repeats)
{
    g_autoptr(machine_t) machine = TOY("l1d.size=1K", "l1d.ways=2", "memory.ideal=false");
    struct chip *chip = classifying_chip(machine);
    struct memory *memory = chip_memory(chip, 0);
    uint64_t cycle = 0;
    for (uint64_t i = 0; i < 10 * lines; i++)
        touch(memory, i % lines * stride, false, &cycle);
    assert_int_equal(memory->l1d.miss_kinds[MISS_COMPULSORY], lines);
    assert_int_equal(memory->l1d.miss_kinds[kind], repeats);
    assert_int_equal(memory->l1d.misses, lines + repeats);
    chip_free(chip);
}

TEST(misses_are_conflicts_while_the_lines_would_fit_and_capacity_after)
{
    check_rounds(16, 1, MISS_CAPACITY, 0);
    check_rounds(3, 8, MISS_CONFLICT, 27);
    check_rounds(16, 2, MISS_CONFLICT, 144);
    check_rounds(17, 2, MISS_CAPACITY, 153);
}

TEST(a_line_that_another_core_took_is_a_coherence_miss)
{
    g_autoptr(machine_t) machine = TOY("chip.cores=2", "memory.ideal=false");
    struct chip *chip = classifying_chip(machine);
    struct memory *reader = chip_memory(chip, 0), *writer = chip_memory(chip, 1);
    uint64_t cycle = 0;
    for (size_t round = 0; round < 5; round++) {
        touch(reader, 0, false, &cycle);
        touch(writer, 0, true, &cycle);
    }
    assert_int_equal(reader->l1d.miss_kinds[MISS_COMPULSORY], 1);
    assert_int_equal(reader->l1d.miss_kinds[MISS_COHERENCE], 4);
    assert_int_equal(writer->l1d.miss_kinds[MISS_COHERENCE], 0);
    chip_free(chip);
}
