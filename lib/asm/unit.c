#include "asm/spans.h"

void exg_asm_unit_free(struct exg_asm_unit *unit)
{
	exg_source_free(&unit->source);
	exg_row_free(unit->header);
	exg_program_free(&unit->program);
	free(unit->regions.items);
	free(unit->spans.items);
	free(unit->filter.found);
	exg_buffer_free(&unit->filter.advice);
}

bool exg_asm_unit_is_generated(const struct exg_asm_unit *unit)
{
	return *exg_row_get(unit->header, EXG_COL_OPCODE);
}

static bool read_annotations(struct exg_asm_unit *unit, struct exg_error *error)
{
	const struct exg_source *source = &unit->source;

	for (size_t i = 0; i < source->annotated.count; i++) {
		size_t line = source->annotated.items[i];
		const char *arguments = exg_source_arguments(source, line);
		struct exg_origin at = exg_source_origin(source, line);
		enum exg_annotation annotation = source->items[line].annotation;

		if (annotation == EXG_MISTYPED)
			return exg_annotation_mistyped(arguments, at, error);
		if (annotation == EXG_HEADER &&
		    !exg_snippet_header_parse(unit->header, arguments, at, error))
			return false;
	}
	return exg_regions_find(source, unit->options.as_mca, &unit->regions, error);
}

/* Texts that people give in place of assembly, by the lines that they have. */
static const struct {
	const char *patterns;
	bool on_most_lines;
	const char *message;
} foreign_texts[] = {
	{"target?datalayout* define?*@*", false,
         "this is LLVM IR, not assembly; compile it with clang -S"},
	{"*{ } *(*)*{*;*}", false,
         "this is source code, such as C, not assembly; compile it, and give the object or the -S "
         "output"},
	{"[0-9][0-9a-f][0-9a-f][0-9a-f]*[g-w]* 0x????*[g-w]*", true,
         "this looks like a listing, in a form that is not known; give the program itself, or "
         "objdump -d of it"},
};

/* A text that does not assemble may not be meant to. Then one message serves for all its lines. */
static bool is_meant_as_assembly(struct exg_asm_unit *unit)
{
	enum { MOST_LINES = 1000, LONGEST_LINE = 200 };
	const struct exg_program *program = &unit->program;
	size_t errors = 0;

	for (size_t i = 0; i < program->count; i++)
		errors += program->items[i].kind == EXG_PIECE_ERROR;
	if (unit->failure.cause != EXG_BAD_SYNTAX && 2 * errors <= program->count)
		return true;
	EXG_EACH_OF (text, foreign_texts) {
		size_t lines = 0, matches = 0;

		for (size_t line = 0; line < unit->source.count && lines < MOST_LINES; line++) {
			const char *code = exg_source_code(&unit->source, line);

			lines += *code != '\0';
			matches += strlen(code) < LONGEST_LINE && exg_matches(text->patterns, code);
		}
		if (matches > (text->on_most_lines ? lines / 2 : 0))
			return exg_refuse(&unit->failure, EXG_BAD_SYNTAX,
			                  (struct exg_origin){unit->source.at.file, 0}, "%s",
			                  text->message);
	}
	return true;
}

static bool assemble(struct exg_asm_unit *unit, struct exg_lines *lines)
{
	const struct exg_source *source = &unit->source;
	const enum exg_syntax syntax = unit->options.syntax;
	struct exg_text_options text = {.intel = syntax == EXG_SYNTAX_INTEL,
	                                .generated = exg_asm_unit_is_generated(unit)};

	if (unit->options.hex)
		return exg_hex_to_program(source, &unit->program, unit->header, &unit->failure);
	if (text.generated && !text.intel) {
		if (exg_lines_assemble(lines, source, &unit->program, &unit->failure))
			return true;
		if (unit->failure.cause != EXG_NO_FAILURE)
			return false;
		exg_program_clear(&unit->program);
	}
	text.dump = exg_dump_form_of(source);
	if (text.dump.has_bytes)
		return exg_dump_to_program(source, text.dump, &unit->program, &unit->failure);
	if (syntax == EXG_SYNTAX_AUTO)
		text.intel = text.dump.is_dump ? text.dump.intel : exg_looks_intel(source);

	const bool assembled =
		exg_text_to_program(lines, source, text, &unit->program, &unit->failure);

	return (text.dump.is_dump || source->has_header || is_meant_as_assembly(unit)) && assembled;
}

/* Any mistake among the annotations is reported with the snippet that they bear on. */
static struct exg_given given_anywhere(const struct exg_asm_unit *unit)
{
	EXG_SCOPED(snippet_setup) setup = {0};
	struct exg_error ignored;

	exg_snippet_setup_read(&setup, &unit->source, &unit->regions, NULL, unit->source.count,
	                       &ignored);
	return (struct exg_given){exg_initial_values_defined(&setup.registers),
	                          setup.memory.length};
}

/* Moves on to the next way to find snippets; false when none is left. */
static bool try_next_division(struct exg_asm_unit *unit)
{
	const bool has_functions = unit->program.compiled || unit->filter.count;

	if (unit->division == EXG_AS_MARKED)
		unit->division =
			has_functions && !unit->options.whole ? EXG_AS_LOOPS : EXG_AS_WHOLE;
	else if (unit->division == EXG_AS_LOOPS)
		unit->division = EXG_AS_FUNCTIONS;
	else
		return false;
	unit->next_function = unit->divider.left_out = 0;
	return true;
}

static void start_dividing(struct exg_asm_unit *unit)
{
	exg_functions_select(&unit->program, &unit->filter);
	unit->division = unit->options.blocks ? EXG_AS_BLOCKS : EXG_AS_MARKED;
	unit->divider = (struct exg_divider){
		.program = &unit->program,
		.regions = &unit->regions,
		.filtered = unit->filter.count,
		.keeps_surroundings = unit->options.as_mca || unit->options.whole,
		.given = given_anywhere(unit),
	};
}

static void drop_empty_regions(struct exg_asm_spans *spans)
{
	size_t kept = 0;

	EXG_EACH (span, spans)
		if (span->first < span->end)
			spans->items[kept++] = *span;
	spans->count = kept ? kept : spans->count;
}

static void divide_text(struct exg_asm_unit *unit)
{
	exg_functions_find(&unit->program);
	start_dividing(unit);
	do
		exg_spans_find(&unit->divider, unit->division, &unit->spans);
	while (!unit->spans.count && try_next_division(unit));
	unit->left_out += unit->divider.left_out;
	if (unit->options.as_mca)
		drop_empty_regions(&unit->spans);
	exg_spans_add_stray_errors(&unit->program, &unit->spans);
	if (unit->spans.count == 0 && !unit->filter.count && !unit->options.blocks)
		exg_spans_find(&unit->divider, EXG_AS_ONE, &unit->spans);
}

static void start_source(struct exg_asm_unit *unit)
{
	unit->failure.cause = EXG_NO_FAILURE;
	unit->regions.count = unit->spans.count = 0;
	exg_row_reset(unit->header, unit->source.at);
	exg_program_clear(&unit->program);
}

void exg_asm_unit_build(struct exg_asm_unit *unit, struct exg_lines *lines)
{
	struct exg_divider as_one = {.program = &unit->program};

	start_source(unit);
	if (!read_annotations(unit, &unit->failure.error))
		exg_failed(&unit->failure, EXG_BAD_ANNOTATION);
	else if (unit->source.has_code && !exg_snippet_header_skips(unit->header) &&
	         !assemble(unit, lines))
		exg_program_clear(&unit->program);

	if (unit->failure.cause == EXG_NO_FAILURE && !unit->source.has_header &&
	    !unit->options.hex) {
		divide_text(unit);
	} else if (unit->failure.cause != EXG_NO_FAILURE || unit->filter.count == 0) {
		unit->regions.count = 0;
		exg_spans_find(&as_one,
		               exg_asm_unit_is_generated(unit) ? EXG_AS_GENERATED : EXG_AS_ONE,
		               &unit->spans);
	}
}

bool exg_asm_unit_open_binary(struct exg_asm_unit *unit, const char *file, const void *bytes,
                              size_t size, struct exg_error *error)
{
	start_source(unit);
	exg_source_make_empty(&unit->source, file);
	if (unit->options.hex)
		return exg_fail(error, "%s: this is a binary file, not hex; leave --hex out", file);
	if (!exg_binary_to_program(file, bytes, size, &unit->program, error))
		return exg_locate(error, unit->source.at);
	start_dividing(unit);
	unit->next_function = 0;
	unit->has_snippets = false;
	return true;
}

static void divide_function(struct exg_asm_unit *unit, struct exg_asm_function *function)
{
	struct exg_program *program = &unit->program;

	if (!function->selected ||
	    (unit->division == EXG_AS_MARKED &&
	     !exg_may_hold_marker(exg_program_bytes(program, function->position), function->size)))
		return;
	program->count = 0;
	exg_buffer_clear(&program->texts);
	exg_binary_decode(program, function);
	unit->divider.only = function;
	exg_spans_find(&unit->divider, unit->division, &unit->spans);
}

bool exg_asm_unit_advance(struct exg_asm_unit *unit)
{
	struct exg_program *program = &unit->program;

	while (program->form == EXG_FROM_BINARY && unit->spans.count == 0) {
		if (unit->next_function < program->functions.count) {
			divide_function(unit, &program->functions.items[unit->next_function++]);
		} else if (unit->has_snippets || !try_next_division(unit)) {
			unit->left_out += unit->divider.left_out;
			unit->divider.left_out = 0;
			break;
		}
	}
	unit->has_snippets |= unit->spans.count;
	return unit->spans.count;
}

/* For a line that was meant for another stage or option. */
static const char *advice_on(const char *code)
{
	EXG_SCOPED(buffer) bytes = {0};
	struct exg_error ignored;
	unsigned opcode;

	if (exg_hex_parse(code, &bytes, &ignored) && strpbrk(code, "0123456789"))
		return "; this is machine code, so give --hex";
	if (exg_opcode_find(code, &opcode) && strpbrk(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		return "; this is an opcode's name, so pipe it through exg-gen --opcode -";
	return "";
}

bool exg_asm_unit_check_span(const struct exg_asm_unit *unit, const struct exg_asm_span *span,
                             struct exg_asm_failure *failure)
{
	const struct exg_source *source = &unit->source;
	struct exg_origin at =
		span->region ? exg_source_origin(source, span->region->begin) : source->at;

	if (span->first == span->end)
		return exg_refuse(failure, EXG_BAD_SYNTAX, at, "no instructions in this %s",
		                  span->region ? "region" : "snippet");
	if (span->split)
		return exg_refuse(failure, EXG_BAD_ANNOTATION, at,
		                  "this region has code in several sections; end it sooner");
	for (size_t i = span->first; i < span->end; i++) {
		const struct exg_asm_piece *piece = &unit->program.items[i];
		const char *code = exg_source_code(source, piece->line);

		if (piece->kind == EXG_PIECE_ERROR)
			return exg_refuse(failure, EXG_BAD_SYNTAX,
			                  exg_source_origin(source, piece->line),
			                  "'%.120s': %.300s%s", code,
			                  exg_program_text(&unit->program, piece->text),
			                  piece->written_as_data ? "" : advice_on(code));
	}
	return true;
}
