/* Comments, headers, regions, annotations and EXG-INST: all that comes before LLVM's assembler. */
#include "assembly.h"

#include "asm/text.h"
#include "snippet/dialect.h"
#include "snippet/snippet.h"

/* Suggesting a name in place of an unknown opcode would take nearly all the fuzzer's time. */
static bool names_an_opcode(const char *exact)
{
	char *name = exg_strndup(exact, strcspn(exact, " \t"));
	unsigned opcode;
	bool known = exg_opcode_find(name, &opcode);

	free(name);
	return known;
}

static void read_lines(const struct exg_source *source, struct exg_buffer *out)
{
	struct exg_lines lines = {.known.target = any_target()};
	struct exg_row *header = exg_row_new();
	struct exg_dialect dialect = {.intel = exg_looks_intel(source)};
	struct exg_asm_failure failure;
	struct exg_inst inst;

	for (size_t line = 0; line < source->count; line++) {
		const char *arguments = exg_source_arguments(source, line);
		enum exg_annotation annotation = source->items[line].annotation;

		exg_dialect_translate(&dialect, exg_source_code(source, line),
		                      strlen(exg_source_code(source, line)), out);
		if (annotation == EXG_HEADER)
			exg_snippet_header_parse(header, arguments, source->at, &failure.error);
		else if (annotation == EXG_MISTYPED)
			exg_annotation_mistyped(arguments, source->at, &failure.error);
		else if (annotation == EXG_EXACT && names_an_opcode(arguments))
			exg_lines_exact(&lines, source, line, &inst, out, &failure);
	}
	exg_row_free(header);
	exg_lines_free(&lines);
}

static void read_setups(const struct exg_source *source, struct exg_buffer *out)
{
	struct exg_regions regions = {0};
	struct exg_snippet_setup setup = {0};
	struct exg_error error;

	exg_regions_find(source, false, &regions, &error);
	for (size_t i = 0; i <= regions.count; i++) {
		const struct exg_region *own = i < regions.count ? &regions.items[i] : NULL;

		exg_snippet_setup_clear(&setup);
		exg_snippet_setup_read(&setup, source, &regions, own,
		                       own ? own->end : source->count, &error);
		exg_initial_values_write(&setup.registers, out);
	}
	exg_snippet_setup_free(&setup);
	free(regions.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct exg_source_reader reader = {.input = exg_input_from_memory("fuzz", data, size)};
	struct exg_source source = {0};
	struct exg_buffer out = {0};
	struct exg_error error;

	while (exg_source_read(&reader, &source, &error) == EXG_READ_OK) {
		read_lines(&source, &out);
		read_setups(&source, &out);
	}
	exg_buffer_free(&out);
	exg_source_free(&source);
	exg_source_reader_close(&reader);
	return 0;
}
