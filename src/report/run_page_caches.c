/* run_page_caches.c: each cache's misses, their kinds, and how its prefetcher did. */
#include "report/run_page_parts.h"
#include "sim/breakdown.h"

#include <math.h>

static struct short_text percent_or_dash(double share)
{
    return isnan(share) ? format_text("–") : format_percent(share);
}

static void add_rates(GString *out, const struct core_counts *counts)
{
    page_begin_table(out, "rates",
                     "<th>Cache</th><th>accesses</th><th>misses</th><th>local rate</th>"
                     "<th>global rate</th><th>prefetches</th><th>accuracy</th><th>coverage</th>");
    for (enum structure cache = 0; cache < (int)CACHE_COUNT; cache++) {
        if (!counts->structures[cache].accesses)
            continue;
        struct cache_rates rates = breakdown_cache(counts, cache);
        html_add(out, "<tr><th>%s</th>", structure_labels[cache]);
        page_add_cell(out, format_count(counts->structures[cache].accesses));
        page_add_cell(out, format_count(counts->structures[cache].misses));
        html_add(out, "<td>%.2f%%</td><td>%.2f%%</td>", 100 * rates.local, 100 * rates.global);
        page_add_cell(out, format_count(counts->caches[cache].prefetches));
        page_add_cell(out, percent_or_dash(rates.accuracy));
        page_add_cell(out, percent_or_dash(rates.coverage));
        html_add(out, "</tr>\n");
    }
    page_end_table(out);
}

static void add_kinds_row(GString *out, const struct core_counts *counts, enum structure cache)
{
    const uint64_t *kinds = counts->caches[cache].kinds;
    html_add(out, "<tr><th>%s</th><td class='kinds'><div class='stack'>", structure_labels[cache]);
    for (size_t kind = 0; kind < MISS_KIND_COUNT; kind++)
        html_add(out, "<div class='s%zu' style='--share:%.2f%%'></div>", kind,
                 100 * ratio((double)kinds[kind], (double)counts->structures[cache].misses));
    html_add(out, "</div></td>");
    for (size_t kind = 0; kind < MISS_KIND_COUNT; kind++)
        page_add_cell(out, format_count(kinds[kind]));
    html_add(out, "</tr>\n");
}

static void add_kinds(GString *out, const struct core_counts *counts)
{
    g_autoptr(GString) headings = g_string_new("<th>Misses by kind</th><th></th>");
    for (size_t kind = 0; kind < MISS_KIND_COUNT; kind++)
        html_add(headings, "<th class='keyed s%zu'>%s</th>", kind, miss_kind_names[kind]);
    page_begin_table(out, "miss-kinds", headings->str);
    for (enum structure cache = 0; cache < (int)CACHE_COUNT; cache++)
        if (counts->structures[cache].accesses)
            add_kinds_row(out, counts, cache);
    page_end_table(out);
}

void page_caches(GString *out, const struct page *page)
{
    const struct machine_result *machine = page->machine;
    html_add(out,
             "<p>The average data access takes %.1f cycles by these rates, and %.1f with queues, "
             "TLB misses and late lines.</p>\n",
             breakdown_access_cycles(machine), breakdown_loaded_access_cycles(machine));
    add_rates(out, &machine->figures.counts);
    html_add(out,
             "<p class='note'>A local rate is of the cache's own accesses, and a global one "
             "the product of the local ones down to it. Accuracy is the share of prefetched "
             "lines that were used, and coverage the share of misses that they removed.</p>\n");
    if (page->results->has_miss_kinds)
        add_kinds(out, &machine->figures.counts);
    else
        html_add(out, "<p class='note'>Run with <code>--classify-misses</code> to tell compulsory, "
                      "capacity, conflict and coherence misses apart.</p>\n");
}
