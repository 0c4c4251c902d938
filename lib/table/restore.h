/* restore.h: from the cells of a file to a row, undoing escapes and what spreadsheets do. */
#ifndef EXG_TABLE_RESTORE_H
#define EXG_TABLE_RESTORE_H

#include "table/header.h"
#include "table/row.h"

/* Appends one cell for each of the header's columns to an empty row, and spoils the cells.
 * Fails on a cell whose first form cannot be known. */
bool exg_restore_row(struct exg_row *row, const struct exg_header *header, struct exg_cells *cells,
                     struct exg_error *error);
/* One of the column's fixed words, such as ok for OK; NULL if the text is none of them. */
const char *exg_usual_spelling(exg_column column, const char *text);

#endif
