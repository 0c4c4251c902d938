#include "asm/spans.h"

struct loop_search {
	const struct exg_program *program;
	size_t *reached_for; /* for each piece, the last backward branch whose top leads to it */
	size_t first;
};

static bool jumps_within(const struct exg_asm_piece *piece)
{
	return (exg_flow_of(piece) == EXG_BRANCH || exg_flow_of(piece) == EXG_JUMP) &&
	       piece->target != EXG_NOWHERE;
}

/* Any other indirect jump may be a switch, whose cases follow it. */
static bool is_tail_call(const struct exg_asm_piece *piece)
{
	return exg_flow_of(piece) == EXG_INDIRECT_JUMP && piece->relative >= 0;
}

/* Compilers also jump backward out of cold code. Only a branch that its target leads back to,
 * without leaving the stretch between the two, closes a loop. */
static bool closes_loop(struct loop_search *search, size_t top, size_t closing)
{
	const struct exg_asm_piece *pieces = search->program->items;
	size_t *reached_for = search->reached_for, mark = closing + 1, furthest = top;

	reached_for[top - search->first] = mark;
	for (size_t i = top; i < closing && i <= furthest; i++) {
		const struct exg_asm_piece *piece = &pieces[i];
		bool stops = exg_flow_of(piece) == EXG_JUMP || exg_flow_of(piece) == EXG_RETURN ||
		             is_tail_call(piece);
		size_t next[] = {stops ? i : i + 1, i};

		if (reached_for[i - search->first] != mark)
			continue;
		if (jumps_within(piece) && piece->target <= pieces[closing].position)
			next[1] = exg_program_find(search->program, i, closing, piece->target);
		for (size_t n = 0; n < EXG_COUNT(next); n++) {
			reached_for[next[n] - search->first] = mark;
			furthest = MAX(furthest, next[n]);
		}
	}
	return reached_for[closing - search->first] == mark;
}

static bool returns_within(const struct exg_program *program, size_t first, size_t end)
{
	while (first < end && exg_flow_of(&program->items[first]) != EXG_RETURN)
		first++;
	return first < end;
}

void exg_loops_find(const struct exg_program *program, size_t first, size_t end,
                    struct exg_asm_spans *spans)
{
	struct loop_search search = {program, exg_alloc(end - first, sizeof(size_t)), first};
	size_t found_before = spans->count;

	for (size_t i = first; i < end; i++) {
		const struct exg_asm_piece *piece = &program->items[i];

		if (!jumps_within(piece) || piece->target > piece->position ||
		    piece->target < program->items[first].position)
			continue;

		size_t top = exg_program_find(program, first, i, piece->target);
		/* Loops are found in order of their tops too, so the last is the one to compare. */
		struct exg_asm_span *last =
			spans->count > found_before ? &spans->items[spans->count - 1] : NULL;
		bool overlaps = last && top < last->end;

		if ((last && top < last->first) || (overlaps && returns_within(program, top, i)) ||
		    !closes_loop(&search, top, i))
			continue;
		if (last && top == last->first)
			last->end = i + 1;
		else
			*EXG_PUSH(spans) = (struct exg_asm_span){.first = top, .end = i + 1};
	}
	free(search.reached_for);
}
