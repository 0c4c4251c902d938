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

	if (!exg_variant_has_slot(draft->variant, described))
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

int exg_address_stride(const struct exg_tested *tested)
{
	if (exg_tested_is(tested, EXG_WHOLE_LINES))
		return tested->memory_bytes == 1 ? 64 : 0;
	/* A line that such stores have filled is sent to memory, which would set the pace. If one
	 * store fills it, the next must at least not wait for the same line. */
	if (exg_tested_is(tested, EXG_NON_TEMPORAL))
		return tested->memory_bytes == 64 ? 64 : 0;
	if (exg_tested_is(tested, EXG_CLEARS_MASK))
		return 128;
	if (tested->memory_bytes == 10)
		return 16;
	/* Zen's cache keeps check bits for every 4 bytes, so it must read before it writes fewer.
	 * Narrow stores side by side, as in an array, are combined first. */
	if (tested->stores && !tested->loads && tested->memory_bytes && tested->memory_bytes < 4)
		return (int)tested->memory_bytes;
	/* Neighbours spread over the cache's banks. Less than 8 bytes apart, a load might be taken
	 * to depend on its neighbour's store. */
	return tested->memory_bytes < 8 ? 8 : (int)tested->memory_bytes;
}
