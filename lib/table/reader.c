
#include "table/private.h"

enum { MAX_LINES_IN_CELL = 10000 };

/* What one line came to. */
enum line_step { STEP_NO_ROW, STEP_ROW, STEP_END, STEP_FAILED };

struct exg_table_reader {
	char *const *paths; /* those not yet opened */
	size_t path_count;
	struct exg_input *input;
	const char *name;
	enum exg_input_kind kind;
	bool has_kind, has_rows, had_header, empty, is_utf16, distrusts_open_line;
	size_t cut_bytes;
	struct exg_header header;
	struct exg_title title;
	struct exg_buffer long_record;
	struct exg_cells cells;
	struct exg_row *row, *spare_row; /* filled in turn, since the caller may still use one */
	enum line_step step;             /* of the last line, unless its row has been handed out */
	struct exg_error error;
};

struct exg_table_reader *exg_table_open(size_t count, char *const *paths)
{
	static char *const standard_input[] = {"-"};
	struct exg_table_reader *reader = exg_table_open_input(NULL);

	reader->paths = count ? paths : standard_input;
	reader->path_count = count ? count : 1;
	return reader;
}

struct exg_table_reader *exg_table_open_input(struct exg_input *input)
{
	struct exg_table_reader *reader = exg_alloc(1, sizeof *reader);

	*reader = (struct exg_table_reader){
		.input = input, .row = exg_row_new(), .spare_row = exg_row_new()};
	return reader;
}

void exg_table_close(struct exg_table_reader *reader)
{
	if (!reader)
		return;
	exg_input_close(reader->input);
	free(reader->header.columns.items);
	free(reader->header.numbers.items);
	exg_title_free(&reader->title);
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

void exg_table_distrust_open_line(struct exg_table_reader *reader)
{
	reader->distrusts_open_line = true;
}

bool exg_table_was_cut_short(const struct exg_table_reader *reader)
{
	return reader->cut_bytes > 0;
}

size_t exg_table_cut_bytes(const struct exg_table_reader *reader)
{
	return reader->cut_bytes;
}

const char *exg_table_foreign_format(const struct exg_table_reader *reader)
{
	if (reader->is_utf16)
		return "UTF-16";
	return reader->had_header && reader->header.separator != '\t' ? "CSV" : NULL;
}

bool exg_table_was_empty(const struct exg_table_reader *reader)
{
	return reader->empty;
}

static enum line_step fail_cut_short(struct exg_table_reader *reader, const struct exg_line *line)
{
	reader->cut_bytes = line->length;
	exg_fail_at(&reader->error, line->at,
	            "the last line is cut short (it has no newline); remove it, or add the newline "
	            "if it is whole");
	return STEP_FAILED;
}

static enum line_step fail_on_title(struct exg_table_reader *reader)
{
	reader->error = reader->title.mistake;
	return STEP_FAILED;
}

/* STEP_END if the line is no header. */
static enum line_step try_header(struct exg_table_reader *reader, const struct exg_line *line)
{
	enum exg_read result = exg_header_read(&reader->header, line, &reader->error);

	if (result != EXG_READ_OK)
		return result == EXG_READ_END ? STEP_END : STEP_FAILED;
	reader->had_header = true;
	if (!exg_title_drop(&reader->title, &reader->header, &reader->error))
		return STEP_FAILED;
	return line->terminated ? STEP_NO_ROW : fail_cut_short(reader, line);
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
	return reader->header.separator != '\t' || reader->header.quoted ||
	       exg_input_was_resaved(reader->input);
}

static bool split_record(struct exg_table_reader *reader, struct exg_line *line, bool *is_whole)
{
	char separator = reader->header.separator;
	enum exg_split split = exg_cells_split(&reader->cells, line->text, line->length, separator);

	if (split == EXG_SPLIT_OPEN_QUOTE) {
		if (!read_to_closing_quote(reader, line))
			return false;
		split = exg_cells_split(&reader->cells, line->text, line->length, separator);
	}
	if (separator == '\t' && is_from_another_program(reader))
		exg_cells_unquote(&reader->cells);
	*is_whole = split == EXG_SPLIT_WHOLE;
	return true;
}

static void explain_misfit(const struct exg_table_reader *reader, const struct exg_line *line,
                           struct exg_error *error)
{
	size_t found = reader->cells.count, wanted = reader->header.columns.count;
	bool may_be_split_numbers = found > wanted && reader->header.separator == ',';

	exg_fail_at(error, line->at, "this row has %zu%s cell%s, but the header has %zu; %s", found,
	            found > EXG_MAX_COLUMNS ? " or more" : "", exg_plural(found), wanted,
	            may_be_split_numbers ? "quote the cells that hold a comma, decimal commas too"
	                                 : "give each column one cell, even if it is empty");
}

/* Files joined by cat have a title, and then a header, below the rows of the one before. */
static enum line_step take_misfit(struct exg_table_reader *reader, const struct exg_line *line,
                                  bool is_whole)
{
	enum line_step step = try_header(reader, line);

	if (step != STEP_END)
		return step;
	if (line->text[0] == '#')
		return STEP_NO_ROW;
	if (!line->terminated && !reader->title.count)
		return fail_cut_short(reader, line);
	if (!reader->title.count && is_whole)
		explain_misfit(reader, line, &reader->title.mistake);
	else if (!reader->title.count)
		exg_fail_at(&reader->title.mistake, line->at,
		            "a quote stands inside a cell; double it, and quote the whole cell");
	if (is_whole && exg_cells_filled(&reader->cells) == 1 &&
	    exg_title_add(&reader->title, line))
		return STEP_NO_ROW;
	return fail_on_title(reader);
}

static enum line_step take_row(struct exg_table_reader *reader, const struct exg_line *line)
{
	if (reader->title.count)
		return fail_on_title(reader);
	if (!line->terminated && reader->distrusts_open_line)
		return fail_cut_short(reader, line);
	/* exg ends every line; spreadsheets often leave the last one open. */
	if (!line->terminated && !is_from_another_program(reader))
		exg_warn_at(line->at, "the last line has no newline; it is read as a whole row, "
		                      "but its last cell may be cut short");
	if (exg_is_caption(&reader->header, &reader->cells)) {
		exg_warn_at(line->at, "this line is taken for a title or a total, not a row");
		return STEP_NO_ROW;
	}
	exg_row_reset(reader->spare_row, line->at);
	if (!exg_restore_row(reader->spare_row, &reader->header, &reader->cells, &reader->error)) {
		exg_locate(&reader->error, line->at);
		return STEP_FAILED;
	}
	exg_upgrade_row(reader->spare_row);
	return STEP_ROW;
}

static enum line_step take_record(struct exg_table_reader *reader, struct exg_line *line)
{
	const struct exg_header *header = &reader->header;
	const struct exg_cells *cells = &reader->cells;
	bool is_whole;

	/* A quote in a comment opens no cell. */
	if (line->text[0] == '#' && header->separator != '\t' && has_odd_quotes(line->text))
		return STEP_NO_ROW;
	if (!split_record(reader, line, &is_whole))
		return STEP_FAILED;
	if (is_whole && !cells->items[0].length && exg_cells_filled(cells) == 0)
		return !line->terminated && reader->distrusts_open_line
		               ? fail_cut_short(reader, line)
		               : STEP_NO_ROW;
	if (!is_whole || !exg_header_fits(header, cells))
		return take_misfit(reader, line, is_whole);

	/* Under a single column, a header with another separator is one cell too. */
	bool is_header = exg_header_is_replaced(header, cells) ||
	                 (cells->count == 1 && header->columns.items[0] != EXG_COL_ASM &&
	                  strpbrk(line->text, ",;"));
	enum line_step step = is_header ? try_header(reader, line) : STEP_END;

	if (step != STEP_END)
		return step;
	/* A name may begin with #, but an opcode cannot. */
	if (line->text[0] == '#' &&
	    (exg_cells_filled(cells) == 1 || header->columns.items[0] == EXG_COL_OPCODE))
		return STEP_NO_ROW;
	return take_row(reader, line);
}

static enum line_step take_line_before_header(struct exg_table_reader *reader,
                                              const struct exg_line *line)
{
	if (line->text[strspn(line->text, " \t,;\"")] == '\0')
		return STEP_NO_ROW;

	/* An operand may be called value. */
	bool is_indented_assembly = reader->kind == EXG_INPUT_ASSEMBLY && line->text[0] == '\t';
	enum line_step step = is_indented_assembly ? STEP_END : try_header(reader, line);

	if (step != STEP_END)
		return step;
	if (line->text[0] == '#' && reader->kind != EXG_INPUT_ASSEMBLY)
		return STEP_NO_ROW;
	/* A run may be killed within the first word that it writes. */
	if (!line->terminated && line->at.line == 1 && exg_starts_with("opcode", line->text))
		return fail_cut_short(reader, line);
	if (!reader->title.count)
		exg_explain_missing_header(&reader->header, reader->kind, line,
		                           &reader->title.mistake);
	return exg_title_add(&reader->title, line) ? STEP_NO_ROW : fail_on_title(reader);
}

static enum line_step end_file(struct exg_table_reader *reader)
{
	if (reader->title.count)
		return fail_on_title(reader);
	exg_input_close(reader->input);
	reader->input = NULL;
	reader->has_kind = false;
	reader->header.columns.count = 0;
	return STEP_NO_ROW;
}

static enum line_step end_input(struct exg_table_reader *reader)
{
	if (reader->has_rows)
		return STEP_END;
	reader->empty = true;
	exg_fail(&reader->error, "%s: %s", reader->name,
	         reader->had_header ? "the table has a header but no rows" : "the input is empty");
	return STEP_FAILED;
}

static enum line_step take_step(struct exg_table_reader *reader)
{
	struct exg_line line;

	if (!reader->input && reader->path_count == 0)
		return end_input(reader);
	if (!reader->input) {
		reader->path_count--;
		reader->input = exg_input_open(*reader->paths++, &reader->error);
		return reader->input ? STEP_NO_ROW : STEP_FAILED;
	}
	if (!reader->has_kind) {
		reader->kind = exg_input_kind(reader->input);
		reader->name = exg_input_name(reader->input);
		reader->is_utf16 = exg_input_is_utf16(reader->input);
		reader->has_kind = true;
	}

	enum exg_read result = exg_input_line(reader->input, &line, &reader->error);

	if (result != EXG_READ_OK)
		return result == EXG_READ_END ? end_file(reader) : STEP_FAILED;
	return reader->header.columns.count ? take_record(reader, &line)
	                                    : take_line_before_header(reader, &line);
}

bool exg_table_ready(struct exg_table_reader *reader)
{
	while (reader->step == STEP_NO_ROW && (!reader->input || exg_input_ready(reader->input)))
		reader->step = take_step(reader);
	return reader->step != STEP_NO_ROW;
}

const struct exg_row *exg_table_peek(struct exg_table_reader *reader)
{
	while (reader->step == STEP_NO_ROW)
		reader->step = take_step(reader);
	return reader->step == STEP_ROW ? reader->spare_row : NULL;
}

enum exg_read exg_table_read(struct exg_table_reader *reader, struct exg_row **row,
                             struct exg_error *error)
{
	if (!exg_table_peek(reader)) {
		if (reader->step == STEP_END)
			return EXG_READ_END;
		*error = reader->error;
		return EXG_READ_FAILED;
	}
	*row = reader->spare_row;
	reader->spare_row = reader->row;
	reader->row = *row;
	reader->has_rows = true;
	reader->step = STEP_NO_ROW;
	return EXG_READ_OK;
}
