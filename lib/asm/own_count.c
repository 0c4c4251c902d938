#include "asm/own_count.h"

#include "isa/registers.h"

/* Stands for all of memory among the things that a value depends on. */
#define MEMORY_BIT (EXG_FLAGS_BIT << 1)

/* What the values of `needed` after the pieces [first, end) depend on before them. */
static exg_slots inputs_of(const struct exg_program *program, size_t first, size_t end,
                           exg_slots needed, bool in_loop)
{
	for (size_t i = end; i-- > first;) {
		const struct exg_asm_piece *piece = &program->items[i];
		struct exg_effects effects = exg_effects_of(piece);

		if (in_loop && piece->flow == EXG_BRANCH &&
		    (i + 1 == end || piece->target >= program->items[end - 1].position ||
		     piece->target <= program->items[first].position))
			needed |= effects.reads;
		if (!in_loop && effects.stores)
			needed &= ~MEMORY_BIT;
		if (!(effects.writes & needed))
			continue;
		needed &= ~effects.writes;
		/* A mask keeps a count small, whatever it was made from. */
		if (in_loop || !exg_piece_is(piece, "AND32ri* AND64ri* AND32i32 AND64i32"))
			needed |= effects.loads ? MEMORY_BIT : effects.reads;
	}
	return needed;
}

bool exg_sets_own_count(const struct exg_program *program, const struct exg_asm_span *text,
                        const struct exg_asm_span *loop, struct exg_given given)
{
	exg_slots deciding = 0, settled = given.registers | (given.memory ? MEMORY_BIT : 0);
	exg_slots shared = 0, before;
	unsigned from_outside = 0;

	do {
		before = deciding;
		deciding |= inputs_of(program, loop->first, loop->end, deciding, true);
	} while (deciding != before);
	/* An annotation sets a register once, not for every pass through the text. */
	for (size_t i = text->first; i < text->end; i++)
		settled &= ~exg_effects_of(&program->items[i]).writes;
	for (exg_slots left = deciding; left; left &= left - 1) {
		exg_slots inputs =
			inputs_of(program, text->first, loop->first, left & -left, false) &
			~settled;

		if (inputs && from_outside++ && inputs != shared)
			return false;
		shared |= inputs;
	}
	/* A pointer and its end may both come from one register, a known distance apart. */
	return from_outside == 0 || (from_outside > 1 && !(shared & (shared - 1)));
}
