#include "asm/assemble.h"

#include "asm/encode.h"

struct exg_assembler {
	char *const *paths;
	size_t path_count, next_path;
	struct exg_source_reader reader;
	bool file_is_new; /* nothing has been read of it */
	const char *file;
	size_t in_file, in_all; /* snippets so far */
	struct exg_map names;   /* taken from regions and labels */

	struct exg_lines lines;
	struct exg_asm_unit unit;
	size_t next_span;

	/* The present snippet, whose code the encoder has. */
	struct exg_buffer name, function;
	struct exg_snippet_setup setup;
	struct exg_asm_failure failure;

	struct exg_encoder encoder;
	struct exg_asm_listing listing;
};

struct exg_assembler *exg_assembler_open(struct exg_target *target,
                                         struct exg_assembler_options options, size_t count,
                                         char *const *paths)
{
	static char *const standard_input[] = {"-"};
	struct exg_assembler *assembler = exg_alloc(1, sizeof *assembler);

	assembler->paths = count ? paths : standard_input;
	assembler->path_count = count ? count : 1;
	assembler->lines.known.target = assembler->unit.program.target = target;
	assembler->unit.options = options;
	assembler->unit.filter = (struct exg_function_filter){
		options.functions, exg_alloc(options.function_count, sizeof(bool)),
		.count = options.function_count};
	assembler->encoder = (struct exg_encoder){
		.lines = &assembler->lines,
		.code = {&assembler->unit.source, &assembler->unit.program, NULL,
	                 &assembler->failure},
		.setup = &assembler->setup,
		.side.target = target,
		.body.added.target = target,
		.row = exg_row_new(),
	};
	assembler->unit.header = exg_row_new();
	return assembler;
}

static void start_file(struct exg_assembler *assembler, struct exg_input *input)
{
	assembler->reader.input = input;
	assembler->reader.line_by_line = assembler->unit.options.hex;
	assembler->file_is_new = true;
	assembler->file = exg_input_name(input);
	assembler->in_file = 0;
	exg_snippet_setup_clear(&assembler->setup);
}

struct exg_assembler *exg_assembler_open_input(struct exg_target *target,
                                               struct exg_assembler_options options,
                                               struct exg_input *input)
{
	struct exg_assembler *assembler = exg_assembler_open(target, options, 0, NULL);

	assembler->path_count = 0;
	start_file(assembler, input);
	return assembler;
}

void exg_assembler_close(struct exg_assembler *assembler)
{
	if (!assembler)
		return;
	exg_source_reader_close(&assembler->reader);
	exg_map_free(&assembler->names);
	exg_lines_free(&assembler->lines);
	exg_asm_unit_free(&assembler->unit);
	exg_buffer_free(&assembler->name);
	exg_buffer_free(&assembler->function);
	exg_snippet_setup_free(&assembler->setup);

	exg_encoder_free(&assembler->encoder);
	exg_asm_listing_free(&assembler->listing);
	free(assembler);
}

static bool open_binary(struct exg_assembler *assembler, struct exg_error *error)
{
	size_t size;
	const char *bytes = exg_input_whole(assembler->reader.input, EXG_MAX_BINARY_BYTES, &size);

	if (!bytes)
		return exg_fail(error,
		                "%s: past the limit of %d MiB for a binary file; try strip -g",
		                assembler->file, EXG_MAX_BINARY_BYTES >> 20);
	if (!exg_asm_unit_open_binary(&assembler->unit, assembler->file, bytes, size, error))
		return false;
	exg_source_reader_close(&assembler->reader);
	return true;
}

static bool begin_file(struct exg_assembler *assembler, struct exg_error *error)
{
	static const char *const refusals[EXG_INPUT_UNKNOWN + 1] = {
		[EXG_INPUT_TABLE] =
			"this is a table, not assembly; pipe it to exg-run or exg-report",
		[EXG_INPUT_YAML] = "this is YAML, not assembly; pipe it through exg-yaml",
	};
	enum exg_input_kind kind = exg_input_kind(assembler->reader.input);
	size_t size;
	const char *start = exg_input_peek(assembler->reader.input, 1, &size);

	assembler->file_is_new = false;
	if (refusals[kind])
		return exg_fail(error, "%s: %s", assembler->file, refusals[kind]);
	if (exg_starts_with(start, "#!/"))
		return exg_fail(error, "%s: this is a script, not assembly or machine code",
		                assembler->file);
	/* An archive begins with a line of text, and so does a piece of ELF's header. */
	if (kind != EXG_INPUT_BINARY && strncmp(start, "\177ELF", 4) != 0 &&
	    strncmp(start, "!<arch>\n", 8) != 0)
		return true;
	return open_binary(assembler, error);
}

static enum exg_read end_of_input(const struct exg_assembler *assembler, struct exg_error *error)
{
	const char *missing = exg_functions_missing(&assembler->unit.filter);

	if (missing)
		exg_fail(error, "%s: no function is named '%.200s'%s", assembler->file, missing,
		         exg_buffer_text(&assembler->unit.filter.advice));
	else if (assembler->in_all)
		return EXG_READ_END;
	else if (assembler->unit.program.bytes.length)
		exg_fail(error, "%s: no snippets; the code has only branches and padding",
		         assembler->file);
	else
		exg_fail(error, "%s: no snippets; the input is empty", assembler->file);
	return EXG_READ_FAILED;
}

/* Gives the unit new spans, of which there may be none. */
static enum exg_read read_spans(struct exg_assembler *assembler, struct exg_error *error)
{
	if (exg_asm_unit_advance(&assembler->unit))
		return EXG_READ_OK;
	if (!assembler->reader.input) {
		if (assembler->next_path == assembler->path_count)
			return end_of_input(assembler, error);

		struct exg_input *input =
			exg_input_open(assembler->paths[assembler->next_path++], error);

		if (!input)
			return EXG_READ_FAILED;
		start_file(assembler, input);
	}
	if (assembler->file_is_new)
		return begin_file(assembler, error) ? EXG_READ_OK : EXG_READ_FAILED;

	enum exg_read result = exg_source_read(&assembler->reader, &assembler->unit.source, error);

	if (result == EXG_READ_END)
		exg_source_reader_close(&assembler->reader);
	else if (result == EXG_READ_OK)
		exg_asm_unit_build(&assembler->unit, &assembler->lines);
	return result == EXG_READ_FAILED ? result : EXG_READ_OK;
}

/* LLVM quotes an unusual label, and release 19 puts one that begins with $ in brackets too. */
static void put_bare_label(const char *printed, struct exg_buffer *out)
{
	const bool bracketed = *printed == '(';
	const bool quoted = printed[bracketed] == '"';
	const char *label = printed + bracketed + quoted;

	exg_buffer_add(out, label, strcspn(label, quoted ? "\"" : bracketed ? ")" : ""));
}

/* A region's or a loop's label, a function, or a place in a binary; else nothing. */
static void find_name(struct exg_assembler *assembler)
{
	const struct exg_program *program = &assembler->unit.program;
	const struct exg_asm_span *span = assembler->encoder.code.span;
	const char *symbol = exg_program_name(program, span->function ? span->function->symbol : 0);
	bool binary = program->form == EXG_FROM_BINARY;

	if (program->compiled || assembler->unit.filter.count)
		exg_function_name(symbol, &assembler->function);
	if (span->kind == EXG_SPAN_FUNCTION && *symbol)
		exg_buffer_puts(&assembler->name, binary ? assembler->function.data : symbol);
	else if (span->name && !span->region)
		put_bare_label(span->name, &assembler->name);
	else if (span->name)
		exg_buffer_puts(&assembler->name, span->name);
	else if (binary && span->first < span->end)
		exg_excerpt_place(assembler->encoder.code, &program->items[span->first],
		                  &assembler->name);
}

/* A name identifies what is measured, so a label that comes again gets the ordinal too. Only a
 * source without a header has several snippets. */
static void name_snippet(struct exg_assembler *assembler)
{
	struct exg_asm_unit *unit = &assembler->unit;
	struct exg_buffer *name = &assembler->name;

	if (unit->source.has_header &&
	    (*exg_row_get(unit->header, EXG_COL_NAME) || exg_asm_unit_is_generated(unit)))
		return;
	exg_buffer_clear(name);
	exg_buffer_clear(&assembler->function);
	find_name(assembler);
	if (name->length == 0)
		exg_buffer_printf(name, "%s#%zu", assembler->file, assembler->in_file);
	else if (!exg_map_is_new(&assembler->names, name->data))
		exg_buffer_printf(name, " (%s#%zu)", assembler->file, assembler->in_file);
	exg_row_set(unit->header, EXG_COL_NAME, name->data);
	exg_row_set(unit->header, EXG_COL_FUNCTION, exg_buffer_text(&assembler->function));
}

static bool read_setup(struct exg_assembler *assembler)
{
	const struct exg_asm_unit *unit = &assembler->unit;
	const struct exg_asm_span *span = assembler->encoder.code.span;
	size_t last = unit->source.count;

	if (span->region)
		last = span->region->end;
	else if (unit->spans.count > 1 && span->first < span->end)
		last = unit->program.items[span->end - 1].line;
	/* In a file of hex, an annotation holds for all the lines below it. */
	if (!unit->options.hex)
		exg_snippet_setup_clear(&assembler->setup);
	return exg_snippet_setup_read(&assembler->setup, &unit->source, &unit->regions,
	                              span->region, last, &assembler->failure.error) ||
	       exg_failed(&assembler->failure, EXG_BAD_ANNOTATION);
}

enum exg_read exg_assembler_next(struct exg_assembler *assembler, struct exg_error *error)
{
	struct exg_asm_unit *unit = &assembler->unit;

	while (assembler->next_span == unit->spans.count) {
		assembler->next_span = unit->spans.count = 0;
		if (assembler->encoder.flow.count)
			exg_flow_index_clear(&assembler->encoder.flow);

		enum exg_read result = read_spans(assembler, error);

		if (result != EXG_READ_OK)
			return result;
	}
	assembler->encoder.code.span = &unit->spans.items[assembler->next_span++];
	assembler->in_file++;
	assembler->in_all++;
	name_snippet(assembler);
	assembler->failure.cause = unit->failure.cause;
	if (unit->failure.cause != EXG_NO_FAILURE)
		assembler->failure = unit->failure;
	else if (read_setup(assembler) && !exg_snippet_header_skips(unit->header))
		exg_asm_unit_check_span(unit, assembler->encoder.code.span, &assembler->failure);
	return EXG_READ_OK;
}

size_t exg_assembler_left_out(const struct exg_assembler *assembler)
{
	return assembler->unit.left_out;
}

static const char *failure_text(const struct exg_asm_failure *failure)
{
	return failure->cause == EXG_NO_FAILURE ? NULL : failure->error.text;
}

const struct exg_snippet *exg_assembler_snippet(struct exg_assembler *assembler)
{
	const struct exg_asm_unit *unit = &assembler->unit;
	struct exg_snippet *snippet = &assembler->listing.snippet;

	*snippet = (struct exg_snippet){
		.name = exg_row_get(unit->header, *exg_row_get(unit->header, EXG_COL_NAME)
	                                                  ? EXG_COL_NAME
	                                                  : EXG_COL_OPCODE),
		.function = exg_row_get(unit->header, EXG_COL_FUNCTION),
		.failure = failure_text(&assembler->failure),
	};
	if (!snippet->failure)
		exg_asm_listing_fill(&assembler->listing, assembler->encoder.code,
		                     unit->options.intel_text);
	return snippet;
}

struct exg_encoded exg_assembler_encode(struct exg_assembler *assembler)
{
	struct exg_asm_unit *unit = &assembler->unit;
	struct exg_asm_failure *failure = &assembler->failure;
	const bool binary = unit->program.form == EXG_FROM_BINARY;

	if (failure->cause == EXG_NO_FAILURE && !exg_snippet_header_skips(unit->header))
		exg_callees_find(&unit->program, assembler->encoder.code.span,
		                 &assembler->encoder.callees);

	const struct exg_row *row = exg_encode(&assembler->encoder, unit->header);

	/* In a stream of snippets with headers, one that does not assemble is only a row. */
	return (struct exg_encoded){
		.row = row,
		.failure = failure_text(failure),
		.bad_input =
			failure->cause == EXG_BAD_ANNOTATION ||
			(failure->cause == EXG_PAST_LIMIT && !binary) ||
			(failure->cause == EXG_BAD_SYNTAX && !unit->source.has_header && !binary),
	};
}
