#include "asm/spans.h"

#define MEMORY_BIT EXG_PLACE_BIT(EXG_PLACE_MEMORY)

/* What the values of `needed` after the pieces [first, end) depend on before them. */
static exg_places inputs_of(const struct exg_program *program, size_t first, size_t end,
                            exg_places needed, bool in_loop)
{
	for (size_t i = end; i-- > first;) {
		const struct exg_asm_piece *piece = &program->items[i];
		const struct exg_data_flow effects = exg_piece_data_flow(piece);

		if (in_loop && exg_flow_of(piece) == EXG_BRANCH &&
		    (i + 1 == end || piece->target >= program->items[end - 1].position ||
		     piece->target <= program->items[first].position))
			needed |= effects.reads;
		if (!in_loop && effects.writes & MEMORY_BIT)
			needed &= ~MEMORY_BIT;
		if (!(effects.writes & needed & ~MEMORY_BIT))
			continue;
		needed &= ~effects.writes | MEMORY_BIT;
		/* An AND with a constant bounds the count, so the inputs before it do not matter.
		 */
		if (in_loop || !exg_piece_is(piece, "AND32ri* AND64ri* AND32i32 AND64i32"))
			needed |= effects.reads & MEMORY_BIT ? MEMORY_BIT : effects.reads;
	}
	return needed;
}

bool exg_sets_own_count(const struct exg_program *program, const struct exg_asm_span *text,
                        const struct exg_asm_span *loop, struct exg_given given)
{
	exg_places deciding = 0, settled = given.registers | (given.memory ? MEMORY_BIT : 0);
	exg_places shared = 0, before;
	unsigned from_outside = 0;

	do {
		before = deciding;
		deciding |= inputs_of(program, loop->first, loop->end, deciding, true);
	} while (deciding != before);
	/* An annotation sets a register once, not for every pass through the text. */
	for (size_t i = text->first; i < text->end; i++)
		settled &= ~exg_piece_data_flow(&program->items[i]).writes | MEMORY_BIT;
	for (exg_places left = deciding; left; left &= left - 1) {
		exg_places inputs =
			inputs_of(program, text->first, loop->first, left & -left, false) &
			~settled;

		if (inputs && from_outside++ && inputs != shared)
			return false;
		shared |= inputs;
	}
	/* A pointer and its end may both come from one register, a known distance apart. */
	return from_outside == 0 || (from_outside > 1 && !(shared & (shared - 1)));
}
