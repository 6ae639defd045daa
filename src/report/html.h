/* html.h: the frame and the look that all pages share.
 *
 * A page is one file with no script, and its policy forbids it to load anything. It follows the
 * reader's light or dark theme. html_style.c lists the classes that it may use.
 */
#pragma once

#include <glib.h>

enum { HTML_COLOURS = 6 };

extern const char html_style[];

/* N for the class sN that colours a series. The first's colour is its own, and the rest repeat. */
static inline unsigned html_colour(size_t series)
{
    return series ? (unsigned)((series - 1) % (HTML_COLOURS - 1)) + 1 : 0;
}

GString *html_begin(const char *title);

/* Appends markup. Every argument is escaped, so it is safe as text or in a quoted attribute.
 * A precision cannot be given as an argument. */
void html_add(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends a user's text as format_printable gives it, escaped likewise. */
void html_add_text(GString *out, const char *text, size_t width);

/* The same for a function's name. One that is too long loses its template arguments first. */
void html_add_name(GString *out, const char *name, size_t width);

/* Frees `out` and returns the page, as valid UTF-8. The caller frees that. */
char *html_end(GString *out);

/* Enough room for `text` in an SVG, in the widest of the usual fonts at `size` pixels. */
double html_text_width(const char *text, double size);

/* How many characters fit in `width` pixels by that measure. */
size_t html_room(double size, double width);

/* `text`, cut to that many. The caller frees it. */
char *html_fit_text(const char *text, double size, double width);
