#include "asm/constants.h"

#include <stdlib.h>
#include <string.h>

#include "asm/blocks.h"
#include "asm/effects.h"
#include "asm/folding.h"
#include "base/alloc.h"
#include "isa/registers.h"

/* Compilers build a constant in a few steps. The budget, of pieces visited for one register,
 * keeps the time for a function of any size small. */
enum { MOST_STEPS = 6, BUDGET = 20000 };

/* A piece's number, counted from the first that may run before the loop, plus one; 0 for none. */
typedef uint32_t piece_link;

struct constant_search {
	struct exg_named_data *data;
	const struct exg_asm_piece *pieces;
	size_t count;
	piece_link *first_jump, *next_jump; /* the jumps to each piece, as lists */
	unsigned *visited, visit;           /* each walk has a number of its own */
	size_t budget;
	unsigned depth;
	size_t asked_at; /* the instruction whose sources are wanted */
};

struct ways {
	size_t *items;
	size_t count, capacity;
};

static void list_jumps(struct constant_search *search, const struct exg_program *program,
                       size_t first)
{
	for (size_t i = 0; i < search->count; i++) {
		const struct exg_asm_piece *piece = &search->pieces[i];
		size_t target =
			exg_program_find(program, first, first + search->count, piece->target) -
			first;

		if ((piece->flow != EXG_JUMP && piece->flow != EXG_BRANCH) ||
		    target == search->count || piece->target < search->pieces[0].position)
			continue;
		search->next_jump[i] = search->first_jump[target];
		search->first_jump[target] = (piece_link)i + 1;
	}
}

/* Adds the pieces that can run just before this one, apart from those in [first, end). */
static void add_ways_to(const struct constant_search *search, size_t piece, size_t first,
                        size_t end, struct ways *ways)
{
	const struct exg_asm_piece *above = &search->pieces[piece - 1];

	if (above->flow != EXG_JUMP && above->flow != EXG_RETURN && !exg_is_trap(above) &&
	    !exg_piece_is(above, "JMP*") && (piece - 1 < first || piece - 1 >= end))
		*EXG_PUSH(ways) = piece - 1;
	for (piece_link jump = search->first_jump[piece]; jump; jump = search->next_jump[jump - 1])
		if (jump - 1 < first || jump - 1 >= end)
			*EXG_PUSH(ways) = jump - 1;
}

/* Compiled code reads no other register that a call may have changed. */
static bool writes(const struct exg_asm_piece *piece, unsigned slot)
{
	const exg_slots results = EXG_SLOT_BIT(EXG_RAX) | EXG_SLOT_BIT(EXG_RDX) |
	                          EXG_SLOT_BIT(EXG_SLOT_VECTOR) | EXG_SLOT_BIT(EXG_SLOT_VECTOR + 1);
	bool calls = piece->flow == EXG_CALL || piece->flow == EXG_INDIRECT;

	return (calls ? results : exg_effects_of(piece).writes) & EXG_SLOT_BIT(slot);
}

/* Replaces the ways with the last writers of the register on each; false if on some way it comes
 * from outside. */
static bool find_writers(struct constant_search *search, unsigned slot, struct ways *ways)
{
	struct ways writers = {0};
	bool inside = true;

	search->visit++;
	while (inside && ways->count) {
		size_t piece = ways->items[--ways->count];

		if (search->visited[piece] == search->visit)
			continue;
		search->visited[piece] = search->visit;
		if (writes(&search->pieces[piece], slot) &&
		    !exg_starts_marker(search->data->code.program, &search->pieces[piece]))
			*EXG_PUSH(&writers) = piece;
		else if ((inside = piece > 0 && search->budget > 0))
			add_ways_to(search, piece, 0, 0, ways);
		search->budget -= search->budget > 0;
	}
	free(ways->items);
	*ways = writers;
	return inside && writers.count;
}

static bool value_before(struct constant_search *search, unsigned slot, size_t first, size_t end,
                         struct exg_constant *value);

static bool read_source(void *context, unsigned slot, struct exg_constant *value)
{
	struct constant_search *search = context;

	return value_before(search, slot, search->asked_at, search->asked_at + 1, value);
}

/* The register's value on entering the pieces [first, end) from elsewhere. */
static bool value_before(struct constant_search *search, unsigned slot, size_t first, size_t end,
                         struct exg_constant *value)
{
	size_t asked_at = search->asked_at;
	struct ways ways = {0};

	if (first == 0 || search->depth == MOST_STEPS)
		return false;
	for (size_t piece = first; piece < end; piece++)
		add_ways_to(search, piece, first, end, &ways);

	bool known = find_writers(search, slot, &ways);

	search->depth++;
	for (size_t i = 0; known && i < ways.count; i++) {
		struct exg_constant written;

		search->asked_at = ways.items[i];
		known = exg_fold(&search->pieces[ways.items[i]], search->data, read_source, search,
		                 &written) &&
		        (i == 0 || memcmp(&written, value, sizeof written) == 0);
		*value = written;
	}
	search->depth--;
	search->asked_at = asked_at;
	free(ways.items);
	return known;
}

static exg_slots read_before_written(const struct exg_program *program,
                                     const struct exg_asm_span *span)
{
	exg_slots read = 0, written = 0;
	bool certain = true; /* that all pieces so far run */

	for (size_t i = span->first; i < span->end; i++) {
		struct exg_effects effects = exg_effects_of(&program->items[i]);

		read |= effects.reads & ~written;
		certain &= !exg_is_direct(&program->items[i]) || program->items[i].flow == EXG_CALL;
		written |= certain ? effects.writes : 0;
	}
	return read;
}

/* Before linking, a dump shows 0 for every symbol: such a register may be a pointer, or the only
 * other term of an address. */
static bool is_trusted(const struct exg_program *program, unsigned slot,
                       const struct exg_constant *value)
{
	return program->form != EXG_FROM_DUMP || slot >= EXG_SLOT_VECTOR ||
	       exg_constant_number(value) != 0;
}

void exg_constants_find(struct exg_named_data *data, struct exg_initial_values *values)
{
	const struct exg_program *program = data->code.program;
	const struct exg_asm_span *span = data->code.span;
	size_t first = span->lead_in;
	size_t end = span->function && span->function->end > span->end && !span->region
	                     ? span->function->end
	                     : span->end;
	struct constant_search search = {data, program->items + first, .count = end - first};
	exg_slots wanted = read_before_written(program, span) & ~EXG_SLOT_BIT(EXG_RSP);

	search.first_jump = exg_alloc(search.count, sizeof(piece_link));
	search.next_jump = exg_alloc(search.count, sizeof(piece_link));
	search.visited = exg_alloc(search.count, sizeof *search.visited);
	list_jumps(&search, program, first);
	for (unsigned slot = 0; slot < EXG_SLOT_MMX; slot++) {
		struct exg_constant value;

		search.budget = BUDGET;
		if (!(wanted & EXG_SLOT_BIT(slot)) || values->defined[slot] ||
		    !value_before(&search, slot, span->first - first, span->end - first, &value) ||
		    !is_trusted(program, slot, &value))
			continue;
		exg_initial_values_set(values, slot, value.bytes);
		if (slot < EXG_SLOT_VECTOR)
			exg_data_give_at(data, exg_constant_number(&value));
	}
	free(search.first_jump);
	free(search.next_jump);
	free(search.visited);
}
