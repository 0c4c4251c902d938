#include "table/header.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

enum { MAX_NAME_BYTES = 1024, MAX_NAMES = 65536 };

static const struct {
	const char *name;
	exg_column column;
} report_names[] = {
	{"opcode_name", EXG_COL_OPCODE},
	{"cluster_id", EXG_COL_CLUSTER},
};

bool exg_column_list_has(const struct exg_column_list *list, exg_column column)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == column)
			return true;
	return false;
}

static bool find_report_name(const char *name, exg_column *column)
{
	for (size_t i = 0; i < EXG_COUNT(report_names); i++) {
		if (exg_equal_nocase(name, report_names[i].name)) {
			*column = report_names[i].column;
			return true;
		}
	}
	return false;
}

static bool find_column(const struct exg_cell *cell, exg_column *column)
{
	return cell->length <= MAX_NAME_BYTES &&
	       (find_report_name(cell->text, column) || exg_column_find(cell->text, column));
}

static bool is_key(const struct exg_header *header, exg_column column)
{
	return column == EXG_COL_OPCODE || column == EXG_COL_VALUE || column == EXG_COL_HEX ||
	       column == EXG_COL_ASM || exg_column_list_has(&header->numbers, column);
}

static bool begins_like_number(const char *text)
{
	text += *text == '-' || *text == '+';
	return isdigit((unsigned char)text[*text == '.']);
}

bool exg_header_may_be_replaced(const struct exg_header *header, const struct exg_cells *cells)
{
	if (cells->count != header->columns.count)
		return true;
	for (size_t i = 0; i < cells->count; i++) {
		exg_column column = header->columns.items[i];

		if (begins_like_number(cells->items[i].text) &&
		    !begins_like_number(exg_column_name(column)))
			return false;
	}
	return true;
}

static bool is_free_text(exg_column column)
{
	return column == EXG_COL_NAME || column == EXG_COL_CONFIG || column == EXG_COL_NOTE;
}

bool exg_header_passes_for_row(const struct exg_column_list *above, const struct exg_row *row)
{
	bool under_free_text = false;
	size_t known = 0;

	if (above->count != exg_row_width(row))
		return false;
	for (size_t i = 0; i < above->count; i++) {
		exg_column column = exg_row_column(row, i);

		if (begins_like_number(exg_column_name(column)))
			return true;
		known += column < EXG_KNOWN_COLUMN_COUNT;
		under_free_text |= is_free_text(above->items[i]);
	}
	return under_free_text && known < 2;
}

/* Whether a row could well have a word like "value" in that cell. */
static bool is_free_text_at(const struct exg_header *header, const struct exg_cells *cells,
                            size_t position)
{
	return cells->count == header->columns.count &&
	       is_free_text(header->columns.items[position]);
}

/* How many columns the cells name, or 0 if they are no header. */
static size_t header_score(const struct exg_header *header, const struct exg_cells *cells)
{
	bool has_key = false, may_be_text = false;
	size_t named = 0;

	for (size_t i = 0; i < cells->count; i++) {
		exg_column column;

		if (!find_column(&cells->items[i], &column))
			continue;
		has_key |= is_key(header, column);
		named += column < EXG_KNOWN_COLUMN_COUNT || is_key(header, column) ||
		         exg_column_list_has(&header->columns, column);
		may_be_text |= is_key(header, column) && is_free_text_at(header, cells, i);
	}
	/* One such word in a row could be a snippet's name. */
	return has_key && (named >= 2 || !may_be_text) ? named : 0;
}

static bool names_column(const struct exg_cells *cells, exg_column column)
{
	for (size_t i = 0; i < cells->count; i++)
		if (exg_equal_nocase(cells->items[i].text, exg_column_name(column)))
			return true;
	return false;
}

static exg_column column_at(struct exg_header *header, const struct exg_cells *cells,
                            size_t position)
{
	const char *name = cells->items[position].text;
	char made_up[32];
	exg_column column;

	if (find_report_name(name, &column) && !names_column(cells, column)) {
		header->from_report = header->delimiter != '\t';
		return column;
	}
	snprintf(made_up, sizeof made_up, "column%zu", position + 1);
	return exg_column_named(*name ? name : made_up);
}

static bool take_columns(struct exg_header *header, struct exg_cells *cells, struct exg_origin at,
                         struct exg_error *error)
{
	if (cells->count > EXG_MAX_COLUMNS)
		return exg_fail_at(error, at, "more columns than the limit of %u", EXG_MAX_COLUMNS);
	while (cells->items[cells->count - 1].length == 0)
		cells->count--;
	header->columns.count = 0;
	header->from_report = false;
	for (size_t i = 0; i < cells->count; i++) {
		if (cells->items[i].length > MAX_NAME_BYTES)
			return exg_fail_at(error, at,
			                   "a column's name is longer than the limit of %d bytes",
			                   MAX_NAME_BYTES);

		exg_column column = column_at(header, cells, i);

		if (column >= MAX_NAMES)
			return exg_fail_at(error, at, "more column names than the limit of %d",
			                   MAX_NAMES);
		if (exg_column_list_has(&header->columns, column))
			return exg_fail_at(error, at, "two columns are named '%.80s'; rename one",
			                   exg_column_name(column));
		*EXG_PUSH(&header->columns) = column;
	}
	return true;
}

/* "Sched Class" is sched_class; the names of other columns stay as they are. */
static void join_words(struct exg_cell *cell)
{
	char joined[32] = "";
	exg_column column;

	if (cell->length >= sizeof joined)
		return;
	for (size_t i = 0; i < cell->length; i++)
		joined[i] = (char)(cell->text[i] == ' ' ? '_' : cell->text[i]);
	if (find_report_name(joined, &column) ||
	    (exg_column_find(joined, &column) && column < EXG_KNOWN_COLUMN_COUNT))
		memcpy(cell->text, joined, cell->length);
}

static bool split_names(struct exg_cells *cells, const struct exg_line *line, char delimiter)
{
	if (exg_cells_split(cells, line->text, line->length, delimiter) != EXG_SPLIT_WHOLE)
		return false;
	exg_cells_unquote(cells);
	for (size_t i = 0; i < cells->count; i++)
		join_words(&cells->items[i]);
	return true;
}

enum exg_read exg_header_read(struct exg_header *header, const struct exg_line *line,
                              struct exg_error *error)
{
	enum exg_read result = EXG_READ_END;
	struct exg_cells cells = {0};
	size_t best = 0;

	for (const char *delimiter = "\t,;"; *delimiter; delimiter++) {
		if (*delimiter != '\t' && !strchr(line->text, *delimiter))
			continue;

		size_t score =
			split_names(&cells, line, *delimiter) ? header_score(header, &cells) : 0;

		if (score > best) {
			best = score;
			header->delimiter = *delimiter;
		}
		/* A whole row of tabs is not cut again at the commas inside its cells. */
		if (cells.count > 1 && cells.count == header->columns.count)
			break;
	}
	if (best) {
		split_names(&cells, line, header->delimiter);
		header->quoted = strchr(line->text, '"') != NULL;
		result = take_columns(header, &cells, line->at, error) ? EXG_READ_OK
		                                                       : EXG_READ_FAILED;
	}
	exg_cells_free(&cells);
	return result;
}

void exg_header_free(struct exg_header *header)
{
	free(header->columns.items);
	free(header->numbers.items);
}
