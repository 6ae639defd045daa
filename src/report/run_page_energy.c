/* run_page_energy.c: the estimate of the run's energy, by what it went to. */
#include "report/run_page_parts.h"
#include "report/verdict.h"

void page_energy(GString *out, const struct page *page)
{
    static const char *const labels[ENERGY_PART_COUNT] = {
#define X(id, key, label) label,
        ENERGY_PARTS(X)
#undef X
    };
    const struct energy *energy = &page->machine->energy;
    g_autofree char *power = verdict_power(page->results, page->machine);
    html_add(out, "<p>The run takes an estimated <b>%s</b>. %s</p>\n",
             format_joules(energy->joules).text, power);
    page_begin_table(out, "energy bars",
                     "<th>Spent on</th><th class='left'>share</th><th>estimate</th>");
    for (size_t part = 0; part < ENERGY_PART_COUNT; part++) {
        html_add(out, "<tr><th>%s</th>", labels[part]);
        page_add_share(out, ratio(energy->parts[part], energy->joules));
        page_add_cell(out, format_joules(energy->parts[part]));
        html_add(out, "</tr>\n");
    }
    page_end_table(out);
    html_add(out, "<p class='note'>Nothing here was measured: it is the run's counts times the "
                  "machine file's cost for each event, scaled by voltage and clock.</p>\n");
}
