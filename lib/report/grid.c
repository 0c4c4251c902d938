#include "report/grid.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

/* A longer cell pushes the rest of its own row along, rather than widen every row. */
enum { WIDEST_COLUMN = 40, GAP = 2 };

struct exg_grid_cell {
	size_t offset, width;
	enum exg_style style;
	bool align_right, ends_row, is_remark;
};

/* Returns the number of characters added. U+0080 to U+009F are controls too. */
static size_t add_printable(struct exg_buffer *out, const char *text)
{
	size_t width = 0;

	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		const bool high_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;

		if (*c < ' ' || *c == 0x7f || high_control) {
			c += high_control;
			exg_buffer_printf(out, "\\x%02x", *c);
			width += sizeof "\\x00" - 1;
		} else {
			exg_buffer_putc(out, (char)*c);
			width += (*c & 0xc0) != 0x80;
		}
	}
	return width;
}

static void print_safe(FILE *out, const char *text, enum exg_style style, bool colour)
{
	static const char *const codes[] = {
		[EXG_BOLD] = "1", [EXG_FAINT] = "2", [EXG_GREEN] = "32", [EXG_RED] = "31"};

	if (colour && style != EXG_PLAIN)
		fprintf(out, "\033[%sm%s\033[0m", codes[style], text);
	else
		fputs(text, out);
}

void exg_print_styled(FILE *out, const char *text, enum exg_style style, bool colour)
{
	struct exg_buffer safe = {0};

	add_printable(&safe, text);
	print_safe(out, exg_buffer_text(&safe), style, colour);
	exg_buffer_free(&safe);
}

void exg_print_wrapped(FILE *out, const char *lead, const char *text, size_t width,
                       enum exg_style style, bool colour)
{
	const size_t indent = strlen(lead), room = width > indent ? width - indent : 1;
	struct exg_buffer safe = {0};

	add_printable(&safe, text);
	for (char *line = safe.data; line && *line; lead = "") {
		char *end = line + strnlen(line, room + 1), *next;

		if (end > line + room && !(end = memrchr(line, ' ', room + 1)))
			end = strchrnul(line, ' ');
		next = end + strspn(end, " ");
		*end = '\0';
		fprintf(out, "%-*s", (int)indent, lead);
		print_safe(out, line, style, colour);
		putc('\n', out);
		line = next;
	}
	exg_buffer_free(&safe);
}

void exg_grid_add(struct exg_grid *grid, const char *text, bool align_right, enum exg_style style)
{
	const size_t offset = grid->text.length, width = add_printable(&grid->text, text);

	exg_buffer_putc(&grid->text, '\0');
	*EXG_PUSH(&grid->cells) = (struct exg_grid_cell){
		.offset = offset, .width = width, .style = style, .align_right = align_right};
	if (grid->column == grid->widths.count)
		*EXG_PUSH(&grid->widths) = 0;
	if (width > grid->widths.items[grid->column])
		grid->widths.items[grid->column] = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
	grid->column++;
}

void exg_grid_end_row(struct exg_grid *grid)
{
	grid->cells.items[grid->cells.count - 1].ends_row = true;
	grid->column = 0;
}

void exg_grid_remark(struct exg_grid *grid, const char *text, enum exg_style style)
{
	*EXG_PUSH(&grid->cells) = (struct exg_grid_cell){
		.offset = grid->text.length, .style = style, .is_remark = true};
	exg_buffer_add(&grid->text, text, strlen(text) + 1);
}

size_t exg_grid_width(const struct exg_grid *grid)
{
	size_t column = 0, at = 0, longest = 0;

	for (size_t i = 0; i < grid->cells.count; i++) {
		const struct exg_grid_cell *cell = &grid->cells.items[i];

		if (cell->is_remark)
			continue;
		const size_t width = MAX(grid->widths.items[column], cell->width);

		if (cell->width)
			longest = MAX(longest, at + (cell->align_right ? width : cell->width));
		at = cell->ends_row ? 0 : at + width + GAP;
		column = cell->ends_row ? 0 : column + 1;
	}
	return longest;
}

void exg_grid_free(struct exg_grid *grid)
{
	exg_buffer_free(&grid->text);
	free(grid->cells.items);
	free(grid->widths.items);
	*grid = (struct exg_grid){0};
}

void exg_grid_print(struct exg_grid *grid, FILE *out, const char *indent, bool colour)
{
	size_t column = 0, owed = 0; /* spaces, which are written only if text follows */

	for (size_t i = 0; i < grid->cells.count; i++) {
		const struct exg_grid_cell *cell = &grid->cells.items[i];
		const size_t width = grid->widths.items[column];
		const size_t padding = width > cell->width ? width - cell->width : 0;

		if (cell->is_remark) {
			char lead[32];

			snprintf(lead, sizeof lead, "%s    ", indent);
			exg_print_wrapped(out, lead, grid->text.data + cell->offset, grid->wrap_at,
			                  cell->style, colour);
			continue;
		}
		if (column++ == 0)
			fputs(indent, out);
		owed += cell->align_right ? padding : 0;
		if (cell->width) {
			fprintf(out, "%*s", (int)owed, "");
			print_safe(out, grid->text.data + cell->offset, cell->style, colour);
			owed = 0;
		}
		owed += GAP + (cell->align_right ? 0 : padding);
		if (cell->ends_row) {
			putc('\n', out);
			column = owed = 0;
		}
	}
	exg_grid_free(grid);
}
