/* How shares of the cycles are named and printed. */
#include "suite.h"

#include "profile/costs.h"
#include "report/format.h"

TEST(a_loss_that_rounds_to_nothing_has_no_sign)
{
    assert_string_equal(format_percent(-0.0004).text, "0.0%");
    assert_string_equal(format_percent(-0.0).text, "0.0%");
    assert_string_equal(format_percent(-0.0006).text, "-0.1%");
}

TEST(useful_work_is_the_main_cause_only_at_twice_any_stall)
{
    struct costs costs = {0};
    assert_int_equal(costs_main_cause(&costs), CAUSE_RETIRING);
    costs.of[CAUSE_RETIRING] = 60;
    costs.of[CAUSE_L2] = 10;
    costs.of[CAUSE_DEPENDENCY] = 30;
    assert_int_equal(costs_main_cause(&costs), CAUSE_RETIRING);
    costs.of[CAUSE_DEPENDENCY]++;
    assert_int_equal(costs_main_cause(&costs), CAUSE_DEPENDENCY);
}
