#include "table/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "table/header.h"
#include "table/restore.h"

enum { MAX_TITLE_LINES = 32, MAX_LINES_IN_CELL = 10000 };

/* Lines that are not rows. They are a title if a header follows, and a mistake if not. */
struct title {
	unsigned lines;
	struct exg_error mistake;
	struct exg_buffer last;
	struct exg_origin last_at;
};

struct exg_table_reader {
	char *const *paths; /* those not yet opened */
	size_t path_count;
	struct exg_input *input;
	const char *name;
	enum exg_input_kind kind;
	bool has_kind, has_rows, had_header, cut_short, empty;
	struct exg_header header;
	struct title title;
	struct exg_buffer long_record;
	struct exg_cells cells;
	struct exg_row *row;
	bool holds_result; /* exg_table_ready has read ahead */
	enum exg_read result;
	struct exg_error error;
	struct exg_row *spare_row; /* filled in turn with row, which the caller may still use */
};

/* What one line came to. */
enum step { STEP_FAILED, STEP_END, STEP_ROW, STEP_NO_ROW };

static struct exg_table_reader *new_reader(void)
{
	struct exg_table_reader *reader = exg_alloc(1, sizeof *reader);

	reader->row = exg_row_new();
	reader->spare_row = exg_row_new();
	return reader;
}

struct exg_table_reader *exg_table_open(size_t count, char *const *paths)
{
	static char *const standard_input[] = {"-"};
	struct exg_table_reader *reader = new_reader();

	reader->paths = count ? paths : standard_input;
	reader->path_count = count ? count : 1;
	return reader;
}

struct exg_table_reader *exg_table_open_input(struct exg_input *input)
{
	struct exg_table_reader *reader = new_reader();

	reader->input = input;
	return reader;
}

void exg_table_close(struct exg_table_reader *reader)
{
	if (!reader)
		return;
	exg_input_close(reader->input);
	exg_header_free(&reader->header);
	exg_buffer_free(&reader->title.last);
	exg_buffer_free(&reader->long_record);
	exg_cells_free(&reader->cells);
	exg_row_free(reader->row);
	exg_row_free(reader->spare_row);
	free(reader);
}

void exg_table_expect_numbers(struct exg_table_reader *reader, exg_column column)
{
	*EXG_PUSH(&reader->header.numbers) = column;
}

bool exg_table_was_cut_short(const struct exg_table_reader *reader)
{
	return reader->cut_short;
}

bool exg_table_was_empty(const struct exg_table_reader *reader)
{
	return reader->empty;
}

static enum step step_if(bool succeeded, enum step step)
{
	return succeeded ? step : STEP_FAILED;
}

static enum step fail_cut_short(struct exg_table_reader *reader, struct exg_origin at)
{
	reader->cut_short = true;
	exg_fail_at(&reader->error, at,
	            "the last line is cut short (it has no newline); remove it, or add the newline "
	            "if it is whole");
	return STEP_FAILED;
}

static void explain_missing_header(const struct exg_table_reader *reader,
                                   const struct exg_line *line, struct exg_error *error)
{
	const struct exg_column_list *numbers = &reader->header.numbers;

	if (reader->kind == EXG_INPUT_ASSEMBLY)
		exg_fail_at(error, line->at, "this is assembly; pipe it through exg-asm");
	else if (reader->kind == EXG_INPUT_YAML)
		exg_fail_at(error, line->at, "this is YAML; pipe it through exg-yaml");
	else
		exg_fail_at(error, line->at,
		            "no header names the column %s; a table begins with the names of its "
		            "columns, separated by tabs, and this begins '%.60s'",
		            numbers->count ? exg_column_name(numbers->items[0])
		                           : "opcode, value or hex",
		            line->text);
}

static void explain_misfit(const struct exg_table_reader *reader, const struct exg_line *line,
                           struct exg_error *error)
{
	size_t found = reader->cells.count, wanted = reader->header.columns.count;
	bool may_be_split_numbers = found > wanted && reader->header.delimiter == ',';

	exg_fail_at(error, line->at, "this row has %zu%s cell%s, but the header has %zu; %s", found,
	            found > EXG_MAX_COLUMNS ? " or more" : "", found == 1 ? "" : "s", wanted,
	            may_be_split_numbers ? "quote the cells that hold a comma, decimal commas too"
	                                 : "give each column one cell, even if it is empty");
}

static enum step fail_on_title(struct exg_table_reader *reader)
{
	reader->error = reader->title.mistake;
	return STEP_FAILED;
}

static enum step hold_as_title(struct exg_table_reader *reader, const struct exg_line *line)
{
	struct title *title = &reader->title;

	if (title->lines == 0 && reader->header.columns.count == 0)
		explain_missing_header(reader, line, &title->mistake);
	else if (title->lines == 0)
		explain_misfit(reader, line, &title->mistake);
	exg_buffer_clear(&title->last);
	exg_buffer_add(&title->last, line->text, line->length);
	title->last_at = line->at;
	return ++title->lines > MAX_TITLE_LINES ? fail_on_title(reader) : STEP_NO_ROW;
}

/* sort(1) leaves rows above the header, and they must not be dropped as its title. */
static bool drop_title(struct exg_table_reader *reader)
{
	struct title *title = &reader->title;
	struct exg_cells *cells = &reader->cells;

	if (title->lines == 0)
		return true;
	title->lines = 0;
	exg_cells_split(cells, title->last.data, title->last.length, reader->header.delimiter);
	if (exg_cells_filled(cells) < 2 || exg_header_may_be_replaced(&reader->header, cells))
		return true;
	return exg_fail_at(&reader->error, title->last_at,
	                   "this row stands above the header; keep the header first when sorting");
}

/* STEP_END if the line is no header. */
static enum step try_header(struct exg_table_reader *reader, const struct exg_line *line)
{
	enum exg_read result = exg_header_read(&reader->header, line, &reader->error);

	if (result != EXG_READ_OK)
		return result == EXG_READ_END ? STEP_END : STEP_FAILED;
	reader->had_header = true;
	if (!line->terminated)
		return fail_cut_short(reader, line->at);
	return step_if(drop_title(reader), STEP_NO_ROW);
}

static bool has_odd_quotes(const char *text)
{
	bool odd = false;

	for (; (text = strchr(text, '"')); text++)
		odd = !odd;
	return odd;
}

/* Extends *line over the lines that a quoted cell spans. */
static bool read_to_closing_quote(struct exg_table_reader *reader, struct exg_line *line)
{
	struct exg_buffer *record = &reader->long_record;
	struct exg_line next;

	exg_buffer_clear(record);
	exg_buffer_add(record, line->text, line->length);
	for (int i = 0; i < MAX_LINES_IN_CELL && record->length <= EXG_MAX_LINE_BYTES; i++) {
		enum exg_read result = exg_input_line(reader->input, &next, &reader->error);

		if (result == EXG_READ_FAILED)
			return false;
		if (result == EXG_READ_END)
			break;
		exg_buffer_putc(record, '\n');
		exg_buffer_add(record, next.text, next.length);
		if (has_odd_quotes(next.text)) {
			*line = (struct exg_line){record->data, record->length, line->at,
			                          next.terminated};
			return true;
		}
	}
	return exg_fail_at(&reader->error, line->at, "a quote opens here and is never closed");
}

static bool is_from_another_program(const struct exg_table_reader *reader)
{
	return reader->header.delimiter != '\t' || reader->header.quoted ||
	       exg_input_was_resaved(reader->input);
}

static bool split_record(struct exg_table_reader *reader, struct exg_line *line, bool *is_whole)
{
	char delimiter = reader->header.delimiter;
	enum exg_split split = exg_cells_split(&reader->cells, line->text, line->length, delimiter);

	if (split == EXG_SPLIT_OPEN_QUOTE) {
		if (!read_to_closing_quote(reader, line))
			return false;
		split = exg_cells_split(&reader->cells, line->text, line->length, delimiter);
	}
	if (delimiter == '\t' && is_from_another_program(reader))
		exg_cells_unquote(&reader->cells);
	*is_whole = split == EXG_SPLIT_WHOLE;
	return true;
}

static bool fits_header(const struct exg_table_reader *reader)
{
	const struct exg_cells *cells = &reader->cells;

	for (size_t i = reader->header.columns.count; i < cells->count; i++)
		if (cells->items[i].length)
			return false;
	return cells->count >= reader->header.columns.count && cells->count <= EXG_MAX_COLUMNS;
}

static enum step take_record(struct exg_table_reader *reader, struct exg_line *line)
{
	struct exg_cells *cells = &reader->cells;
	bool is_whole;

	if (!split_record(reader, line, &is_whole))
		return STEP_FAILED;
	if (!is_whole || exg_header_may_be_replaced(&reader->header, cells)) {
		enum step step = try_header(reader, line);

		if (step != STEP_END)
			return step;
		if (!is_whole)
			return step_if(exg_fail_at(&reader->error, line->at,
			                           "a quote stands inside a cell; double it, and "
			                           "quote the whole cell"),
			               STEP_FAILED);
		if (exg_cells_filled(cells) == 0 || (line->text[0] == '#' && cells->count == 1))
			return STEP_NO_ROW;
	}

	bool fits = fits_header(reader);

	/* exg ends every line; editors and spreadsheets often leave the last one open. */
	if (!line->terminated && !(fits && is_from_another_program(reader)))
		return reader->title.lines ? fail_on_title(reader)
		                           : fail_cut_short(reader, line->at);
	if (!fits) {
		enum step step = hold_as_title(reader, line);

		return exg_cells_filled(cells) > 1 ? fail_on_title(reader) : step;
	}
	if (reader->title.lines)
		return fail_on_title(reader);
	exg_row_reset(reader->spare_row, line->at);
	return step_if(exg_restore_row(reader->spare_row, &reader->header, cells, &reader->error),
	               STEP_ROW);
}

static enum step take_line_before_header(struct exg_table_reader *reader,
                                         const struct exg_line *line)
{
	if (line->text[strspn(line->text, " \t,;\"")] == '\0')
		return STEP_NO_ROW;

	/* An operand may be called value. */
	bool is_indented_assembly = reader->kind == EXG_INPUT_ASSEMBLY && line->text[0] == '\t';
	enum step step = is_indented_assembly ? STEP_END : try_header(reader, line);

	return step == STEP_END ? hold_as_title(reader, line) : step;
}

static enum step end_file(struct exg_table_reader *reader)
{
	if (reader->title.lines)
		return fail_on_title(reader);
	exg_input_close(reader->input);
	reader->input = NULL;
	reader->has_kind = false;
	reader->header.columns.count = 0;
	return STEP_NO_ROW;
}

static enum step end_input(struct exg_table_reader *reader)
{
	if (reader->has_rows)
		return STEP_END;
	reader->empty = true;
	exg_fail(&reader->error, "%s: %s", reader->name,
	         reader->had_header ? "the table has a header but no rows" : "the input is empty");
	return STEP_FAILED;
}

static enum step open_next_file(struct exg_table_reader *reader)
{
	if (reader->path_count == 0)
		return end_input(reader);
	reader->path_count--;
	reader->input = exg_input_open(*reader->paths++, &reader->error);
	return step_if(reader->input != NULL, STEP_NO_ROW);
}

static enum step take_step(struct exg_table_reader *reader)
{
	struct exg_line line;

	if (!reader->input)
		return open_next_file(reader);
	if (!reader->has_kind) {
		reader->kind = exg_input_kind(reader->input);
		reader->name = exg_input_name(reader->input);
		reader->has_kind = true;
	}

	enum exg_read result = exg_input_line(reader->input, &line, &reader->error);

	if (result != EXG_READ_OK)
		return result == EXG_READ_END ? end_file(reader) : STEP_FAILED;
	return reader->header.columns.count ? take_record(reader, &line)
	                                    : take_line_before_header(reader, &line);
}

static bool read_ahead(struct exg_table_reader *reader, bool may_wait)
{
	while (!reader->holds_result) {
		if (!may_wait && reader->input && !exg_input_ready(reader->input))
			return false;

		enum step step = take_step(reader);

		reader->holds_result = step != STEP_NO_ROW;
		reader->result = step == STEP_ROW   ? EXG_READ_OK
		                 : step == STEP_END ? EXG_READ_END
		                                    : EXG_READ_FAILED;
	}
	return true;
}

bool exg_table_ready(struct exg_table_reader *reader)
{
	return read_ahead(reader, false);
}

enum exg_read exg_table_read(struct exg_table_reader *reader, struct exg_row **row,
                             struct exg_error *error)
{
	read_ahead(reader, true);
	if (reader->result == EXG_READ_FAILED)
		*error = reader->error;
	if (reader->result != EXG_READ_OK)
		return reader->result;
	*row = reader->spare_row;
	reader->spare_row = reader->row;
	reader->row = *row;
	reader->has_rows = true;
	reader->holds_result = false;
	return EXG_READ_OK;
}
