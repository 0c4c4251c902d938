/* Copies that do not wait for each other: sources are shared and never written, destinations
 * take turns over the free registers, and what cannot take turns is broken after each copy. */
#include "gen/draft.h"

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
	/* A breaker between two microcoded instructions can cost a cycle. With one for this many
	 * copies, the core still holds enough µops to overlap one chain of them with the next. */
	COPIES_PER_RARE_BREAKER = 16,
	/* Lines on their way to memory: more than a core has buffers for. */
	STREAMED_LINES = 32,
	/* To count µops, exg-run fills every cycle of a pass, so the pass must be short. */
	SLOW_UOPS_COPIES = 3,
};

struct copies {
	struct exg_draft draft;
	unsigned turns[MOST_TURNS][EXG_MAX_REGISTER_OPERANDS];
	unsigned turn_count;
	struct exg_place
		penalty_register; /* the register of the rest's chain, for a microcoded opcode */
};

static bool takes_turns(const struct exg_register_operand *operand)
{
	return operand->dst[0] && !exg_is_implicit(operand);
}

static bool is_stack_pointer(const struct exg_register_operand *operand)
{
	return exg_is_implicit(operand) && operand->file == EXG_FILE_GENERAL &&
	       operand->fixed_index == EXG_RSP;
}

/* MMX has eight registers, and a two-cycle operation on four pipes needs them all. */
static bool reads_its_own_register(const struct exg_draft *draft,
                                   const struct exg_register_operand *operand)
{
	const struct exg_register_operand *first = &draft->subject->opcode->registers[0];

	if (operand == first || exg_is_implicit(operand))
		return false;
	return draft->variant->same_register ||
	       (operand->file == EXG_FILE_MMX && first->file == EXG_FILE_MMX &&
	        exg_is_updated(first) && !exg_has_trait(draft->subject, EXG_IDIOM));
}

/* Each lane of a gather or scatter has an address of its own. */
static void spread_lanes(struct copies *copies, unsigned operand)
{
	struct exg_draft *draft = &copies->draft;
	const char *mnemonic = draft->subject->mnemonic;
	/* The letter after "gather" or "scatter", and "pf0" if that follows, sizes the index. */
	bool quadwords = exg_matches("*erq* *pf?q*", mnemonic);
	unsigned index = copies->draft.indexes[operand];

	draft->defined[EXG_FILE_VECTOR] &= ~(1u << index);
	exg_buffer_puts(&draft->annotations, "# EXG-FILL ");
	for (unsigned lane = quadwords ? 8 : 16; lane-- > 0;)
		exg_buffer_printf(&draft->annotations, "%0*x", quadwords ? 16 : 8, lane * 8);
	exg_buffer_printf(&draft->annotations, " XMM%u\n", index);
}

static void break_updated(struct copies *copies)
{
	const struct exg_subject *subject = copies->draft.subject;
	bool flags_written = false;

	for (unsigned i = 0; i < subject->opcode->register_count; i++) {
		const struct exg_register_operand *operand = &subject->opcode->registers[i];
		struct exg_link_end end = exg_operand_end(&copies->draft, i);

		if (!exg_is_updated(operand) || takes_turns(operand) || is_stack_pointer(operand))
			continue;
		if (operand->file != EXG_FILE_FLAGS || !flags_written)
			exg_break_cheaply(&copies->draft, end, copies->draft.operand_values[i]);
		/* The zero idiom that clears a register also writes the flags. */
		flags_written |= operand->file == EXG_FILE_GENERAL && !end.keeps_value;
	}
}

/* A gather or scatter empties its mask. All are refilled together, after the last copy, so that
 * the breakers interrupt the microcode once. */
static void refill_masks(struct copies *copies, unsigned turns)
{
	const struct exg_subject *subject = copies->draft.subject;

	for (unsigned i = 0; i < subject->opcode->register_count; i++) {
		struct exg_link_end mask = exg_operand_end(&copies->draft, i);

		for (unsigned turn = 0; subject->opcode->registers[i].consumed && turn < turns;
		     turn++) {
			mask.place.index = copies->turns[turn][i];
			exg_break(&copies->draft, mask, copies->draft.operand_values[i]);
		}
	}
}

static void allocate_shared(struct copies *copies)
{
	struct exg_draft *draft = &copies->draft;
	const struct exg_subject *subject = draft->subject;

	exg_draft_choose_values(draft, draft->variant->values.last);
	for (unsigned i = 0; i < subject->opcode->register_count; i++) {
		const struct exg_register_operand *operand = &subject->opcode->registers[i];

		if (takes_turns(operand) || reads_its_own_register(draft, operand))
			continue;
		exg_allocate_register(draft, i);
		if (operand->role == EXG_USE_INDEX && operand->file == EXG_FILE_VECTOR)
			spread_lanes(copies, i);
	}
	if (exg_has_quirk(subject, EXG_MICROCODED) && draft->mode != EXG_UOPS)
		copies->penalty_register = exg_draft_spare(draft, EXG_FILE_GENERAL, 0);
	/* A dry run, so that the breakers get their spare registers before all are taken. */
	break_updated(copies);
	refill_masks(copies, 1);
	exg_buffer_clear(&draft->body);
	draft->breakers = 0;
}

static bool take_turn(struct copies *copies)
{
	struct exg_draft *draft = &copies->draft;
	unsigned *indexes = copies->turns[copies->turn_count];

	for (unsigned i = 0; i < draft->subject->opcode->register_count; i++) {
		const struct exg_register_operand *operand = &draft->subject->opcode->registers[i];

		indexes[i] = reads_its_own_register(draft, operand) ? indexes[0]
		                                                    : copies->draft.indexes[i];
		if (!takes_turns(operand))
			continue;
		if (!exg_draft_try_take(draft, operand, &indexes[i]))
			return false;
		if (operand->src[0] || draft->variant->same_register)
			exg_draft_define(draft, (struct exg_place){operand->file, indexes[i]},
			                 copies->draft.operand_values[i]);
	}
	return true;
}

static unsigned most_turns(const struct exg_draft *draft)
{
	const struct exg_subject *subject = draft->subject;

	if (exg_has_trait(subject, EXG_CLEARS_MASK))
		return draft->mode == EXG_UOPS ? SLOW_UOPS_COPIES : GATHER_COPIES;
	EXG_EACH_REGISTER (operand, subject->opcode)
		if (takes_turns(operand))
			return operand->src[0] ? MOST_TURNS : PLAIN_TURNS;
	return FEWEST_COPIES;
}

/* A locked instruction waits for every earlier one, so other addresses would not free it. They
 * cost Skylake 5 cycles more than the one address that a lock or counter has. */
static bool shares_address(const struct exg_subject *subject)
{
	return exg_has_trait(subject, EXG_ADDRESS_ONLY | EXG_LOCKED);
}

/* µops are counted on a padded pass, where a breaker is one slot wherever it stands. */
static unsigned copies_per_breaker(const struct exg_draft *draft)
{
	return exg_has_quirk(draft->subject, EXG_RARE_BREAKERS) && draft->mode != EXG_UOPS
	               ? COPIES_PER_RARE_BREAKER
	               : 1;
}

static unsigned copy_count(const struct copies *copies)
{
	const struct exg_subject *subject = copies->draft.subject;

	if (exg_has_trait(subject, EXG_STACK))
		return STACK_COPIES;
	if (copies->draft.mode == EXG_UOPS && exg_has_quirk(subject, EXG_SLOW_UPDATE))
		return SLOW_UOPS_COPIES;
	if (copies_per_breaker(&copies->draft) > 1)
		return (subject->loads && subject->stores ? 2 : 1) * COPIES_PER_RARE_BREAKER;
	if (exg_has_quirk(subject, EXG_NON_TEMPORAL) && subject->opcode->memory_bytes == 64 &&
	    copies->draft.mode != EXG_UOPS)
		return STREAMED_LINES;
	if (subject->loads && subject->stores &&
	    !(exg_has_trait(subject, EXG_LOCKED) || exg_has_quirk(subject, EXG_WHOLE_LINES)))
		return UPDATE_COPIES - UPDATE_COPIES % copies->turn_count;
	return copies->turn_count;
}

/* Whether something other than the instruction's own rate may set the pace. */
static bool may_wait(const struct copies *copies)
{
	const struct exg_subject *subject = copies->draft.subject;

	EXG_EACH_REGISTER (operand, subject->opcode)
		if (takes_turns(operand) && operand->src[0] &&
		    copies->turn_count < FEWEST_ACCUMULATORS)
			return true;
	return exg_has_quirk(subject, EXG_NON_TEMPORAL);
}

/* The rest charges a microcoded opcode's breakers a cycle each time that they interrupt it, by a
 * chain of its own, and so costs no less than they add to the pass. */
static void charge_for_interruption(struct copies *copies, unsigned breakers_before)
{
	struct exg_draft *draft = &copies->draft;

	if (draft->breakers > breakers_before && exg_has_quirk(draft->subject, EXG_MICROCODED))
		exg_buffer_join(&draft->rest, "; ", "notq %s",
		                exg_place_text(copies->penalty_register, 64));
}

static void add_copy(struct copies *copies, unsigned copy)
{
	struct exg_draft *draft = &copies->draft;
	const struct exg_subject *subject = draft->subject;
	unsigned breakers = draft->breakers;

	if (subject->quirks.before) {
		exg_draft_line(draft, "%s", subject->quirks.before);
		draft->breakers++;
		draft->upper = true;
	}
	exg_draft_instance(draft, copies->turns[copy % copies->turn_count],
	                   shares_address(subject) ? 0 : (int)copy * exg_address_stride(subject));
	if ((copy + 1) % copies_per_breaker(draft) == 0)
		break_updated(copies);
	if (copy + 1 == copy_count(copies))
		refill_masks(copies, copies->turn_count);
	charge_for_interruption(copies, breakers);
}

void exg_build_copies(const struct exg_subject *subject, const struct exg_variant *variant,
                      enum exg_mode mode, struct exg_output *output)
{
	struct copies copies = {.turn_count = 0};
	struct exg_draft *draft = &copies.draft;

	exg_draft_start(draft, subject, variant, mode);
	allocate_shared(&copies);
	while (copies.turn_count < most_turns(draft) && take_turn(&copies))
		copies.turn_count++;
	draft->impossible |= copies.turn_count == 0;
	draft->upper |= mode != EXG_UOPS && may_wait(&copies);
	draft->resting = true;

	for (unsigned copy = 0; !draft->impossible && copy < copy_count(&copies); copy++)
		add_copy(&copies, copy);
	for (unsigned i = 0; i < subject->opcode->register_count; i++)
		if (is_stack_pointer(&subject->opcode->registers[i]))
			exg_break(draft, exg_operand_end(draft, i), copies.draft.operand_values[i]);
	exg_output_draft(output, draft);
}
