/* review_headlines.c: the figures that a reader looks for first, with bars for the rivals'. */
#include "report/html.h"
#include "report/review.h"

#include <math.h>

static const struct {
    const char *key, *label;
} headlines[] = {
    {"clock_ghz", "Clock"},         {"core.width", "Width"},
    {"core.rob", "Reorder window"}, {"branch.mispredict_cycles", "Mispredict"},
    {"l1d.size", "L1 data cache"},  {"l2.size", "L2 cache"},
    {"l2.latency", "L2 latency"},   {"dram.latency_ns", "Memory latency"},
};

static double percent(struct reading reading, double most)
{
    return reading.value > 0 ? 100 * (reading.value / most) : 0;
}

static void add_bars(GString *out, const struct review *review, const struct finding *finding)
{
    double most = reading_of_finding(finding).value;
    for (size_t i = 0; i < review->rival_count; i++)
        most = fmax(most, rival_reading(&review->rivals[i], finding->key).value);
    html_add(out, "<dd class='bar s0' style='--share:%.1f%%'></dd>",
             percent(reading_of_finding(finding), most));
    for (size_t i = 0; i < review->rival_count; i++) {
        struct reading reading = rival_reading(&review->rivals[i], finding->key);
        html_add(out,
                 "<dd class='bar s%u' style='--share:%.1f%%'>"
                 "<span>%s</span><span class='%s'>%s</span></dd>",
                 html_colour(i + 1), percent(reading, most), review->rivals[i].label,
                 reading_style(reading), reading_text(reading, finding->unit).text);
    }
}

void review_headlines(GString *out, const struct review *review)
{
    g_autoptr(GString) tiles = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++) {
        const struct finding *finding = finding_get(review->results, headlines[i].key);
        struct reading reading = reading_of_finding(finding);
        if (!finding)
            continue;
        html_add(tiles, "<div><dt>%s</dt><dd class='%s'>%s</dd>", headlines[i].label,
                 reading_style(reading), finding_verdict(finding).text);
        if (review->rival_count)
            add_bars(tiles, review, finding);
        html_add(tiles, "</div>\n");
    }
    if (tiles->len)
        g_string_append_printf(out, "<dl class='tiles'>\n%s</dl>\n", tiles->str);
}
