#include "report/run_page.h"

#include "report/html.h"

char *run_page(const struct results *results)
{
    return html_end(html_begin(results->command[0]));
}
