/* header.h: telling a header from a title or a row, and what it says of the rows below it. */
#ifndef EXG_TABLE_HEADER_H
#define EXG_TABLE_HEADER_H

#include "input/input.h"
#include "table/cells.h"
#include "table/row.h"

struct exg_column_list {
	exg_column *items;
	size_t count, capacity;
};

struct exg_header {
	struct exg_column_list columns; /* none until a header is read */
	struct exg_column_list numbers; /* what exg_table_expect_numbers was given */
	char delimiter;
	bool quoted;
	bool from_report; /* exg-report's CSV, in which a backslash is no escape */
};

bool exg_column_list_has(const struct exg_column_list *list, exg_column column);

/* A quick test: false when the cells are surely a row under this header. */
bool exg_header_may_be_replaced(const struct exg_header *header, const struct exg_cells *cells);
/* If the line is a header, makes it the present one; if not, gives EXG_READ_END. */
enum exg_read exg_header_read(struct exg_header *header, const struct exg_line *line,
                              struct exg_error *error);
void exg_header_free(struct exg_header *header);
/* Whether the names of the row's columns, written under that header, might be read as a row. */
bool exg_header_passes_for_row(const struct exg_column_list *above, const struct exg_row *row);

#endif
