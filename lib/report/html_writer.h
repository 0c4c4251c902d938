/* html_writer.h: the page while it is written, and what all its parts need. */
#ifndef EXG_REPORT_HTML_WRITER_H
#define EXG_REPORT_HTML_WRITER_H

#include "report/forms.h"

/* A line of the page's tables: a form that ran, or one row of a loop. The forms come first. */
struct exg_entry {
	const struct exg_form_summary *form; /* NULL for a loop */
	const struct exg_judged *row;
	char *id; /* what a link to it has after the #; it needs no escaping */
};

struct exg_page {
	const struct exg_report *report;
	struct exg_buffer html; /* not yet written */
	struct exg_buffer scratch;
	struct exg_form_table forms;
	struct {
		struct exg_entry *items;
		size_t count, capacity;
	} entries;
	size_t form_entries;
	size_t *entry_of_row; /* by the row's place in the report */
	struct exg_map pieces;
};

struct exg_page exg_page_open(const struct exg_report *report);
void exg_page_close(struct exg_page *page);
/* The row must not be a skipped one. */
const struct exg_entry *exg_entry_of(const struct exg_page *page, const struct exg_judged *row);

void exg_html_markup(struct exg_page *page, const char *format, ...) EXG_PRINTF(2, 3);
/* Escaped for an element or a quoted attribute, as valid UTF-8 on one line. */
void exg_html_text(struct exg_page *page, const char *text);
/* The markup, then the text. */
void exg_html_after(struct exg_page *page, const char *markup, const char *text);
/* A data-entries attribute: the numbers of the rows' entries, each once. */
void exg_html_entries_of(struct exg_page *page, const struct exg_judged *const *rows, size_t count);
/* The name of the verdict's class in the style sheet. */
const char *exg_html_verdict_class(enum exg_verdict verdict);
void exg_html_flush(struct exg_page *page);

/* Each item of a list is one line: an element with a summary, and a body that opens under it.
 * The first bodies of a list are plain HTML. A sweep's bodies repeat each other so much that the
 * rest are packed: cut into pieces that are stored once, which the script joins again. */
struct exg_html_item {
	size_t place; /* in its list */
	const struct exg_form_summary
		*form; /* whose opcode and mnemonic the pieces may leave blank, or NULL */
	size_t tag_end, body_start; /* offsets in the page's html */
};

/* Call these in turn: after the attributes of the item's tag, after its summary, after its body. */
void exg_html_end_tag(struct exg_page *page, struct exg_html_item *item);
void exg_html_begin_body(struct exg_page *page, struct exg_html_item *item);
void exg_html_end_item(struct exg_page *page, const struct exg_html_item *item,
                       const char *end_tags);
/* Marks where a piece of a body ends. */
void exg_html_cut(struct exg_page *page);
/* Marks a finer cut. A piece that has some is stored as <> and the numbers of its parts. */
void exg_html_subdivide(struct exg_page *page);
/* Writes the pieces, after the last item. */
void exg_html_pieces(struct exg_page *page);

#endif
