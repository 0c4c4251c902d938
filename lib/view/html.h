/* html.h: pages that are one file, need no network, and in which users' text stays text.
 *
 *	exg_html_begin(&page, "Loops of a.out", ".bar { background: var(--high) }");
 *	exg_html_add(&page, "<p title='%s'>%s takes %.1f cycles", source, "sum<int>", 3.0);
 *	exg_html_table(&page, &view);
 *	exg_html_end(&page, stdout, NULL);
 */
#ifndef EXG_VIEW_HTML_H
#define EXG_VIEW_HTML_H

#include "view/view.h"

/* The head, and the title as a heading. The style, which may be NULL, follows the common one. That
 * sets the font and tables, has a class for each exg_style (bold, faint, green, red), and defines
 * these colours for light and dark screens: --ink, --paper, --line, --faint, --shade, --mark,
 * --match (green), --high (blue) and --low (red). */
void exg_html_begin(struct exg_buffer *page, const char *title, const char *style);
/* Like printf, but the text of each %s is escaped, for an element or a quoted attribute, as valid
 * UTF-8 on one line. Only the format is markup. It knows %s, %d, %u, %zu, %f, %g and %%, and takes
 * no width or precision from an argument. */
void exg_html_add(struct exg_buffer *page, const char *format, ...) EXG_PRINTF(2, 3);
/* Adds the view, whose sink's format must be HTML, with its legend; and frees it. */
void exg_html_table(struct exg_buffer *page, struct exg_view *view);
/* Adds the script unless it is NULL, writes the page, and frees it. */
void exg_html_end(struct exg_buffer *page, FILE *stream, const char *script);

#endif
