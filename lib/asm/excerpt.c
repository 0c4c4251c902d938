#include "asm/spans.h"

enum { LONGEST_PLACE = 200 }; /* a C++ name must leave room for the message */

bool exg_excerpt_holds(struct exg_excerpt code, size_t position)
{
	const struct exg_asm_piece *pieces = code.program->items,
				   *last = &pieces[code.span->closing - 1];

	if (position == exg_piece_end(last))
		return code.span->end == code.program->count ||
		       code.span->closing < code.span->end ||
		       !pieces[code.span->end].written_as_data ||
		       last->section != pieces[code.span->end].section;
	return position >= pieces[code.span->first].position && position < exg_piece_end(last);
}

void exg_excerpt_place(struct exg_excerpt code, const struct exg_asm_piece *piece,
                       struct exg_buffer *out)
{
	const struct exg_program *program = code.program;

	if (program->form != EXG_FROM_BINARY) {
		exg_buffer_printf(out, "line %lu",
		                  exg_source_origin(code.source, piece->line).line);
		return;
	}

	const struct exg_asm_function *function = exg_program_function_at(program, piece->position);
	const struct exg_object_section *section = &program->object.sections.items[piece->section];

	if (function && function->symbol) {
		const char *symbol = exg_program_name(program, function->symbol);

		exg_function_name(symbol, out);
		exg_buffer_printf(out, "%s+0x%zx", strstr(symbol, ".cold") ? ".cold" : "",
		                  piece->position - function->position);
	} else {
		exg_buffer_printf(out, "%s+0x%" PRIx64, basename(code.source->at.file),
		                  section->address + (piece->position - section->position));
	}
}

const char *exg_excerpt_quote(struct exg_excerpt code, const struct exg_asm_piece *piece)
{
	/* A listing names the callee, where the bytes give only a distance. */
	if (code.program->form == EXG_FROM_DUMP && exg_flow_of(piece) == EXG_CALL) {
		const char *line = exg_source_code(code.source, piece->line),
			   *call = strstr(line, "call");

		if (call)
			return call;
	}
	return piece->symbolic ? exg_source_code(code.source, piece->line)
	                       : exg_program_text(code.program, piece->text);
}

bool exg_excerpt_fail(struct exg_excerpt code, const struct exg_asm_piece *piece,
                      enum exg_failure_cause cause, const char *format, ...)
{
	EXG_SCOPED(buffer) text = {0};
	va_list args;

	if (code.program->form == EXG_FROM_BINARY)
		exg_excerpt_place(code, piece, &text);
	exg_buffer_truncate(&text, LONGEST_PLACE);
	exg_buffer_separate(&text, ": ");
	va_start(args, format);
	exg_buffer_vprintf(&text, format, args);
	va_end(args);
	exg_refuse(code.failure, cause, exg_source_origin(code.source, piece->line), "%s",
	           text.data);
	return false;
}
