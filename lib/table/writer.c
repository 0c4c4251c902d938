#include "table/table.h"

static const char special[] = "\t\n\r\\", letters[] = "tnr\\";

struct exg_table_writer {
	FILE *stream;
	struct exg_column_list header;
	struct exg_buffer line;
};

struct exg_table_writer *exg_table_writer_new(FILE *stream)
{
	struct exg_table_writer *writer = exg_alloc(1, sizeof *writer);

	writer->stream = stream;
	return writer;
}

void exg_table_writer_free(struct exg_table_writer *writer)
{
	if (!writer)
		return;
	free(writer->header.items);
	exg_buffer_free(&writer->line);
	free(writer);
}

void exg_table_escape(struct exg_buffer *line, const char *text)
{
	while (*text) {
		size_t plain = strcspn(text, special);

		exg_buffer_add(line, text, plain);
		text += plain;
		if (*text) {
			exg_buffer_putc(line, '\\');
			exg_buffer_putc(line, letters[strchr(special, *text++) - special]);
		}
	}
}

static void put_cell(struct exg_buffer *line, const char *text, bool is_last)
{
	exg_table_escape(line, text);
	exg_buffer_putc(line, is_last ? '\n' : '\t');
}

static bool header_fits(const struct exg_table_writer *writer, const struct exg_row *row)
{
	if (writer->header.count != exg_row_width(row))
		return false;
	for (size_t i = 0; i < writer->header.count; i++)
		if (writer->header.items[i] != exg_row_column(row, i))
			return false;
	return true;
}

void exg_table_writer_continue(struct exg_table_writer *writer, const struct exg_row *last)
{
	writer->header.count = 0;
	for (size_t i = 0; i < exg_row_width(last); i++)
		*EXG_PUSH(&writer->header) = exg_row_column(last, i);
}

void exg_table_write(struct exg_table_writer *writer, const struct exg_row *row)
{
	size_t width = exg_row_width(row);

	exg_buffer_clear(&writer->line);
	if (!header_fits(writer, row)) {
		exg_table_writer_continue(writer, row);
		for (size_t i = 0; i < width; i++)
			put_cell(&writer->line, exg_column_name(exg_row_column(row, i)),
			         i + 1 == width);
	}
	if (exg_row_may_hold(row, special)) {
		for (size_t i = 0; i < width; i++)
			put_cell(&writer->line, exg_row_cell(row, i), i + 1 == width);
	} else if (width) {
		exg_row_join(row, '\t', &writer->line);
		writer->line.data[writer->line.length - 1] = '\n';
	}
	fwrite(exg_buffer_text(&writer->line), 1, writer->line.length, writer->stream);
}
