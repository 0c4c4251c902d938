/* page.h: the HTML report while it is written. page.c puts it together, and page.js drives it. */
#ifndef EXG_REPORT_PAGE_H
#define EXG_REPORT_PAGE_H

#include "report/parts.h"
#include "view/html.h"

/* A line of the page's tables: a form that ran, or one row of a loop. The forms come first. */
struct exg_entry {
	const struct exg_form_summary *form; /* NULL for a loop */
	const struct exg_judged *row;
	const char *id; /* what a link to it has after the #; the same in the next sweep's page */
};

struct exg_page {
	struct exg_report *report;
	struct exg_buffer html; /* not yet written */
	struct exg_buffer scratch;
	struct exg_form_table forms;
	EXG_LIST(struct exg_entry) entries;
	size_t form_entries;
	size_t *entry_of_row; /* by the row's place in the report */
	struct exg_map ids, fragments;
};

/* The row must not be a skipped one. */
static inline const struct exg_entry *exg_entry_of(const struct exg_page *page,
                                                   const struct exg_judged *row)
{
	return &page->entries.items[page->entry_of_row[row - page->report->rows.items]];
}

/* The row's field, in the page's scratch. */
static inline const char *exg_page_field(struct exg_page *page, const struct exg_judged *row,
                                         size_t field)
{
	return exg_field_text(page->report, row, field, &page->scratch);
}

/* The name of the verdict's class in the style sheet. */
static inline const char *exg_verdict_class(enum exg_verdict verdict)
{
	static const char *const classes[EXG_VERDICT_COUNT] = {"unknown", "match", "high", "low"};

	return classes[verdict];
}

/* The parts. Each writes nothing if it would be empty, but for the findings. */
void exg_page_plot(struct exg_page *page, const struct exg_series *series);
void exg_page_findings(struct exg_page *page);
void exg_page_instructions(struct exg_page *page);
void exg_page_loops(struct exg_page *page);
void exg_page_ports(struct exg_page *page);

/* page_rows.c: one measurement, as a finding and an entry show it. */
void exg_page_row_headings(struct exg_page *page);
/* With only_what_differs, a right count of uops is not shown above wrong ports. */
void exg_page_row_cells(struct exg_page *page, const struct exg_judged *row,
                        bool only_what_differs);
/* The cell with the row's snippet, and the command that measures it again. */
void exg_page_snippet_cell(struct exg_page *page, const struct exg_judged *row);

/* page_packing.c. Each item of a list is one line: an element with a summary, and a body that opens
 * under it. The first bodies of a list are plain HTML. A sweep's bodies repeat each other so much
 * that the rest are packed: cut into fragments that are stored once, which the script joins again.
 */

/* In a body's markup, these mark where a fragment ends, and where a part of a fragment does. A
 * fragment that has parts is stored as <> and their numbers. */
#define EXG_CUT "\n"
#define EXG_SUBCUT "\r"

struct exg_page_item {
	size_t place; /* in its list */
	/* The form whose opcode and mnemonic the fragments may leave blank, or NULL. */
	const struct exg_form_summary *form;
	size_t tag_end, body_start; /* offsets in the page's html */
};

/* The first follows the attributes of the item's tag, and the second its body. */
void exg_page_end_tag(struct exg_page *page, struct exg_page_item *item);
void exg_page_end_item(struct exg_page *page, const struct exg_page_item *item,
                       const char *end_tags);
/* Adds the numbers of the rows' entries, each once, as one word. */
void exg_page_entries_of(struct exg_page *page, const struct exg_judged_rows *rows);
/* Writes the html so far; an item must begin with it empty. */
void exg_page_flush(struct exg_page *page);

#endif
