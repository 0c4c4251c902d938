/* grid.h: text in aligned columns, safe to show on a terminal. A zeroed grid is empty. */
#ifndef EXG_REPORT_GRID_H
#define EXG_REPORT_GRID_H

#include <stdio.h>

#include "view/view.h"

struct exg_grid {
	struct exg_buffer text;
	struct {
		struct exg_grid_cell *items;
		size_t count, capacity;
	} cells;
	struct {
		size_t *items;
		size_t count, capacity;
	} widths;
	size_t column;
	size_t wrap_at; /* the width of its remarks */
};

void exg_grid_add(struct exg_grid *grid, const char *text, bool align_right, enum exg_style style);
void exg_grid_end_row(struct exg_grid *grid);
/* A paragraph under the row that has just ended; nothing for "". */
void exg_grid_remark(struct exg_grid *grid, const char *text, enum exg_style style);
/* Of its longest row so far. */
size_t exg_grid_width(const struct exg_grid *grid);
void exg_grid_free(struct exg_grid *grid); /* leaves it empty */
/* Leaves the grid empty. */
void exg_grid_print(struct exg_grid *grid, FILE *out, const char *indent, bool colour);

/* Shows control characters as escapes, so that a name cannot drive the terminal. */
void exg_print_styled(FILE *out, const char *text, enum exg_style style, bool colour);
/* The lead, then the text, broken at spaces into lines of that width and indented as far as the
 * lead is long. A longer word stays whole. Nothing for "". */
void exg_print_wrapped(FILE *out, const char *lead, const char *text, size_t width,
                       enum exg_style style, bool colour);

#endif
