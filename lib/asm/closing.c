#include "asm/spans.h"

/* Constants before or after the code, in its section, are not to be run. */
static void trim_constants(const struct exg_program *program, struct exg_asm_span *span)
{
	const struct exg_asm_piece *pieces = program->items;
	size_t code = span->first, code_end = span->end;

	while (code < span->end &&
	       (pieces[code].written_as_data || pieces[code].kind == EXG_PIECE_PADDING))
		code++;
	while (code_end > code && (pieces[code_end - 1].written_as_data ||
	                           pieces[code_end - 1].kind == EXG_PIECE_PADDING))
		code_end--;
	for (size_t i = code, first = span->first, end = span->end; i < code_end; i++) {
		size_t target = pieces[i].target;

		if (exg_flow_of(&pieces[i]) != EXG_STRAIGHT || target == EXG_NOWHERE)
			continue;
		if (target >= pieces[first].position && target < pieces[code].position)
			span->first = code;
		if (code_end < end && target >= pieces[code_end].position &&
		    target < exg_piece_end(&pieces[end - 1]))
			span->end = code_end;
	}
}

/* The label that a branch names, unless it is one that LLVM made for a number. */
static const char *label_of(const struct exg_program *program, const struct exg_asm_piece *branch)
{
	const char *label = strrchr(exg_program_text(program, branch->text), ' ');

	return branch->symbolic && label && !exg_starts_with(label + 1, ".Ltmp") ? label + 1 : NULL;
}

/* `top` is where the span began before its alignment was trimmed. */
static bool closes(const struct exg_asm_span *span, const struct exg_asm_piece *last, size_t top,
                   size_t start)
{
	if (exg_flow_of(last) == EXG_RETURN)
		return span->kind == EXG_SPAN_FUNCTION;
	if (exg_flow_of(last) != EXG_BRANCH && exg_flow_of(last) != EXG_JUMP)
		return false;
	/* A compiler may move a few of the loop's instructions above the region's marker. */
	return last->target <= start && (last->target >= top || (span->kind == EXG_SPAN_MARKED &&
	                                                         exg_flow_of(last) == EXG_BRANCH));
}

void exg_span_close(const struct exg_program *program, struct exg_asm_span *span)
{
	const struct exg_asm_piece *pieces = program->items;
	size_t top = pieces[span->first].position;

	trim_constants(program, span);
	while (span->first < span->end && pieces[span->first].kind == EXG_PIECE_PADDING)
		span->first++;
	span->closing = span->end;

	size_t last = exg_program_last_code(program, span->first, span->end), closing = last;

	while (closing > span->first && pieces[closing - 1].kind == EXG_PIECE_PREFIX)
		closing--;
	/* A branch that is the whole loop is all there is to measure. */
	if (last == span->end || closing == span->first ||
	    !closes(span, &pieces[last], top, pieces[span->first].position))
		return;
	span->closing = closing;
	span->end = last + 1;
	if (!span->name)
		span->name = label_of(program, &pieces[last]);
}
