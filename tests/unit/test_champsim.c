/* What the registers of a ChampSim record mean. */
#include "harness.h"

#include "champsim/record.h"

enum { OTHER = 40 };

/* The format's own table, of which the first row that matches applies. */
static enum branch_kind kind_by_table(bool sp, bool ip, bool flags, bool other, bool writes_sp)
{
    if (!sp && !flags && !other)
        return BRANCH_JUMP;
    if (other && !sp && !ip && !flags)
        return BRANCH_INDIRECT_JUMP;
    if (sp && ip && writes_sp && !flags)
        return other ? BRANCH_INDIRECT_CALL : BRANCH_CALL;
    return sp && writes_sp && !ip ? BRANCH_RETURN : BRANCH_CONDITIONAL;
}

TEST(champsim_branches_have_the_kinds_of_the_format)
{
    for (unsigned bits = 0; bits < 32; bits++) {
        struct record_registers registers = {{bits & 16 ? RECORD_SP : 0, RECORD_IP},
                                             {bits & 1 ? RECORD_SP : 0, bits & 2 ? RECORD_IP : 0,
                                              bits & 4 ? RECORD_FLAGS : 0, bits & 8 ? OTHER : 0}};
        assert_int_equal(record_branch_kind(&registers),
                         kind_by_table(bits & 1, bits & 2, bits & 4, bits & 8, bits & 16));
        registers.destinations[1] = OTHER;
        assert_int_equal(record_branch_kind(&registers), BRANCH_NONE);
    }
}

TEST(champsim_branches_keep_their_kinds_whatever_they_read)
{
    static const uint8_t sources[][RECORD_SOURCES] = {
        {0}, {RECORD_SP}, {RECORD_FLAGS}, {OTHER}, {RECORD_SP, OTHER}, {41, 42, 43, 44}};
    for (enum branch_kind kind = BRANCH_CONDITIONAL; kind <= BRANCH_RETURN; kind++) {
        for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
            struct record_registers registers = record_branch_registers(kind, sources[i]);
            assert_int_equal(record_branch_kind(&registers), kind);
        }
    }
}

TEST(champsim_registers_of_any_number_make_a_sound_outline)
{
    struct register_names names = {0};
    for (unsigned i = 0; i < 9 * 256; i++) {
        uint8_t number = (uint8_t)i;
        struct outline outline = {.load_count = i / 256 % 3, .store_count = (uint8_t)(i / 768)};
        record_outline((struct record_registers){{number}, {0, number}}, &names, &outline);
        assert_true(outline_check(&outline, NULL));
    }
    assert_int_equal(names.count, 253); /* all but none, the flags and the instruction pointer */
}
