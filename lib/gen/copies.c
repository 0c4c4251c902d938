/* Copies that do not wait for each other: sources are shared and never written, destinations
 * take turns over the free registers, and what cannot take turns is broken after each copy. */
#include "gen/builders.h"
#include "gen/patterns.h"
#include "gen/register_allocation.h"

enum {
	/* No instruction's latency is more than about twelve times its inverse throughput. */
	MOST_TURNS = 14,
	/* Enough where only a false dependency could tie a copy to its last turn. */
	PLAIN_TURNS = 10,
	FEWEST_COPIES = 8,
	/* With fewer, such as the four high bytes, latency may set the pace. */
	FEWEST_ACCUMULATORS = 5,
	/* A pass over the stack ends in one breaker, which must be a small share of it. */
	STACK_COPIES = 32,
	/* An address takes about ten cycles to be ready for its next read-modify-write. */
	UPDATE_COPIES = 32,
	GATHER_COPIES = 6,
	/* To count µops, exg-run fills every cycle of a pass, so the pass must be short. */
	SLOW_UOPS_COPIES = 3,
};

struct copies {
	struct exg_draft draft;
	struct exg_allocation allocation;
	unsigned turns[MOST_TURNS][EXG_MAX_SLOTS];
	unsigned turn_count;
};

static bool takes_turns(const struct exg_slot *slot)
{
	return slot->dst[0] && !exg_slot_is_implicit(slot) && !slot->consumed;
}

static bool is_stack_pointer(const struct exg_slot *slot)
{
	return exg_slot_is_implicit(slot) && slot->file == EXG_FILE_GENERAL &&
	       slot->fixed_index == EXG_RSP;
}

/* MMX has eight registers, and a two-cycle operation on four pipes needs them all. */
static bool reads_its_own_register(const struct exg_draft *draft, const struct exg_slot *slot)
{
	const struct exg_slot *first = &draft->tested->slots[0];

	if (slot == first || exg_slot_is_implicit(slot))
		return false;
	return draft->variant->same_register ||
	       (slot->file == EXG_FILE_MMX && first->file == EXG_FILE_MMX &&
	        exg_slot_is_updated(first) && !exg_tested_is(draft->tested, EXG_IDIOM));
}

/* Each lane of a gather or scatter has an address of its own. */
static void spread_lanes(struct copies *copies, unsigned slot)
{
	struct exg_draft *draft = &copies->draft;
	const char *mnemonic = draft->tested->mnemonic;
	/* The letter after "gather" or "scatter", and "pf0" if that follows, sizes the index. */
	bool quadwords = exg_matches("*erq* *pf?q*", mnemonic);
	unsigned index = copies->allocation.indexes[slot];

	draft->defined[EXG_FILE_VECTOR] &= ~(1u << index);
	exg_buffer_puts(&draft->annotations, "# EXG-FILL ");
	for (unsigned lane = quadwords ? 8 : 16; lane-- > 0;)
		exg_buffer_printf(&draft->annotations, "%0*x", quadwords ? 16 : 8, lane * 8);
	exg_buffer_printf(&draft->annotations, " XMM%u\n", index);
}

static void break_updated(struct copies *copies)
{
	const struct exg_tested *tested = copies->draft.tested;
	bool flags_written = false;

	for (unsigned i = 0; i < tested->slot_count; i++) {
		const struct exg_slot *slot = &tested->slots[i];
		struct exg_link_end end = exg_slot_end(&copies->allocation, &copies->draft, i);

		if (!exg_slot_is_updated(slot) || takes_turns(slot) || is_stack_pointer(slot))
			continue;
		if (slot->file != EXG_FILE_FLAGS || !flags_written)
			exg_break_cheaply(&copies->draft, end, copies->allocation.values[i]);
		/* The zero idiom that clears a register also writes the flags. */
		flags_written |= slot->file == EXG_FILE_GENERAL && !end.keeps_value;
	}
}

static void allocate_shared(struct copies *copies)
{
	struct exg_draft *draft = &copies->draft;
	const struct exg_tested *tested = draft->tested;

	exg_allocation_start(&copies->allocation, draft, draft->variant->values.last);
	for (unsigned i = 0; i < tested->slot_count; i++) {
		const struct exg_slot *slot = &tested->slots[i];

		if (takes_turns(slot) || reads_its_own_register(draft, slot))
			continue;
		exg_allocate_register(&copies->allocation, draft, i);
		if (slot->role == EXG_SLOT_INDEX && slot->file == EXG_FILE_VECTOR)
			spread_lanes(copies, i);
	}
	/* A dry run, so that the breakers get their spare registers before all are taken. */
	break_updated(copies);
	exg_buffer_clear(&draft->body);
	draft->breakers = 0;
}

static bool take_turn(struct copies *copies)
{
	struct exg_draft *draft = &copies->draft;
	unsigned *indexes = copies->turns[copies->turn_count];

	for (unsigned i = 0; i < draft->tested->slot_count; i++) {
		const struct exg_slot *slot = &draft->tested->slots[i];

		indexes[i] = reads_its_own_register(draft, slot) ? indexes[0]
		                                                 : copies->allocation.indexes[i];
		if (!takes_turns(slot))
			continue;
		if (!exg_draft_try_take(draft, slot, &indexes[i]))
			return false;
		if (slot->src[0] || draft->variant->same_register)
			exg_draft_define(draft, (struct exg_place){slot->file, indexes[i]},
			                 copies->allocation.values[i]);
	}
	return true;
}

static unsigned most_turns(const struct exg_draft *draft)
{
	const struct exg_tested *tested = draft->tested;

	if (exg_tested_is(tested, EXG_CLEARS_MASK))
		return draft->mode == EXG_UOPS ? SLOW_UOPS_COPIES : GATHER_COPIES;
	for (unsigned i = 0; i < tested->slot_count; i++)
		if (takes_turns(&tested->slots[i]))
			return tested->slots[i].src[0] ? MOST_TURNS : PLAIN_TURNS;
	return FEWEST_COPIES;
}

static unsigned copy_count(const struct copies *copies)
{
	const struct exg_tested *tested = copies->draft.tested;

	if (exg_tested_is(tested, EXG_STACK))
		return STACK_COPIES;
	if (copies->draft.mode == EXG_UOPS && exg_tested_is(tested, EXG_SLOW_UPDATE))
		return SLOW_UOPS_COPIES;
	if (tested->loads && tested->stores && !exg_tested_is(tested, EXG_WHOLE_LINES))
		return UPDATE_COPIES - UPDATE_COPIES % copies->turn_count;
	return copies->turn_count;
}

/* Whether something other than the instruction's own rate may set the pace. */
static bool may_wait(const struct copies *copies)
{
	const struct exg_tested *tested = copies->draft.tested;

	for (unsigned i = 0; i < tested->slot_count; i++)
		if (takes_turns(&tested->slots[i]) && tested->slots[i].src[0] &&
		    copies->turn_count < FEWEST_ACCUMULATORS)
			return true;
	return exg_tested_is(tested, EXG_NON_TEMPORAL);
}

static void add_companion(struct exg_draft *draft, const char *text)
{
	if (text) {
		exg_draft_line(draft, "%s", text);
		draft->breakers++;
		draft->upper = true;
	}
}

void exg_build_copies(const struct exg_tested *tested, const struct exg_variant *variant,
                      enum exg_mode mode, struct exg_output *output)
{
	struct copies copies = {.turn_count = 0};
	struct exg_draft *draft = &copies.draft;

	exg_draft_start(draft, tested, variant, mode);
	allocate_shared(&copies);
	while (copies.turn_count < most_turns(draft) && take_turn(&copies))
		copies.turn_count++;
	draft->impossible |= copies.turn_count == 0;
	draft->upper = mode != EXG_UOPS && may_wait(&copies);

	for (unsigned copy = 0; !draft->impossible && copy < copy_count(&copies); copy++) {
		add_companion(draft, tested->quirks.before);
		exg_draft_tested(draft, copies.turns[copy % copies.turn_count],
		                 exg_tested_is(tested, EXG_ADDRESS_ONLY)
		                         ? 0
		                         : (int)copy * exg_address_stride(tested));
		add_companion(draft, tested->quirks.after);
		break_updated(&copies);
	}
	for (unsigned i = 0; i < tested->slot_count; i++)
		if (is_stack_pointer(&tested->slots[i]))
			exg_break(draft, exg_slot_end(&copies.allocation, draft, i),
			          copies.allocation.values[i]);
	exg_output_draft(output, draft);
}
