/* Any bytes are benchmarks or an error, and the YAML that is written for them reads back. */

#include "yaml/yaml.h"

/* Returns whether all of it was read. */
static bool import(const void *bytes, size_t length, struct exg_exporter *exporter)
{
	struct exg_importer *in =
		exg_importer_open(exg_input_from_memory("fuzz", bytes, length), NULL);
	struct exg_row *row = exg_row_new();
	struct exg_error error;
	enum exg_read result;

	while ((result = exg_import(in, row, &error)) == EXG_READ_OK)
		if (exporter && !exg_exporter_add(exporter, row, &error))
			break;
	exg_row_free(row);
	exg_importer_close(in);
	return result == EXG_READ_END;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	struct exg_exporter *exporter = exg_exporter_new();
	char *text;
	size_t text_length;
	FILE *stream = open_memstream(&text, &text_length);

	if (import(bytes, length, exporter))
		exg_exporter_write(exporter, stream);
	fclose(stream);
	if (!import(text, text_length, NULL))
		abort();
	exg_exporter_free(exporter);
	free(text);
	return 0;
}
