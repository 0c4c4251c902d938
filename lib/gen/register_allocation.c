#include "gen/register_allocation.h"

void exg_allocation_start(struct exg_allocation *allocation, struct exg_draft *draft,
                          uint64_t memory)
{
	const struct exg_tested *tested = draft->tested;

	*allocation = (struct exg_allocation){0};
	for (unsigned i = 0; i < tested->slot_count; i++)
		allocation->values[i] =
			exg_slot_value(tested, &draft->variant->values, &tested->slots[i]);
	if (tested->loads || tested->quirks.memory || exg_tested_is(tested, EXG_STRING))
		exg_draft_define_memory(draft, memory);
}

void exg_allocate_register(struct exg_allocation *allocation, struct exg_draft *draft,
                           unsigned slot)
{
	const struct exg_slot *described = &draft->tested->slots[slot];

	if (!exg_draft_has_slot(draft, described))
		return;
	allocation->indexes[slot] = exg_draft_take(draft, described);
	if (described->src[0] || !exg_slot_is_implicit(described))
		exg_draft_define(draft,
		                 (struct exg_place){described->file, allocation->indexes[slot]},
		                 allocation->values[slot]);
}

struct exg_link_end exg_slot_end(const struct exg_allocation *allocation,
                                 const struct exg_draft *draft, unsigned slot)
{
	const struct exg_tested *tested = draft->tested;
	const struct exg_slot *described = &tested->slots[slot];
	bool address = described->role != EXG_SLOT_DATA && !exg_tested_is(tested, EXG_ADDRESS_ONLY);
	bool count = exg_tested_is(tested, EXG_COUNTS_BY_CL) && exg_slot_is_implicit(described);

	return (struct exg_link_end){
		.place = {described->file, allocation->indexes[slot]},
		.bits = described->bits,
		.high_byte =
			described->high_byte || (draft->variant->high_byte && described->bits == 8),
		.keeps_value = described->file == EXG_FILE_GENERAL &&
	                       (address || count || exg_tested_is(tested, EXG_FIXED_VALUES)),
	};
}

/* Neighbours spread over the cache's banks; below 8 bytes they would share a store's slot. */
int exg_address_stride(const struct exg_tested *tested)
{
	if (exg_tested_is(tested, EXG_WHOLE_LINES))
		return tested->memory_bytes == 1 ? 64 : 0;
	/* A line that such stores have filled is sent to memory, which would set the pace. */
	if (exg_tested_is(tested, EXG_NON_TEMPORAL))
		return 0;
	if (exg_tested_is(tested, EXG_CLEARS_MASK))
		return 128;
	if (tested->memory_bytes == 10)
		return 16;
	return tested->memory_bytes < 8 ? 8 : (int)tested->memory_bytes;
}
