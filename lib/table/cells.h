/* cells.h: one record's text, split at tabs or as CSV. A zeroed struct is ready for use. */
#ifndef EXG_TABLE_CELLS_H
#define EXG_TABLE_CELLS_H

#include "base/buffer.h"
#include "table/columns.h"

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

#endif
