/* header.h: telling a header from a row, and what it says of the rows below it. */
#ifndef EXG_TABLE_HEADER_H
#define EXG_TABLE_HEADER_H

#include "input/input.h"
#include "table/cells.h"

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
void exg_header_free(struct exg_header *header);

#endif
