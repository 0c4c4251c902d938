/* row.h: one record, as named cells of text in a fixed order.
 *
 *	exg_row_set(row, EXG_COL_OPCODE, "IMUL64rr");
 *	exg_row_setf(row, EXG_COL_VALUE, "%.2f", 3.0);
 *	exg_row_get(row, EXG_COL_NOTE);                 "", since the row has no such column
 */
#ifndef EXG_TABLE_ROW_H
#define EXG_TABLE_ROW_H

#include "table/columns.h"

struct exg_row;

struct exg_row *exg_row_new(void);
struct exg_row *exg_row_copy(const struct exg_row *row);
void exg_row_free(struct exg_row *row); /* accepts NULL */

/* Leaves the row without columns. */
void exg_row_reset(struct exg_row *row, struct exg_origin at);
/* The fast way to fill a row: it must lack the column, and text must lie outside it. */
void exg_row_append(struct exg_row *row, exg_column column, const char *text, size_t length);

/* Appends all the cells, each followed by the terminator. */
void exg_row_join(const struct exg_row *row, char terminator, struct exg_buffer *out);
/* Fills a row that was reset from what exg_row_join gave with NULs. */
void exg_row_split(struct exg_row *row, const exg_column *columns, size_t count, const char *cells,
                   size_t length);
/* False only if no cell holds any of the characters. */
bool exg_row_may_hold(const struct exg_row *row, const char *characters);

bool exg_row_has(const struct exg_row *row, exg_column column);
/* "" for a column that the row lacks. Valid until the row is next changed. */
const char *exg_row_get(const struct exg_row *row, exg_column column);
/* False for an empty cell, and for anything but one finite number. */
bool exg_row_number(const struct exg_row *row, exg_column column, double *value);

/* A column that the row lacks is appended. text may be one of the row's own cells. */
void exg_row_set(struct exg_row *row, exg_column column, const char *text);
void exg_row_setf(struct exg_row *row, exg_column column, const char *format, ...) EXG_PRINTF(3, 4);
/* Adds to the note column, after "; ", unless it already says that. */
void exg_row_add_note(struct exg_row *row, const char *note);

/* One of the column's fixed words, such as ok for OK; NULL if the text is none of them. */
const char *exg_usual_spelling(exg_column column, const char *text);

size_t exg_row_width(const struct exg_row *row);
exg_column exg_row_column(const struct exg_row *row, size_t position);
const char *exg_row_cell(const struct exg_row *row, size_t position);
struct exg_origin exg_row_origin(const struct exg_row *row);

/* identity.c: what a row is a measurement of. Rows of one CPU and one identity are repeats. */

/* A digest of what the row runs: its bytes, and the registers and memory that they start from.
 * A report has it in the column `code`, as 0x and hex digits. 0 if the row does not say. */
uint64_t exg_row_code(const struct exg_row *row);

/* exg_row_code for a hand-written or captured row, whose name may stand for any code. 0 for a
 * generated one: its opcode and config say what it measures, whichever release chose the bytes. */
uint64_t exg_row_identifying_code(const struct exg_row *row);

/* Appends the row's opcode, name, mode, config and identifying code, as a key for a map. */
void exg_row_identity(const struct exg_row *row, struct exg_buffer *key);

/* pairs.c: cells that list key=value words, such as ports and regs. */

/* Both parts point into the cell. value is empty when the word has no equals sign. */
struct exg_pair_text {
	const char *key, *value;
	size_t key_length, value_length;
};

/* Takes the next word from *rest; false at the end. */
bool exg_pairs_next(const char **rest, struct exg_pair_text *pair);
/* The first word with that key. */
bool exg_pairs_find(const char *cell, const char *key, size_t key_length,
                    struct exg_pair_text *pair);
/* False unless the value is one finite number. */
bool exg_pair_number(const struct exg_pair_text *pair, double *number);

/* Free text as a key or value: spaces, controls, '=', ',' and '%' become %XX, and back. */
void exg_pairs_escape(struct exg_buffer *out, const char *text);
void exg_pairs_unescape(struct exg_buffer *out, const char *text, size_t length);

/* store.c: rows kept until the input ends, in little more room than their text.
 * A zeroed store is empty. */

struct exg_stored_row;

struct exg_store {
	struct exg_stored_row *items;
	size_t count, capacity;
	struct exg_buffer text;
	struct exg_map headers;
};

void exg_store_add(struct exg_store *store, const struct exg_row *row);
/* Makes *row a copy of the row that was added as that number, counting from 0. */
void exg_store_get(const struct exg_store *store, size_t number, struct exg_row *row);
void exg_store_free(struct exg_store *store);

#endif
