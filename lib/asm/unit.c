#include "asm/unit.h"

#include <stdlib.h>
#include <string.h>

#include "asm/machine.h"
#include "asm/text.h"
#include "base/text.h"
#include "snippet/dialect.h"
#include "snippet/hex.h"
#include "snippet/objdump.h"

void exg_asm_unit_free(struct exg_asm_unit *unit)
{
	exg_source_free(&unit->source);
	exg_snippet_header_free(&unit->header);
	exg_program_free(&unit->program);
	free(unit->regions.items);
	free(unit->spans.items);
}

bool exg_asm_unit_is_generated(const struct exg_asm_unit *unit)
{
	return *exg_snippet_header_get(&unit->header, EXG_COL_OPCODE);
}

bool exg_asm_unit_is_skipped(const struct exg_asm_unit *unit)
{
	const char *status = exg_snippet_header_get(&unit->header, EXG_COL_STATUS);

	return *status && !exg_equal(status, "ok");
}

static bool read_annotations(struct exg_asm_unit *unit, struct exg_error *error)
{
	const struct exg_source *source = &unit->source;

	for (size_t i = 0; i < source->annotated_count; i++) {
		size_t line = source->annotated[i];
		const char *arguments = exg_source_arguments(source, line);
		struct exg_origin at = exg_source_origin(source, line);
		enum exg_annotation annotation = source->items[line].annotation;

		if (annotation == EXG_MISTYPED)
			return exg_annotation_mistyped(arguments, at, error);
		if (annotation == EXG_HEADER &&
		    !exg_snippet_header_parse(&unit->header, arguments, at, error))
			return false;
	}
	return exg_regions_find(source, &unit->regions, error);
}

static bool assemble(struct exg_asm_unit *unit, struct exg_lines *lines,
                     struct exg_assembler_options options)
{
	const struct exg_source *source = &unit->source;

	if (options.hex)
		return exg_hex_to_program(source, &unit->program, &unit->failure);
	if (exg_asm_unit_is_generated(unit) && options.syntax != EXG_SYNTAX_INTEL) {
		if (exg_lines_assemble(lines, source, &unit->program, &unit->failure))
			return true;
		if (unit->failure.cause != EXG_NO_FAILURE)
			return false;
		exg_program_clear(&unit->program);
	}

	enum exg_dump_style dump = exg_dump_style(source);

	if (dump == EXG_DUMP_WITH_BYTES)
		return exg_dump_to_program(source, &unit->program, &unit->failure);

	struct exg_text_options text = {
		.intel = options.syntax == EXG_SYNTAX_AUTO ? exg_looks_intel(source)
	                                                   : options.syntax == EXG_SYNTAX_INTEL,
		.dump = dump == EXG_DUMP_WITHOUT_BYTES,
		.generated = exg_asm_unit_is_generated(unit),
	};

	return exg_text_to_program(lines, source, text, &unit->program, &unit->failure);
}

void exg_asm_unit_build(struct exg_asm_unit *unit, struct exg_lines *lines,
                        struct exg_assembler_options options)
{
	enum exg_division division = options.hex ? EXG_AS_ONE : EXG_AS_WRITTEN;

	unit->failure.cause = EXG_NO_FAILURE;
	exg_snippet_header_clear(&unit->header);
	exg_program_clear(&unit->program);
	if (!read_annotations(unit, &unit->failure.error))
		exg_failed(&unit->failure, EXG_BAD_ANNOTATION);
	else if (unit->source.has_code && !exg_asm_unit_is_skipped(unit) &&
	         !assemble(unit, lines, options))
		exg_program_clear(&unit->program);
	if (unit->source.has_header || unit->failure.cause != EXG_NO_FAILURE)
		division = exg_asm_unit_is_generated(unit) ? EXG_AS_GENERATED : EXG_AS_ONE;
	if (division != EXG_AS_WRITTEN)
		unit->regions.count = 0;
	exg_spans_find(&unit->program, &unit->regions, division, &unit->spans);
}

/* For a line that was meant for another stage or option. */
static const char *advice_on(const char *code)
{
	struct exg_buffer bytes = {0};
	struct exg_error ignored;
	unsigned opcode;
	bool hex = exg_hex_parse(code, (struct exg_origin){"", 0}, &bytes, &ignored) &&
	           strpbrk(code, "0123456789");

	exg_buffer_free(&bytes);
	if (hex)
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
		return exg_fail_at(exg_blame(failure, EXG_BAD_SYNTAX), at,
		                   "no instructions in this %s",
		                   span->region ? "region" : "snippet");
	if (span->split)
		return exg_fail_at(exg_blame(failure, EXG_BAD_ANNOTATION), at,
		                   "this region has code in several sections; end it sooner");
	for (size_t i = span->first; i < span->end; i++) {
		const struct exg_asm_piece *piece = &unit->program.items[i];
		const char *code = exg_source_code(source, piece->line);

		if (piece->kind == EXG_PIECE_ERROR)
			return exg_fail_at(exg_blame(failure, EXG_BAD_SYNTAX),
			                   exg_source_origin(source, piece->line),
			                   "'%.120s': %.300s%s", code,
			                   exg_program_text(&unit->program, piece->text),
			                   piece->written_as_data ? "" : advice_on(code));
	}
	return true;
}
