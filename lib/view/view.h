/* view.h: the one table that every answer is written from, as text, TSV, CSV, JSON or HTML.
 *
 *	struct exg_view view = {.sink = &sink, .name = "loops"};
 *
 *	exg_view_column(&view, (struct exg_view_column){.name = "where"});
 *	exg_view_column(&view, (struct exg_view_column){.name = "cycles", .is_number = true});
 *	exg_view_text(&view, "find, table.c:48", EXG_PLAIN);
 *	exg_view_number(&view, 212, 2);
 *	exg_view_end_row(&view);
 *	exg_view_remark(&view, "waits on DRAM", EXG_FAINT);
 *	exg_view_end(&view);
 *
 *	where             cycles        where,cycles
 *	find, table.c:48  212.00        "find, table.c:48",212.00
 *	    waits on DRAM
 *
 * Text and HTML are for people. The other formats are for programs: they stream, have every column,
 * and have no styles, remarks or legend. In every format, a cell's text stays text. */
#ifndef EXG_VIEW_VIEW_H
#define EXG_VIEW_VIEW_H

#include "base/base.h"

enum exg_format {
	EXG_FORMAT_TEXT,
	EXG_FORMAT_TSV,
	EXG_FORMAT_CSV,
	EXG_FORMAT_JSON,
	EXG_FORMAT_HTML
};
enum exg_style { EXG_PLAIN, EXG_BOLD, EXG_FAINT, EXG_GREEN, EXG_RED };

/* Where an answer goes, and how. */
struct exg_sink {
	FILE *stream; /* a failed write shows in ferror */
	enum exg_format format;
	size_t columns; /* of the terminal; 0 elsewhere, where text is 80 wide */
	bool colour;
};

/* Aligned text to the stream, as wide as its terminal. */
struct exg_sink exg_sink_to(FILE *stream, bool colour);
bool exg_is_for_people(const struct exg_sink *sink);

enum exg_shown {
	EXG_EVEN_IF_EMPTY,
	EXG_IF_FILLED, /* an empty column is left out */
	EXG_IF_VARIED, /* so is a constant one, whose value stands above the table */
};

struct exg_view_column {
	const char *name;
	bool is_number; /* aligned right; an empty cell is null in JSON */

	/* The rest is for people. */
	const char *heading; /* NULL for the name; a table whose headings are all "" has none */
	enum exg_shown shown;
	enum { EXG_IN_LINE, EXG_BENEATH, EXG_HIDDEN } place; /* beneath: as a remark */
	unsigned yields;   /* while text is too wide, the highest but 0 moves beneath */
	const char *label; /* what a cell follows when it is beneath; NULL for "heading: " */
	size_t longest;    /* a longer cell is cut in text, and given whole beneath; 0 for any */
};

/* The caller sets the members above `columns`, and leaves the rest zero. */
struct exg_view {
	const struct exg_sink *sink;
	const char *name;   /* of the list in JSON: {"llvm": "22.1.0", NAME: [rows]} */
	const char *title;  /* of the page in HTML */
	const char *legend; /* a paragraph under the table, or NULL */
	size_t indent;      /* of text; an indented table has faint headings */

	EXG_LIST(struct exg_view_column) columns; /* for people, they may change until the end */
	EXG_LIST(struct exg_view_cell) cells, remarks;
	struct exg_buffer text, line;
	size_t rows;
};

/* A column comes before its first cell. The column's strings must outlive the view. */
void exg_view_column(struct exg_view *view, struct exg_view_column column);

/* Each adds the row's next cell. */
void exg_view_text(struct exg_view *view, const char *text, enum exg_style style);
void exg_view_textf(struct exg_view *view, enum exg_style style, const char *format, ...)
	EXG_PRINTF(3, 4);
void exg_view_number(struct exg_view *view, double number, int decimals); /* empty for NAN */
/* The same, for a table that is never empty: in the first row they add the column too. */
void exg_view_put(struct exg_view *view, const char *column, const char *text);
void exg_view_put_number(struct exg_view *view, const char *column, double number, int decimals);
/* Cells that were not added are empty. */
void exg_view_end_row(struct exg_view *view);
/* A paragraph under the row that has just ended; nothing for "". */
void exg_view_remark(struct exg_view *view, const char *text, enum exg_style style);

/* Whether the text is wider than the sink, with the columns placed as they are now. */
bool exg_view_is_too_wide(struct exg_view *view);
/* Writes what is left to write, which for HTML is a whole page, and frees the view. Afterwards it
 * has no columns, and can be used again. */
void exg_view_end(struct exg_view *view);
void exg_view_free(struct exg_view *view); /* without writing */

/* Text outside a table. Control characters are shown as escapes, so that a name cannot drive the
 * terminal. */
void exg_print(const struct exg_sink *sink, const char *text, enum exg_style style);
/* The lead, then the text, broken at spaces into lines of at most 100 columns that are indented as
 * far as the lead is long. Nothing for "". */
void exg_print_paragraph(const struct exg_sink *sink, const char *lead, const char *text,
                         enum exg_style style);

/* Decimals for a person and for a program. */
enum { EXG_SHORT_DECIMALS = 2, EXG_LONG_DECIMALS = 4 };

/* Never with an exponent; zeros after the second decimal are left off; "" for NAN. The text lies
 * in scratch, which is overwritten. */
const char *exg_number_text(double number, int decimals, struct exg_buffer *scratch);

#endif
