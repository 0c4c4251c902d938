/* row.h: one record, as named cells of text in a fixed order. */
#ifndef EXG_TABLE_ROW_H
#define EXG_TABLE_ROW_H

#include <stddef.h>

#include "base/buffer.h"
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

size_t exg_row_width(const struct exg_row *row);
exg_column exg_row_column(const struct exg_row *row, size_t position);
const char *exg_row_cell(const struct exg_row *row, size_t position);
struct exg_origin exg_row_origin(const struct exg_row *row);

#endif
