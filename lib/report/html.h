/* html.h: the parts of the page, which html.c puts together. */
#ifndef EXG_REPORT_HTML_H
#define EXG_REPORT_HTML_H

#include "report/html_writer.h"
#include "report/series.h"

/* page.S */
extern const char exg_html_style[], exg_html_script[];

/* html_overview.c */
void exg_html_overview(struct exg_page *page);
/* html_plot.c: nothing for a series without a pair of values. */
void exg_html_plot(struct exg_page *page, const struct exg_series *series);

/* html_findings.c */
void exg_html_findings(struct exg_page *page);

/* html_entries.c: each writes nothing for an empty table. */
void exg_html_instructions(struct exg_page *page);
void exg_html_loops(struct exg_page *page);

/* html_rows.c: the cells that a row has in a finding and in an entry. */
void exg_html_row_headings(struct exg_page *page);
/* With only_what_differs, a right count of uops is not shown above wrong ports. */
void exg_html_row_cells(struct exg_page *page, const struct exg_judged *row,
                        bool only_what_differs);

#endif
