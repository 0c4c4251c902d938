#include "gen/seating.h"

void exg_seating_start(struct exg_seating *seating, struct exg_draft *draft, uint64_t memory)
{
	const struct exg_subject *subject = draft->subject;

	*seating = (struct exg_seating){0};
	for (unsigned i = 0; i < subject->slot_count; i++)
		seating->values[i] =
			exg_slot_value(subject, &draft->variant->values, &subject->slots[i]);
	if (subject->loads || subject->quirks.memory || exg_subject_is(subject, EXG_STRING))
		exg_draft_define_memory(draft, memory);
}

void exg_seat(struct exg_seating *seating, struct exg_draft *draft, unsigned slot)
{
	const struct exg_slot *seated = &draft->subject->slots[slot];

	if (!exg_draft_has_slot(draft, seated))
		return;
	seating->indexes[slot] = exg_draft_take(draft, seated);
	if (seated->src[0] || !exg_slot_is_implicit(seated))
		exg_draft_define(draft, (struct exg_place){seated->file, seating->indexes[slot]},
		                 seating->values[slot]);
}

struct exg_end exg_seat_end(const struct exg_seating *seating, const struct exg_draft *draft,
                            unsigned slot)
{
	const struct exg_subject *subject = draft->subject;
	const struct exg_slot *seated = &subject->slots[slot];
	bool address = seated->role != EXG_SLOT_DATA && !exg_subject_is(subject, EXG_ADDRESS_ONLY);
	bool count = exg_subject_is(subject, EXG_COUNTS_BY_CL) && exg_slot_is_implicit(seated);

	return (struct exg_end){
		.place = {seated->file, seating->indexes[slot]},
		.bits = seated->bits,
		.high_byte = seated->high_byte || (draft->variant->high_byte && seated->bits == 8),
		.keeps_value = seated->file == EXG_FILE_GENERAL &&
	                       (address || count || exg_subject_is(subject, EXG_FRAGILE)),
	};
}

/* Neighbours spread over the cache's banks; below 8 bytes they would share a store's slot. */
int exg_address_stride(const struct exg_subject *subject)
{
	if (exg_subject_is(subject, EXG_WHOLE_LINES))
		return subject->memory_bytes == 1 ? 64 : 0;
	/* A line that such stores have filled is sent to memory, which would set the pace. */
	if (exg_subject_is(subject, EXG_NON_TEMPORAL))
		return 0;
	if (exg_subject_is(subject, EXG_CLEARS_MASK))
		return 128;
	if (subject->memory_bytes == 10)
		return 16;
	return subject->memory_bytes < 8 ? 8 : (int)subject->memory_bytes;
}
