/* table.h: the stream of rows between the tools, which exg(5) describes.
 *
 *	while (exg_table_read(reader, &row, &error) == EXG_READ_OK) {
 *		exg_row_set(row, EXG_COL_CLUSTER, "noise");
 *		exg_table_write(writer, row);
 *	}
 *
 * The reader also takes a table as a spreadsheet saved it, and upgrades an older release's. */
#ifndef EXG_TABLE_TABLE_H
#define EXG_TABLE_TABLE_H

#include "input/input.h"
#include "table/row.h"

struct exg_table_reader;

/* Reads the files in turn, or stdin when count is 0. */
struct exg_table_reader *exg_table_open(size_t count, char *const *paths);
/* Takes over an input that is already open. */
struct exg_table_reader *exg_table_open_input(struct exg_input *input);
void exg_table_close(struct exg_table_reader *reader); /* accepts NULL */

/* A header is known by naming opcode, value, hex or asm. This adds a column of numbers to those. */
void exg_table_expect_numbers(struct exg_table_reader *reader, exg_column column);
/* A last line without a newline is a row, with a warning, if it has all its cells. After this call
 * it always counts as cut short, since its last cell may be. */
void exg_table_distrust_open_line(struct exg_table_reader *reader);

/* *row belongs to the reader, may be changed, and is valid until the next read. The cells of
 * mode, status, bound and form arrive in their usual spelling. It is a failure when the
 * input has no row at all, is meant for another stage, or ends in a line cut short. */
enum exg_read exg_table_read(struct exg_table_reader *reader, struct exg_row **row,
                             struct exg_error *error);
/* The row that the next read will give, or NULL if it will give none. */
const struct exg_row *exg_table_peek(struct exg_table_reader *reader);
/* Whether the next read will return without waiting for a writer. */
bool exg_table_ready(struct exg_table_reader *reader);
/* Whether the last read failed on a last line cut short; all rows before it were whole. */
bool exg_table_was_cut_short(const struct exg_table_reader *reader);
/* The bytes that such a line takes in a file of TSV. */
size_t exg_table_cut_bytes(const struct exg_table_reader *reader);
/* NULL if the rows of a writer may follow what has been read; else "CSV" or "UTF-16". */
const char *exg_table_foreign_format(const struct exg_table_reader *reader);
/* Whether the last read failed because the input, or all but its header, is missing. */
bool exg_table_was_empty(const struct exg_table_reader *reader);

struct exg_table_writer;

struct exg_table_writer *exg_table_writer_new(FILE *stream);
/* For appending: the stream already ends with this row, under its header. */
void exg_table_writer_continue(struct exg_table_writer *writer, const struct exg_row *last);
/* Writes a header first whenever the row's columns differ from those of the row before.
 * A row reaches the stream in one fwrite; a failure shows in ferror. */
void exg_table_write(struct exg_table_writer *writer, const struct exg_row *row);
void exg_table_writer_free(struct exg_table_writer *writer); /* accepts NULL */
/* Appends the text as a cell of TSV. */
void exg_table_escape(struct exg_buffer *line, const char *text);

#endif
