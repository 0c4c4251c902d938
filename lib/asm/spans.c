#include "asm/spans.h"

static void add_if_code(const struct exg_program *program, struct exg_asm_span span,
                        struct exg_asm_spans *spans)
{
	if (exg_program_last_code(program, span.first, span.end) < span.end)
		*EXG_PUSH(spans) = span;
}

static void find_sections(const struct exg_program *program, struct exg_asm_spans *spans)
{
	for (size_t first = 0, end; first < program->count; first = end) {
		end = exg_program_section_end(program, first);
		add_if_code(program, (struct exg_asm_span){first, .end = end}, spans);
	}
}

static void find_functions(const struct exg_divider *divider, struct exg_asm_spans *spans)
{
	const struct exg_program *program = divider->program;

	for (size_t i = 0; i < (divider->only ? 1 : program->functions.count); i++) {
		const struct exg_asm_function *function =
			divider->only ? divider->only : &program->functions.items[i];

		if (function->selected)
			add_if_code(program,
			            (struct exg_asm_span){function->first, function->end,
			                                  .kind = function->symbol || divider->only
			                                                  ? EXG_SPAN_FUNCTION
			                                                  : EXG_SPAN_OTHER},
			            spans);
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
	struct exg_asm_span span = {.name = *region->name ? region->name : NULL,
	                            .region = region,
	                            .kind = EXG_SPAN_MARKED};

	EXG_EACH (section, sections) {
		size_t first = region->from_top
		                       ? section->first
		                       : first_after_line(program, *section, region->begin);
		size_t end = first_after_line(program, *section, region->end);

		if (first >= end)
			continue;
		span.split = span.end > 0;
		span.first = first;
		span.end = end;
	}
	return span;
}

static void find_regions(const struct exg_divider *divider, const struct exg_asm_spans *ranges,
                         struct exg_asm_spans *spans)
{
	EXG_EACH (region, divider->regions) {
		struct exg_asm_span span = span_of_region(divider->program, ranges, region);

		if (span.first < span.end || !divider->filtered)
			*EXG_PUSH(spans) = span;
	}
}

static size_t count_instructions(const struct exg_program *program,
                                 const struct exg_asm_spans *spans)
{
	size_t count = 0, reach = 0;

	/* Spans that overlap come in order. */
	EXG_EACH (span, spans)
		for (reach = MAX(reach, span->first); reach < span->end; reach++)
			count += program->items[reach].kind == EXG_PIECE_INSTRUCTION;
	return count;
}

static void divide(struct exg_divider *divider, enum exg_division division,
                   const struct exg_asm_spans *ranges, struct exg_asm_spans *spans)
{
	const struct exg_program *program = divider->program;

	if (division == EXG_AS_MARKED)
		find_regions(divider, ranges, spans);

	bool has_regions = spans->count;

	for (size_t i = 0; !has_regions && i < ranges->count; i++) {
		struct exg_asm_span range = ranges->items[i];

		if (division == EXG_AS_MARKED)
			exg_marked_find(program, range.first, range.end, spans);
		else if (division == EXG_AS_BLOCKS)
			exg_blocks_find(program, range.first, range.end, spans);
		else if (division == EXG_AS_LOOPS)
			exg_loops_find(program, range.first, range.end, spans);
		else
			*EXG_PUSH(spans) = range;
	}
	if (division == EXG_AS_LOOPS)
		divider->left_out +=
			count_instructions(program, ranges) - count_instructions(program, spans);
}

/* A loop whose count comes from elsewhere cannot be run to its end, so it becomes the snippet. */
static void narrow(const struct exg_divider *divider, struct exg_asm_span span,
                   struct exg_asm_spans *spans)
{
	const struct exg_program *program = divider->program;
	EXG_AUTOFREE struct exg_asm_spans loops = {0};
	bool keep_whole = true;

	if (span.first < span.end && !span.split)
		exg_loops_find(program, span.first, span.end, &loops);
	EXG_EACH (loop, &loops) {
		if (loop->first == span.first && loop->end == span.end)
			continue;
		span.inner_loop = loop->end - 1;
		keep_whole = keep_whole && exg_sets_own_count(program, &span, loop, divider->given);
	}
	if (keep_whole)
		*EXG_PUSH(spans) = span;
	for (size_t i = 0; !keep_whole && i < loops.count; i++) {
		struct exg_asm_span *loop = EXG_PUSH(spans);

		*loop = loops.items[i];
		loop->region = span.region;
		loop->name = span.region && *span.region->name ? span.region->name : NULL;
		loop->narrowed = true;
		exg_span_close(program, loop);
	}
}

/* Sets each span's function and lead-in. The lead-in stops at the region before, whose code never
 * runs with this one's. */
static void place_in_functions(const struct exg_divider *divider, struct exg_asm_spans *spans)
{
	size_t marked_end = 0;

	for (size_t i = 0; i < spans->count; i++) {
		struct exg_asm_span *span = &spans->items[i];

		if (span->first == span->end)
			continue;
		span->function = divider->only
		                         ? divider->only
		                         : exg_program_function_of(divider->program, span->first);
		span->lead_in = span->function ? span->function->first : span->first;
		if (span->lead_in < marked_end && marked_end <= span->first)
			span->lead_in = marked_end;
		if (span->region && (i + 1 == spans->count || span[1].region != span->region))
			marked_end = span->end;
	}
}

void exg_spans_find(struct exg_divider *divider, enum exg_division division,
                    struct exg_asm_spans *spans)
{
	const struct exg_program *program = divider->program;
	bool one = division == EXG_AS_GENERATED || division == EXG_AS_ONE;
	bool closes = division != EXG_AS_GENERATED && division != EXG_AS_BLOCKS;
	bool narrows = !divider->keeps_surroundings &&
	               (division == EXG_AS_MARKED || division == EXG_AS_WHOLE);
	EXG_AUTOFREE struct exg_asm_spans ranges = {0}, found = {0};

	if (divider->only || divider->filtered || division == EXG_AS_FUNCTIONS ||
	    division == EXG_AS_BLOCKS)
		find_functions(divider, &ranges);
	else
		find_sections(program, &ranges);
	divide(divider, division, &ranges, &found);
	if (one && found.count == 0)
		*EXG_PUSH(&found) = (struct exg_asm_span){0};
	spans->count = 0;
	for (size_t i = 0; i < found.count; i++) {
		struct exg_asm_span span = found.items[i];

		span.closing = span.end;
		if (closes && span.first < span.end)
			exg_span_close(program, &span);
		if (narrows)
			narrow(divider, span, spans);
		else
			*EXG_PUSH(spans) = span;
	}
	place_in_functions(divider, spans);
}

void exg_spans_add_stray_errors(const struct exg_program *program, struct exg_asm_spans *spans)
{
	EXG_AUTOFREE bool *held = exg_alloc(program->count, sizeof *held);

	EXG_EACH (span, spans)
		memset(held + span->first, true, span->end - span->first);
	EXG_EACH (function, &program->functions) {
		size_t at = function->first;

		while (at < function->end &&
		       (held[at] || program->items[at].kind != EXG_PIECE_ERROR ||
		        program->items[at].written_as_data))
			at++;
		if (at < function->end && function->selected)
			*EXG_PUSH(spans) = (struct exg_asm_span){at, at + 1, .closing = at + 1,
			                                         .function = function};
	}
}
