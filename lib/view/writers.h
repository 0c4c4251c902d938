/* writers.h: what the files of this module share. */
#ifndef EXG_VIEW_WRITERS_H
#define EXG_VIEW_WRITERS_H

#include "view/view.h"

/* A cell, or a remark. */
struct exg_view_cell {
	size_t offset;  /* in the view's text */
	uint32_t row;   /* of a remark: the one that it follows */
	uint8_t style;  /* an enum exg_style */
	bool is_number; /* exg_view_number wrote it */
};

static inline const struct exg_view_cell *exg_cell_at(const struct exg_view *view, size_t row,
                                                      size_t column)
{
	return &view->cells.items[row * view->columns.count + column];
}

static inline const char *exg_cell_text(const struct exg_view *view,
                                        const struct exg_view_cell *cell)
{
	return view->text.data + cell->offset;
}

static inline const char *exg_heading_of(const struct exg_view_column *column)
{
	return column->heading ? column->heading : column->name;
}

/* Appends the character that many times. */
void exg_add_run(struct exg_buffer *out, char c, size_t count);
/* Hides the columns that are empty or constant, as each asks, and lists the constant ones. */
void exg_hide_idle_columns(struct exg_view *view, struct exg_buffer *constants);
/* Appends the row's cells whose columns are placed beneath it. */
void exg_add_cells_beneath(const struct exg_view *view, size_t row, struct exg_buffer *out);

void exg_write_aligned(struct exg_view *view);
void exg_write_html_page(struct exg_view *view);

#endif
