/* run_page_topdown.c: where the dispatch slots went, as a tree of bars. */
#include "report/run_page_parts.h"
#include "sim/breakdown.h"

/* For the tree's roots, in their order. */
static const char *const styles[TOPDOWN_COUNT] = {"s2", "s1", "s3", "s0"};

static void add_stack(GString *out, const GArray *tree)
{
    g_autoptr(GString) legend = g_string_new("");
    html_add(out, "<div class='stack'>");
    for (unsigned i = 0, roots = 0; i < tree->len; i++) {
        const struct tree_row *row = &g_array_index(tree, struct tree_row, i);
        if (row->depth)
            continue;
        const char *style = styles[roots++];
        html_add(out, "<div class='%s' style='--share:%.2f%%'></div>", style, 100 * row->share);
        html_add(legend, "<span class='%s'>%s %s</span>", style, row->label,
                 format_percent(row->share).text);
    }
    g_string_append_printf(out, "</div>\n<div class='legend'>%s</div>\n", legend->str);
}

static void add_tree(GString *out, const GArray *tree)
{
    page_begin_table(out, "tree bars",
                     "<th>Where the dispatch slots went</th><th class='left'>of all</th>");
    const char *style = styles[0];
    for (unsigned i = 0, roots = 0; i < tree->len; i++) {
        const struct tree_row *row = &g_array_index(tree, struct tree_row, i);
        style = row->depth ? style : styles[roots++];
        if (row->depth && row->share < PAGE_LEAST_SHARE)
            continue;
        html_add(out, "<tr class='%s'><th class='depth%u'>", style, row->depth);
        html_add_text(out, row->label, PAGE_NAME_WIDTH);
        html_add(out, "</th>");
        page_add_share(out, row->share);
        html_add(out, "</tr>\n");
    }
    page_end_table(out);
}

static void add_full(GString *out, const struct machine_result *machine)
{
    g_autoptr(GArray) limits = breakdown_full(machine);
    g_autoptr(GString) rows = g_string_new("");
    for (unsigned i = 0; i < limits->len; i++) {
        const struct tree_row *row = &g_array_index(limits, struct tree_row, i);
        if (row->share < PAGE_LEAST_SHARE)
            continue;
        html_add(rows, "<tr><th>%s</th>", row->label);
        page_add_share(rows, row->share);
        html_add(rows, "</tr>\n");
    }
    if (!rows->len)
        return;
    page_begin_table(
        out, "structures bars",
        "<th>The back end's stalls again, by what was full</th><th class='left'>of all</th>");
    g_string_append(out, rows->str);
    page_end_table(out);
}

void page_topdown(GString *out, const struct page *page)
{
    g_autoptr(GArray) tree = breakdown_tree(page->machine);
    add_stack(out, tree);
    html_add(out, "<div class='figures roomy'>\n");
    add_tree(out, tree);
    add_full(out, page->machine);
    html_add(out,
             "</div>\n<p class='note'>A slot is a chance to dispatch one micro-op in one cycle of "
             "user mode. Rows under %s are left out.</p>\n",
             format_percent(PAGE_LEAST_SHARE).text);
}
