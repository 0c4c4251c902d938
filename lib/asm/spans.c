#include "asm/spans.h"

#include <stdlib.h>
#include <string.h>

#include "asm/loops.h"
#include "base/alloc.h"
#include "base/text.h"

static void find_sections(const struct exg_program *program, struct exg_asm_spans *sections)
{
	for (size_t first = 0, end; first < program->count; first = end) {
		bool has_code = false;

		for (end = first; end < program->count &&
		                  program->items[end].section == program->items[first].section;
		     end++)
			has_code |= program->items[end].kind != EXG_PIECE_PADDING;
		if (has_code)
			*EXG_PUSH(sections) = (struct exg_asm_span){.first = first, .end = end};
	}
}

static size_t first_after_line(const struct exg_program *program, struct exg_asm_span within,
                               size_t line)
{
	while (within.first < within.end) {
		size_t middle = (within.first + within.end) / 2;

		if (program->items[middle].line <= line)
			within.first = middle + 1;
		else
			within.end = middle;
	}
	return within.first;
}

static struct exg_asm_span span_of_region(const struct exg_program *program,
                                          const struct exg_asm_spans *sections,
                                          const struct exg_region *region)
{
	struct exg_asm_span span = {.name = *region->name ? region->name : NULL, .region = region};

	for (size_t i = 0; i < sections->count; i++) {
		size_t first = first_after_line(program, sections->items[i], region->begin);
		size_t end = first_after_line(program, sections->items[i], region->end);

		if (first >= end)
			continue;
		span.split = span.end > 0;
		span.first = first;
		span.end = end;
	}
	return span;
}

/* A return that no call within explains is a function's. */
static bool looks_compiled(const struct exg_program *program)
{
	bool returns = false, calls = false;

	for (size_t i = 0; i < program->count; i++) {
		const struct exg_asm_piece *piece = &program->items[i];

		returns |= piece->flow == EXG_RETURN;
		calls |= piece->flow == EXG_CALL && piece->target != EXG_NOWHERE;
	}
	return program->compiled || (returns && !calls);
}

/* The last piece of [first, end) that is not padding, or end. */
static size_t last_code(const struct exg_program *program, size_t first, size_t end)
{
	for (size_t i = end; i > first; i--)
		if (program->items[i - 1].kind != EXG_PIECE_PADDING)
			return i - 1;
	return end;
}

/* Where the directives were filtered out, as web tools do, a function is a label that is not
 * local and that no code runs into. */
static bool starts_function(const struct exg_program *program, const struct exg_asm_label *label,
                            size_t first, size_t at)
{
	size_t before = last_code(program, first, at);

	return label->function || (!exg_starts_with(exg_program_text(program, label->name), ".L") &&
	                           (before == at || program->items[before].flow == EXG_RETURN));
}

static void find_functions(const struct exg_program *program, struct exg_asm_span section,
                           struct exg_asm_spans *spans)
{
	size_t found_before = spans->count;

	for (size_t i = 0; i < program->labels.count; i++) {
		const struct exg_asm_label *label = &program->labels.items[i];

		if (label->section != program->items[section.first].section)
			continue;

		size_t at = exg_program_find(program, section.first, section.end, label->position);
		struct exg_asm_span *last =
			spans->count > found_before ? &spans->items[spans->count - 1] : NULL;

		if (at == section.end || (last && last->first == at) ||
		    !starts_function(program, label, section.first, at))
			continue;
		if (last)
			last->end = at;
		else if (last_code(program, section.first, at) != at)
			*EXG_PUSH(spans) = (struct exg_asm_span){.first = section.first, .end = at};
		*EXG_PUSH(spans) = (struct exg_asm_span){
			at, section.end, exg_program_text(program, label->name), .function = true};
	}
	if (spans->count == found_before)
		*EXG_PUSH(spans) = section;
}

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

		if (pieces[i].flow != EXG_STRAIGHT || target == EXG_NOWHERE)
			continue;
		if (target >= pieces[first].position && target < pieces[code].position)
			span->first = code;
		if (code_end < end && target >= pieces[code_end].position &&
		    target < pieces[end - 1].position + pieces[end - 1].size)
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
	if (last->flow == EXG_RETURN)
		return span->function;
	if (last->flow != EXG_BRANCH && last->flow != EXG_JUMP)
		return false;
	/* A compiler may move a few of the loop's instructions above the region's marker. */
	return last->target <= start &&
	       (last->target >= top || (span->region && last->flow == EXG_BRANCH));
}

static void find_closing(const struct exg_program *program, struct exg_asm_span *span)
{
	const struct exg_asm_piece *pieces = program->items;
	size_t top = pieces[span->first].position;

	trim_constants(program, span);
	while (span->first < span->end && pieces[span->first].kind == EXG_PIECE_PADDING)
		span->first++;
	span->closing = span->end;

	size_t last = last_code(program, span->first, span->end), closing = last;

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

static bool is_held(const struct exg_asm_spans *spans, size_t piece)
{
	for (size_t i = 0; i < spans->count; i++)
		if (piece >= spans->items[i].first && piece < spans->items[i].end)
			return true;
	return false;
}

static void add_stray_error(const struct exg_program *program, struct exg_asm_spans *spans)
{
	for (size_t i = 0; i < program->count; i++) {
		const struct exg_asm_piece *piece = &program->items[i];

		if (piece->kind == EXG_PIECE_ERROR && !piece->written_as_data &&
		    !is_held(spans, i)) {
			*EXG_PUSH(spans) = (struct exg_asm_span){.first = i, .end = i + 1};
			return;
		}
	}
}

static void divide(const struct exg_program *program, const struct exg_regions *regions,
                   const struct exg_asm_spans *sections, struct exg_asm_spans *spans)
{
	for (size_t i = 0; i < regions->count; i++)
		*EXG_PUSH(spans) = span_of_region(program, sections, &regions->items[i]);
	if (spans->count || !looks_compiled(program))
		return;
	for (size_t i = 0; i < sections->count; i++)
		exg_loops_find(program, sections->items[i].first, sections->items[i].end, spans);
	for (size_t i = 0, loops = spans->count; loops == 0 && i < sections->count; i++)
		find_functions(program, sections->items[i], spans);
}

void exg_spans_find(const struct exg_program *program, const struct exg_regions *regions,
                    enum exg_division division, struct exg_asm_spans *spans)
{
	spans->count = 0;
	find_sections(program, spans);
	if (division == EXG_AS_WRITTEN) {
		struct exg_asm_spans parts = {0};

		divide(program, regions, spans, &parts);
		if (parts.count) {
			free(spans->items);
			*spans = parts;
			add_stray_error(program, spans);
		}
	}
	if (spans->count == 0)
		*EXG_PUSH(spans) = (struct exg_asm_span){0};
	for (size_t i = 0; i < spans->count; i++) {
		struct exg_asm_span *span = &spans->items[i];

		span->closing = span->end;
		if (division != EXG_AS_GENERATED && span->first < span->end)
			find_closing(program, span);
	}
}
