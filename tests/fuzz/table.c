/* Any bytes are a table or an error, and what is read can be written and read again. */

#include "table/table.h"

/* Returns the number of rows that it copied to *text, which the caller frees. */
static size_t copy_table(const void *bytes, size_t length, char **text, size_t *text_length)
{
	struct exg_table_reader *in =
		exg_table_open_input(exg_input_from_memory("fuzz", bytes, length));
	FILE *stream = open_memstream(text, text_length);
	struct exg_table_writer *out = exg_table_writer_new(stream);
	struct exg_error error;
	struct exg_row *row;
	enum exg_read result;
	size_t rows = 0;

	for (; (result = exg_table_read(in, &row, &error)) == EXG_READ_OK; rows++)
		exg_table_write(out, row);
	if (result == EXG_READ_FAILED && strncmp(error.text, "fuzz:", 5) != 0)
		abort();
	exg_table_writer_free(out);
	fclose(stream);
	exg_table_close(in);
	return rows;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	char *once, *twice;
	size_t once_length, twice_length;
	size_t rows = copy_table(bytes, length, &once, &once_length);

	if (copy_table(once, once_length, &twice, &twice_length) > rows)
		abort();
	free(once);
	free(twice);
	return 0;
}
