/* terminal.h: exg-report's aligned text. */
#ifndef EXG_REPORT_TERMINAL_H
#define EXG_REPORT_TERMINAL_H

#include "report/grid.h"
#include "report/phrases.h"

/* Each writes its own kind of row, and nothing if the report has none. */
void exg_terminal_instructions(const struct exg_report *report);
void exg_terminal_loops(const struct exg_report *report);
void exg_terminal_findings(const struct exg_report *report);

/* What they share, in terminal.c. */

/* The width of paragraphs. */
size_t exg_terminal_width(const struct exg_report *report);
void exg_terminal_paragraph(const struct exg_report *report, const char *lead, const char *text,
                            enum exg_style style);
const char *exg_terminal_heading(const struct exg_report *report, size_t field);
/* The text may lie in scratch, which is overwritten. */
const char *exg_terminal_cell(const struct exg_report *report, const struct exg_judged *row,
                              size_t field, struct exg_buffer *scratch);
enum exg_style exg_verdict_style(enum exg_verdict verdict);

struct exg_row_selection {
	const struct exg_judged **items;
	size_t count, capacity;
};

/* Whether a field needs a column. One that is empty does not; nor does one that all rows share,
 * which is added to the line above them instead, unless it says which row it is or how it fared. */
bool exg_needs_column(const struct exg_report *report, const struct exg_row_selection *rows,
                      size_t field, struct exg_buffer *line_above);
void exg_terminal_line_above(const struct exg_report *report, const struct exg_buffer *line_above);

#endif
