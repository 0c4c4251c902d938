/* Copies that do not wait for each other: sources are shared and never written, destinations
 * take turns over the free registers, and what cannot take turns is broken after each copy. */
#include "gen/builders.h"
#include "gen/patterns.h"
#include "gen/seating.h"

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
	struct exg_seating seating;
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
	const struct exg_slot *first = &draft->subject->slots[0];

	if (slot == first || exg_slot_is_implicit(slot))
		return false;
	return draft->variant->same_register ||
	       (slot->file == EXG_FILE_MMX && first->file == EXG_FILE_MMX &&
	        exg_slot_is_carried(first) && !exg_subject_is(draft->subject, EXG_IDIOM));
}

/* Each lane of a gather or scatter has an address of its own. */
static void spread_lanes(struct copies *copies, unsigned slot)
{
	struct exg_draft *draft = &copies->draft;
	const char *mnemonic = draft->subject->mnemonic;
	/* The letter after "gather" or "scatter", and "pf0" if that follows, sizes the index. */
	bool quadwords = exg_matches("*erq* *pf?q*", mnemonic);
	unsigned index = copies->seating.indexes[slot];

	draft->defined[EXG_FILE_VECTOR] &= ~(1u << index);
	exg_buffer_puts(&draft->annotations, "# EXG-FILL ");
	for (unsigned lane = quadwords ? 8 : 16; lane-- > 0;)
		exg_buffer_printf(&draft->annotations, "%0*x", quadwords ? 16 : 8, lane * 8);
	exg_buffer_printf(&draft->annotations, " XMM%u\n", index);
}

static void break_carried(struct copies *copies)
{
	const struct exg_subject *subject = copies->draft.subject;
	bool flags_written = false;

	for (unsigned i = 0; i < subject->slot_count; i++) {
		const struct exg_slot *slot = &subject->slots[i];
		struct exg_end end = exg_seat_end(&copies->seating, &copies->draft, i);

		if (!exg_slot_is_carried(slot) || takes_turns(slot) || is_stack_pointer(slot))
			continue;
		if (slot->file != EXG_FILE_FLAGS || !flags_written)
			exg_break_cheaply(&copies->draft, end, copies->seating.values[i]);
		/* The zero idiom that clears a register also writes the flags. */
		flags_written |= slot->file == EXG_FILE_GENERAL && !end.keeps_value;
	}
}

static void seat_shared(struct copies *copies)
{
	struct exg_draft *draft = &copies->draft;
	const struct exg_subject *subject = draft->subject;

	exg_seating_start(&copies->seating, draft, draft->variant->values.last);
	for (unsigned i = 0; i < subject->slot_count; i++) {
		const struct exg_slot *slot = &subject->slots[i];

		if (takes_turns(slot) || reads_its_own_register(draft, slot))
			continue;
		exg_seat(&copies->seating, draft, i);
		if (slot->role == EXG_SLOT_INDEX && slot->file == EXG_FILE_VECTOR)
			spread_lanes(copies, i);
	}
	/* A dry run, so that the breakers get their spare registers before all are taken. */
	break_carried(copies);
	exg_buffer_clear(&draft->body);
	draft->breakers = 0;
}

static bool take_turn(struct copies *copies)
{
	struct exg_draft *draft = &copies->draft;
	unsigned *indexes = copies->turns[copies->turn_count];

	for (unsigned i = 0; i < draft->subject->slot_count; i++) {
		const struct exg_slot *slot = &draft->subject->slots[i];

		indexes[i] = reads_its_own_register(draft, slot) ? indexes[0]
		                                                 : copies->seating.indexes[i];
		if (!takes_turns(slot))
			continue;
		if (!exg_draft_try_take(draft, slot, &indexes[i]))
			return false;
		if (slot->src[0] || draft->variant->same_register)
			exg_draft_define(draft, (struct exg_place){slot->file, indexes[i]},
			                 copies->seating.values[i]);
	}
	return true;
}

static unsigned most_turns(const struct exg_draft *draft)
{
	const struct exg_subject *subject = draft->subject;

	if (exg_subject_is(subject, EXG_CLEARS_MASK))
		return draft->mode == EXG_UOPS ? SLOW_UOPS_COPIES : GATHER_COPIES;
	for (unsigned i = 0; i < subject->slot_count; i++)
		if (takes_turns(&subject->slots[i]))
			return subject->slots[i].src[0] ? MOST_TURNS : PLAIN_TURNS;
	return FEWEST_COPIES;
}

static unsigned copy_count(const struct copies *copies)
{
	const struct exg_subject *subject = copies->draft.subject;

	if (exg_subject_is(subject, EXG_STACK))
		return STACK_COPIES;
	if (copies->draft.mode == EXG_UOPS && exg_subject_is(subject, EXG_SLOW_UPDATE))
		return SLOW_UOPS_COPIES;
	if (subject->loads && subject->stores && !exg_subject_is(subject, EXG_WHOLE_LINES))
		return UPDATE_COPIES - UPDATE_COPIES % copies->turn_count;
	return copies->turn_count;
}

/* Whether something other than the instruction's own rate may set the pace. */
static bool may_wait(const struct copies *copies)
{
	const struct exg_subject *subject = copies->draft.subject;

	for (unsigned i = 0; i < subject->slot_count; i++)
		if (takes_turns(&subject->slots[i]) && subject->slots[i].src[0] &&
		    copies->turn_count < FEWEST_ACCUMULATORS)
			return true;
	return exg_subject_is(subject, EXG_NON_TEMPORAL);
}

static void add_companion(struct exg_draft *draft, const char *text)
{
	if (text) {
		exg_draft_line(draft, "%s", text);
		draft->breakers++;
		draft->upper = true;
	}
}

void exg_build_copies(const struct exg_subject *subject, const struct exg_variant *variant,
                      enum exg_mode mode, struct exg_output *output)
{
	struct copies copies = {.turn_count = 0};
	struct exg_draft *draft = &copies.draft;

	exg_draft_start(draft, subject, variant, mode);
	seat_shared(&copies);
	while (copies.turn_count < most_turns(draft) && take_turn(&copies))
		copies.turn_count++;
	draft->impossible |= copies.turn_count == 0;
	draft->upper = mode != EXG_UOPS && may_wait(&copies);

	for (unsigned copy = 0; !draft->impossible && copy < copy_count(&copies); copy++) {
		add_companion(draft, subject->quirks.before);
		exg_draft_subject(draft, copies.turns[copy % copies.turn_count],
		                  exg_subject_is(subject, EXG_ADDRESS_ONLY)
		                          ? 0
		                          : (int)copy * exg_address_stride(subject));
		add_companion(draft, subject->quirks.after);
		break_carried(&copies);
	}
	for (unsigned i = 0; i < subject->slot_count; i++)
		if (is_stack_pointer(&subject->slots[i]))
			exg_break(draft, exg_seat_end(&copies.seating, draft, i),
			          copies.seating.values[i]);
	exg_output_draft(output, draft);
}
