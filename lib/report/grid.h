/* grid.h: text in aligned columns, safe to show on a terminal. A zeroed grid is empty. */
#ifndef EXG_REPORT_GRID_H
#define EXG_REPORT_GRID_H

#include <stdio.h>

#include "base/buffer.h"

enum exg_style { EXG_PLAIN, EXG_BOLD, EXG_FAINT, EXG_GREEN, EXG_RED };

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
};

void exg_grid_add(struct exg_grid *grid, const char *text, bool align_right, enum exg_style style);
void exg_grid_end_row(struct exg_grid *grid);
/* Leaves the grid empty. */
void exg_grid_print(struct exg_grid *grid, FILE *out, const char *indent, bool colour);

/* Shows control characters as escapes, so that a name cannot drive the terminal. */
void exg_print_styled(FILE *out, const char *text, enum exg_style style, bool colour);

#endif
