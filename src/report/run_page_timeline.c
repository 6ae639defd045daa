/* run_page_timeline.c: IPC as the run went on. Each step is the average over its own width. */
#include "report/chart.h"
#include "report/run_page_parts.h"

/* Threads' clocks differ a little, which only a long step hides. */
enum { MOST_STEPS = 1000, MOST_THREADED_STEPS = 50 };

/* What a cycle and an instruction count for on the x axis. One of them is 0. */
struct scale {
    double cycle, instruction;
};

static void add_corner(GArray *corners, struct scale scale, struct timeline_point at, double ipc)
{
    struct chart_point corner = {
        scale.cycle * (double)at.cycles + scale.instruction * (double)at.instructions, ipc};
    g_array_append_val(corners, corner);
}

/* A new array of struct chart_point, two for each step. */
static GArray *corners_of(const struct machine_result *machine, struct scale scale)
{
    const GArray *timeline = machine->timeline;
    GArray *corners = g_array_new(false, false, sizeof(struct chart_point));
    struct timeline_point from = {0};
    for (unsigned i = 0; i < timeline->len; i++) {
        struct timeline_point to = g_array_index(timeline, struct timeline_point, i);
        uint64_t end = g_array_index(timeline, struct timeline_point, timeline->len - 1).cycles;
        uint64_t least = i + 1 == timeline->len
                             ? 0
                             : end / (machine->threads->len > 1 ? MOST_THREADED_STEPS : MOST_STEPS);
        if (to.cycles <= from.cycles + least || to.cycles + least > end)
            continue;
        double ipc =
            (double)(to.instructions - from.instructions) / (double)(to.cycles - from.cycles);
        add_corner(corners, scale, from, ipc);
        add_corner(corners, scale, to, ipc);
        from = to;
    }
    return corners;
}

/* For the first `count` machines. */
static void add_figure(GString *out, const struct page *page, size_t count, struct scale scale,
                       const char *x_label, const char *caption)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree struct chart_series *series = g_new(struct chart_series, count);
    for (unsigned i = 0; i < count; i++) {
        const struct machine_result *machine = &page->results->machines[i];
        GArray *corners = corners_of(machine, scale);
        g_ptr_array_add(arrays, corners);
        g_ptr_array_add(names, format_printable(machine->name, PAGE_LABEL_WIDTH));
        series[i] = (struct chart_series){names->pdata[i], i,
                                          (const struct chart_point *)corners->data, corners->len};
    }
    html_add(out, "<figure>");
    chart_draw(out, &(struct chart){.title = "Instructions a cycle",
                                    .x_label = x_label,
                                    .y_label = page_has_threads(page) ? "IPC, all threads" : "IPC",
                                    .is_wide = true,
                                    .is_steps = true,
                                    .series = series,
                                    .series_count = count});
    html_add(out, "<figcaption><p>%s%s</p></figcaption></figure>\n", caption,
             page_has_threads(page) ? " Threads that run at once add up, so this can pass the IPC "
                                      "of any one."
                                    : "");
}

/* Of `units` that go up by thousands from 1, the largest that `amount` fills, and its size. */
static size_t choose_unit(double amount, size_t units, double *size)
{
    size_t unit = 0;
    for (*size = 1; unit + 1 < units && amount >= 1000 * *size; unit++)
        *size *= 1000;
    return unit;
}

void page_timeline(GString *out, const struct page *page)
{
    static const char *const labels[] = {"simulated time (ns)", "simulated time (us)",
                                         "simulated time (ms)", "simulated time (s)"};
    double cycle_ns = 1 / page->machine->clock_ghz, size;
    size_t unit =
        choose_unit((double)page->machine->elapsed_cycles * cycle_ns, G_N_ELEMENTS(labels), &size);
    add_figure(out, page, 1, (struct scale){.cycle = cycle_ns / size}, labels[unit],
               "The kernel's estimated cycles count, and time asleep does not.");
}

void page_timelines(GString *out, const struct page *page)
{
    static const char *const labels[] = {"instructions", "thousands of instructions",
                                         "millions of instructions", "billions of instructions"};
    double size;
    size_t unit = choose_unit((double)page->results->instructions, G_N_ELEMENTS(labels), &size);
    add_figure(out, page, page->results->machine_count, (struct scale){.instruction = 1 / size},
               labels[unit], "IPC against the instructions so far, so that the phases line up.");
}
