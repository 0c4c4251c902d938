#include "asm/assemble.h"

#include <stdlib.h>
#include <string.h>

#include "asm/encode.h"
#include "asm/unit.h"
#include "base/alloc.h"

struct exg_assembler {
	struct exg_assembler_options options;
	char *const *paths;
	size_t path_count, next_path;
	struct exg_source_reader reader;
	const char *file;
	size_t in_file, in_all; /* snippets so far */
	struct exg_map names;   /* taken from regions and labels */

	struct exg_lines lines;
	struct exg_asm_unit unit;
	size_t next_span;

	/* The present snippet. */
	const struct exg_asm_span *span;
	struct exg_buffer name;
	struct exg_snippet_setup setup;
	struct exg_asm_failure failure;

	struct exg_encoder encoder;
	struct exg_snippet snippet;
	struct {
		struct exg_instruction *items;
		size_t count, capacity;
	} instructions;
};

struct exg_assembler *exg_assembler_open(struct exg_target *target,
                                         struct exg_assembler_options options, size_t count,
                                         char *const *paths)
{
	static char *const standard_input[] = {"-"};
	struct exg_assembler *assembler = exg_alloc(1, sizeof *assembler);

	assembler->options = options;
	assembler->paths = count ? paths : standard_input;
	assembler->path_count = count ? count : 1;
	assembler->lines.known.target = assembler->unit.program.target = target;
	assembler->encoder.side.target = target;
	assembler->encoder.lines = &assembler->lines;
	return assembler;
}

static void start_file(struct exg_assembler *assembler, struct exg_input *input)
{
	assembler->reader.input = input;
	assembler->reader.line_by_line = assembler->options.hex;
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
	exg_snippet_setup_free(&assembler->setup);
	exg_encoder_free(&assembler->encoder);
	free(assembler->instructions.items);
	free(assembler);
}

static bool open_next_file(struct exg_assembler *assembler, struct exg_error *error)
{
	static const char *const refusals[EXG_INPUT_UNKNOWN + 1] = {
		[EXG_INPUT_TABLE] =
			"this is a table, not assembly; pipe it to exg-run or exg-report",
		[EXG_INPUT_YAML] = "this is YAML, not assembly; pipe it through exg-yaml",
		[EXG_INPUT_BINARY] =
			"this is a binary file, not assembly; pipe it through objdump -d",
	};
	struct exg_input *input = exg_input_open(assembler->paths[assembler->next_path++], error);

	if (!input)
		return false;
	start_file(assembler, input);

	const char *refusal = refusals[exg_input_kind(input)];

	return !refusal || exg_fail(error, "%s: %s", assembler->file, refusal);
}

static enum exg_read read_source(struct exg_assembler *assembler, struct exg_error *error)
{
	for (;;) {
		if (assembler->reader.input) {
			enum exg_read result =
				exg_source_read(&assembler->reader, &assembler->unit.source, error);

			if (result != EXG_READ_END)
				return result;
			exg_source_reader_close(&assembler->reader);
		}
		if (assembler->next_path == assembler->path_count)
			break;
		if (!open_next_file(assembler, error))
			return EXG_READ_FAILED;
	}
	if (assembler->in_all)
		return EXG_READ_END;
	exg_fail(error, "%s: no snippets; the input is empty", assembler->file);
	return EXG_READ_FAILED;
}

/* A name identifies what is measured, so a label that comes again gets the ordinal too. */
static void name_snippet(struct exg_assembler *assembler)
{
	const char *given = exg_snippet_header_get(&assembler->unit.header, EXG_COL_NAME);
	const char *found = assembler->span->name;
	struct exg_buffer *name = &assembler->name;
	size_t known = assembler->names.count;

	exg_buffer_clear(name);
	if (*given || exg_asm_unit_is_generated(&assembler->unit))
		exg_buffer_puts(name, given);
	else if (!found)
		exg_buffer_printf(name, "%s#%zu", assembler->file, assembler->in_file);
	else if (exg_map_add(&assembler->names, found, strlen(found)) == known)
		exg_buffer_puts(name, found);
	else
		exg_buffer_printf(name, "%s (%s#%zu)", found, assembler->file, assembler->in_file);
}

static bool read_setup(struct exg_assembler *assembler)
{
	const struct exg_asm_unit *unit = &assembler->unit;
	const struct exg_asm_span *span = assembler->span;
	size_t last = unit->source.count;

	if (span->region)
		last = span->region->end;
	else if (unit->spans.count > 1)
		last = unit->program.items[span->end - 1].line;
	/* In a file of hex, an annotation holds for all the lines below it. */
	if (!assembler->options.hex)
		exg_snippet_setup_clear(&assembler->setup);
	return exg_snippet_setup_read(&assembler->setup, &unit->source, &unit->regions,
	                              span->region, last, &assembler->failure.error) ||
	       exg_failed(&assembler->failure, EXG_BAD_ANNOTATION);
}

enum exg_read exg_assembler_next(struct exg_assembler *assembler, struct exg_error *error)
{
	struct exg_asm_unit *unit = &assembler->unit;

	if (assembler->next_span == unit->spans.count) {
		enum exg_read result = read_source(assembler, error);

		if (result != EXG_READ_OK)
			return result;
		exg_asm_unit_build(unit, &assembler->lines, assembler->options);
		assembler->next_span = 0;
	}
	assembler->span = &unit->spans.items[assembler->next_span++];
	assembler->in_file++;
	assembler->in_all++;
	name_snippet(assembler);
	assembler->failure.cause = unit->failure.cause;
	if (unit->failure.cause != EXG_NO_FAILURE)
		assembler->failure = unit->failure;
	else if (read_setup(assembler) && !exg_asm_unit_is_skipped(unit))
		exg_asm_unit_check_span(unit, assembler->span, &assembler->failure);
	return EXG_READ_OK;
}

static const char *failure_text(const struct exg_asm_failure *failure)
{
	return failure->cause == EXG_NO_FAILURE ? NULL : failure->error.text;
}

const struct exg_snippet *exg_assembler_snippet(struct exg_assembler *assembler)
{
	const struct exg_asm_unit *unit = &assembler->unit;
	struct exg_snippet *snippet = &assembler->snippet;

	*snippet = (struct exg_snippet){
		.name = assembler->name.length
	                        ? assembler->name.data
	                        : exg_snippet_header_get(&unit->header, EXG_COL_OPCODE),
		.failure = failure_text(&assembler->failure),
	};
	assembler->instructions.count = 0;
	for (size_t i = assembler->span->first; !snippet->failure && i < assembler->span->end;
	     i++) {
		const struct exg_asm_piece *piece = &unit->program.items[i];
		struct exg_origin at = exg_source_origin(&unit->source, piece->line);

		if (piece->kind == EXG_PIECE_UNDECODED && !snippet->undecoded_line)
			snippet->undecoded_line = at.line;
		if (piece->kind == EXG_PIECE_INSTRUCTION || piece->kind == EXG_PIECE_PREFIX)
			*EXG_PUSH(&assembler->instructions) = (struct exg_instruction){
				.inst = piece->inst,
				.bytes = exg_program_bytes(&unit->program, piece->position),
				.size = piece->size,
				.text = exg_program_text(&unit->program, piece->text),
				.comment = exg_source_comment(&unit->source, piece->line),
				.at = at,
			};
	}
	snippet->instructions = assembler->instructions.items;
	snippet->count = assembler->instructions.count;
	return snippet;
}

struct exg_encoded exg_assembler_encode(struct exg_assembler *assembler)
{
	const struct exg_asm_unit *unit = &assembler->unit;
	struct exg_asm_failure *failure = &assembler->failure;
	struct exg_excerpt code = {&unit->source, &unit->program, assembler->span};

	exg_encoder_start(&assembler->encoder, &unit->header, exg_buffer_text(&assembler->name));
	if (failure->cause == EXG_NO_FAILURE && !exg_asm_unit_is_skipped(unit))
		exg_encoder_add_code(&assembler->encoder, code, &assembler->setup, failure);
	/* In a stream of snippets with headers, one that does not assemble is only a row. */
	return (struct exg_encoded){
		.row = exg_encoder_finish(&assembler->encoder, unit->source.at, failure),
		.failure = failure_text(failure),
		.bad_input = failure->cause == EXG_BAD_ANNOTATION ||
	                     failure->cause == EXG_PAST_LIMIT ||
	                     (failure->cause == EXG_BAD_SYNTAX && !unit->source.has_header),
	};
}
