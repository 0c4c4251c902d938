/* private.h: the parts of the reader. */
#ifndef EXG_TABLE_PRIVATE_H
#define EXG_TABLE_PRIVATE_H

#include "table/table.h"

/* cells.c: one record's text, split at tabs or as CSV. A zeroed struct is ready for use. */

/* Without padding, and followed by a NUL. The text may be changed, but not made longer. */
struct exg_cell {
	char *text;
	size_t length;
};

struct exg_cells {
	struct exg_cell *items;
	size_t count, capacity; /* count stops one past EXG_MAX_COLUMNS */
	struct exg_buffer text;
};

enum exg_split { EXG_SPLIT_WHOLE, EXG_SPLIT_OPEN_QUOTE, EXG_SPLIT_STRAY_QUOTE };

/* A tab if the line has one, else whichever of comma and semicolon it has more of outside quotes.
 */
char exg_separator_of(const char *line);
/* With a tab as the separator, quotes are ordinary text. */
enum exg_split exg_cells_split(struct exg_cells *cells, const char *record, size_t length,
                               char separator);
/* Takes off the quotes that a spreadsheet puts around cells even in tab-separated text. */
void exg_cells_unquote(struct exg_cells *cells);
size_t exg_cells_filled(const struct exg_cells *cells);
/* With a decimal point or a decimal comma. */
bool exg_cell_is_number(const struct exg_cell *cell);
void exg_cells_free(struct exg_cells *cells);

/* header.c: telling a header from a row, and what it says of the rows below it. */

struct exg_header {
	struct exg_column_list columns; /* none until a header is read */
	struct exg_column_list numbers; /* what exg_table_expect_numbers was given */
	char separator;
	bool quoted;
};

/* Whether there is a cell for each column, and nothing in those beyond. */
bool exg_header_fits(const struct exg_header *header, const struct exg_cells *cells);
/* Whether cells that fit the header are names of columns rather than a row. */
bool exg_header_is_replaced(const struct exg_header *header, const struct exg_cells *cells);
/* If the line names opcode, value, hex or asm, makes it the header; if not, gives EXG_READ_END. */
enum exg_read exg_header_read(struct exg_header *header, const struct exg_line *line,
                              struct exg_error *error);

/* title.c: lines that fit no header so far. They are a title if a header follows and none of them
 * could be a row, and a mistake if not. A zeroed struct holds none. */

#define EXG_MAX_TITLE_LINES 32u

struct exg_title {
	struct exg_line lines[EXG_MAX_TITLE_LINES];
	size_t count;
	struct exg_error mistake; /* what to say of the first line if no header follows */
};

/* False if there is no room. */
bool exg_title_add(struct exg_title *title, const struct exg_line *line);
/* Forgets the lines above this header, and fails if one of them is a row. */
bool exg_title_drop(struct exg_title *title, const struct exg_header *header,
                    struct exg_error *error);
void exg_title_free(struct exg_title *title);

/* Whether cells that fit the header are a title or a total that someone added among the rows. */
bool exg_is_caption(const struct exg_header *header, const struct exg_cells *cells);

/* Says why an input of that kind, which begins with the line, is not a table. */
void exg_explain_missing_header(const struct exg_header *header, enum exg_input_kind kind,
                                const struct exg_line *line, struct exg_error *error);

/* restore.c: from the cells of a file to a row, undoing escapes and what spreadsheets do. */

/* Appends one cell for each of the header's columns to an empty row, and spoils the cells.
 * Fails on a cell whose first form cannot be known. */
bool exg_restore_row(struct exg_row *row, const struct exg_header *header, struct exg_cells *cells,
                     struct exg_error *error);

/* upgrade.c: all that is done for the tables of older releases. */

/* Whether a line that fits the header is marked as a new header. */
bool exg_is_marked_header(const struct exg_header *header, const struct exg_cells *cells);
void exg_upgrade_row(struct exg_row *row);

#endif
