#include "gen/draft.h"

void exg_draft_choose_values(struct exg_draft *draft, uint64_t memory)
{
	const struct exg_subject *subject = draft->subject;

	for (unsigned i = 0; i < subject->opcode->register_count; i++)
		draft->operand_values[i] = exg_operand_value(subject, &draft->variant->values,
		                                             &subject->opcode->registers[i]);
	if (subject->loads || subject->quirks.memory || exg_has_trait(subject, EXG_STRING))
		exg_draft_define_memory(draft, memory);
}

void exg_allocate_register(struct exg_draft *draft, unsigned operand)
{
	const struct exg_register_operand *described = &draft->subject->opcode->registers[operand];

	if (!exg_variant_has_operand(draft->variant, described))
		return;
	draft->indexes[operand] = described->fixed_index;
	if (!exg_is_implicit(described) &&
	    !exg_draft_try_take(draft, described, &draft->indexes[operand]))
		draft->impossible = true;
	if (described->src[0] || !exg_is_implicit(described))
		exg_draft_define(draft,
		                 (struct exg_place){described->file, draft->indexes[operand]},
		                 draft->operand_values[operand]);
}

struct exg_link_end exg_operand_end(const struct exg_draft *draft, unsigned operand)
{
	const struct exg_subject *subject = draft->subject;
	const struct exg_register_operand *described = &subject->opcode->registers[operand];
	bool address = exg_is_address(described) && !exg_has_trait(subject, EXG_ADDRESS_ONLY);
	bool count = exg_has_quirk(subject, EXG_COUNTS_BY_CL) && exg_is_implicit(described);

	return (struct exg_link_end){
		.place = {described->file, draft->indexes[operand]},
		.bits = described->bits,
		.high_byte =
			described->high_byte || (draft->variant->high_byte && described->bits == 8),
		.keeps_value = described->file == EXG_FILE_GENERAL &&
	                       (address || count || exg_has_quirk(subject, EXG_FIXED_VALUES)),
	};
}

int exg_address_stride(const struct exg_subject *subject)
{
	if (exg_has_quirk(subject, EXG_WHOLE_LINES))
		return subject->opcode->memory_bytes == 1 ? 64 : 0;
	/* A line that such stores have filled is sent to memory, which would set the pace. If one
	 * store fills it, the next must at least not wait for the same line. */
	if (exg_has_quirk(subject, EXG_NON_TEMPORAL))
		return subject->opcode->memory_bytes == 64 ? 64 : 0;
	if (exg_has_trait(subject, EXG_CLEARS_MASK))
		return 128;
	if (subject->opcode->memory_bytes == 10)
		return 16;
	/* Zen's cache keeps check bits for every 4 bytes, so it must read before it writes fewer.
	 * Narrow stores side by side, as in an array, are combined first. */
	if (subject->stores && !subject->loads && subject->opcode->memory_bytes &&
	    subject->opcode->memory_bytes < 4)
		return (int)subject->opcode->memory_bytes;
	/* Neighbours spread over the cache's banks. Less than 8 bytes apart, a load might be taken
	 * to depend on its neighbour's store. */
	return subject->opcode->memory_bytes < 8 ? 8 : (int)subject->opcode->memory_bytes;
}
