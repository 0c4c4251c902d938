/* In `cvtsi2sd %rcx, %xmm2` the rest of xmm2 stays, so the result waits for xmm2's last writer.
 * Zen drops that dependency while the rest is zero, which is how compiled code holds a scalar.
 * Invented lanes would make a chain that the real loop does not have. */
#include "asm/encode.h"

enum { VECTORS = EXG_PLACE_MASK - EXG_PLACE_VECTOR, NO_VECTOR = -1 };

static int vector_from(const struct exg_dependencies *list, unsigned first)
{
	for (unsigned i = first; i < list->count; i++)
		if (list->items[i].place >= EXG_PLACE_VECTOR &&
		    list->items[i].place < EXG_PLACE_MASK)
			return list->items[i].place - EXG_PLACE_VECTOR;
	return NO_VECTOR;
}

static bool define_as_one(struct exg_initial_values *values, int vector, bool is_double)
{
	const uint64_t one = is_double ? 0x3ff0000000000000 : 0x3f800000;
	uint8_t bytes[EXG_SLOT_BYTES] = {0};

	if (vector == NO_VECTOR || values->defined[EXG_SLOT_VECTOR + vector])
		return false;
	memcpy(bytes, &one, sizeof one);
	exg_initial_values_set(values, (unsigned)(EXG_SLOT_VECTOR + vector), bytes);
	return true;
}

bool exg_scalars_define(const struct exg_asm_body *body, struct exg_initial_values *values)
{
	int origin[VECTORS]; /* the register whose first upper lanes each one holds */
	bool defined = false;

	for (int i = 0; i < VECTORS; i++)
		origin[i] = i;
	/* The second pass meets what the first left behind. */
	for (size_t i = 0; body->uses & EXG_USES_XMM && i < 2 * body->count; i++) {
		const struct exg_instruction *instruction =
			&body->items[i % body->count].piece->instruction;
		struct exg_dependencies reads, writes;

		exg_accesses_of(instruction, &reads, &writes);

		const int source = vector_from(&reads, 0), result = vector_from(&writes, 0);

		if (result == NO_VECTOR)
			continue;

		const bool merges = exg_instruction_has(instruction, EXG_MERGES_SCALAR);
		/* LLVM's names for scalar arithmetic on whole registers end in _Int. */
		const bool keeps_lanes = merges || exg_instruction_has(instruction, EXG_MOVE) ||
		                         exg_instruction_is(instruction, "*_Int*");

		origin[result] = keeps_lanes && source != NO_VECTOR ? origin[source] : NO_VECTOR;
		/* In `sqrtsd %xmm0, %xmm0` the dependency is a true one. */
		if (merges && vector_from(&reads, 1) != source)
			defined |=
				define_as_one(values, origin[result],
			                      exg_instruction_has(instruction, EXG_MERGES_DOUBLE));
	}
	return defined;
}
