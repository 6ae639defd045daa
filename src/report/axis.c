#include "report/axis.h"

#include <math.h>

enum { WANTED_STEPS = 6, MOST_LOG_STEPS = 8 };

static const double vast = 1e300;

struct axis axis_new(enum axis_scale scale)
{
    return (struct axis){.scale = scale, .low = INFINITY, .high = -INFINITY};
}

bool axis_can_show(const struct axis *axis, double value)
{
    return fabs(value) < vast && (axis->scale == AXIS_LINEAR || value > 1 / vast);
}

void axis_include(struct axis *axis, double value)
{
    if (!axis_can_show(axis, value))
        return;
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
    axis->has_fractions |= value != floor(value);
}

static void widen_if_flat(struct axis *axis)
{
    if (axis->low > axis->high)
        axis->low = axis->high = 1;
    if (axis->scale != AXIS_LINEAR && axis->high < 2 * axis->low) {
        axis->low /= 1.5;
        axis->high *= 1.5;
    } else if (axis->high - axis->low <= fmax(fabs(axis->high) * 1e-4, 1 / vast)) {
        double margin = fmax(fabs(axis->high) / 10, 1);
        axis->low -= axis->low == 0 ? 0 : margin;
        axis->high += margin;
    }
}

/* The nth of ..., 0.5, 1, 2, 5, 10, ..., where 1 is the 0th. */
static double round_number(int n)
{
    static const double digits[] = {1, 2, 5};
    int digit = (n % 3 + 3) % 3, exponent = (n - digit) / 3;
    return digits[digit] * pow(10, exponent);
}

/* The first of those that is at least `value`. */
static int round_index(double value)
{
    int n = 3 * (int)floor(log10(value));
    while (round_number(n) < value * (1 - 1e-9))
        n++;
    return n;
}

static void add_tick(struct axis *axis, double value)
{
    double slack = fabs(value) * 1e-9;
    if (axis->tick_count < AXIS_MAX_TICKS && value >= axis->low - slack &&
        value <= axis->high + slack)
        axis->ticks[axis->tick_count++] = value;
}

static void tick_linear(struct axis *axis, bool is_rounded)
{
    double step = round_number(round_index((axis->high - axis->low) / (WANTED_STEPS + 1)));
    if (!axis->has_fractions)
        step = fmax(step, 1);
    double first = floor(axis->low / step);
    if (is_rounded) {
        axis->low = fmax(first * step, axis->low - step / 4); /* noise below 0 costs no step */
        axis->high = ceil(axis->high / step) * step;
    }
    for (int i = 0; i < AXIS_MAX_TICKS; i++)
        add_tick(axis, (first + i) * step);
}

static void tick_binary(struct axis *axis)
{
    int first = (int)floor(log2(axis->low)), last = (int)ceil(log2(axis->high));
    int stride = (last - first - 1) / (MOST_LOG_STEPS + 1) + 1;
    for (int n = first; n <= last; n++)
        if (n % stride == 0)
            add_tick(axis, ldexp(1, n));
}

static void tick_decimal(struct axis *axis, bool is_rounded)
{
    int first = round_index(axis->low) - 1, last = round_index(axis->high);
    if (is_rounded) {
        axis->low = round_number(first);
        axis->high = round_number(last);
    }
    int stride = last - first <= MOST_LOG_STEPS + 2 ? 1 : 3 * ((last - first) / 24 + 1);
    for (int n = first; n <= last; n++)
        if (n % stride == 0)
            add_tick(axis, round_number(n));
}

void axis_finish(struct axis *axis, bool is_rounded)
{
    widen_if_flat(axis);
    if (axis->scale == AXIS_LINEAR)
        tick_linear(axis, is_rounded);
    else if (axis->scale == AXIS_BINARY)
        tick_binary(axis);
    else
        tick_decimal(axis, is_rounded);
}

void axis_finish_close(struct axis *axis)
{
    double margin = fmax((axis->high - axis->low) / 16, fabs(axis->high) / 200);
    axis->low = axis->low < 0 ? axis->low - margin : fmax(0, axis->low - margin);
    axis->high += margin;
    axis->has_fractions = true;
    axis_finish(axis, false);
}

double axis_pixel(const struct axis *axis, double value)
{
    double share = axis->scale == AXIS_LINEAR
                       ? (value - axis->low) / (axis->high - axis->low)
                       : (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low));
    return axis->low_pixel + share * (axis->high_pixel - axis->low_pixel);
}

struct short_text axis_label(const struct axis *axis, double value)
{
    static const char *const multiples[] = {"", "K", "M", "G", "T"};
    if (axis->scale != AXIS_BINARY || value >= 0x1p50)
        return format_text(fabs(value) < 1e7 ? "%.7g" : "%.4g", value);
    size_t multiple = value < 1024 ? 0 : (size_t)log2(value) / 10;
    return format_text("%.4g%s", ldexp(value, -10 * (int)multiple), multiples[multiple]);
}
