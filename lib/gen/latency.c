/* A pass is the instruction, then the links that lead from the chain's destination back to its
 * source, then a breaker for every other dependency that the instruction carries. */
#include <stdio.h>

#include "base/layout.h"
#include "base/text.h"
#include "gen/builders.h"
#include "gen/register_allocation.h"

enum {
	MEMORY = EXG_MAX_SLOTS, /* stands for a slot at an end of a chain */
	/* Copies of a read-modify-write, so that its chain through memory is not the longest:
	 * many for a chain of a cycle a link, few for one that has a load in it. */
	MANY_ADDRESSES = 16,
	FEW_ADDRESSES = 4,
};

struct chain {
	struct exg_draft draft;
	struct exg_allocation allocation;
	unsigned from, to;
	struct exg_link_end carrier; /* holds the value on its way to or from memory */
};

static const struct exg_slot *slot_at(const struct chain *chain, unsigned slot)
{
	return &chain->draft.tested->slots[slot];
}

static struct exg_link_end end_at(const struct chain *chain, unsigned slot)
{
	return exg_slot_end(&chain->allocation, &chain->draft, slot);
}

static void break_slot(struct chain *chain, unsigned slot)
{
	exg_break(&chain->draft, end_at(chain, slot), chain->allocation.values[slot]);
}

static bool links_write_flags(const struct chain *chain)
{
	return chain->draft.helpers[0].helper != NULL;
}

static void break_others(struct chain *chain, unsigned spared)
{
	for (unsigned i = 0; i < chain->draft.tested->slot_count; i++) {
		const struct exg_slot *slot = slot_at(chain, i);
		bool tainted =
			slot->file == EXG_FILE_FLAGS && slot->src[0] && links_write_flags(chain);
		bool balanced =
			exg_tested_is(chain->draft.tested, EXG_STACK) && exg_slot_is_implicit(slot);

		if (i != chain->from && i != spared && !balanced &&
		    (exg_slot_is_updated(slot) || tainted))
			break_slot(chain, i);
	}
}

static unsigned updated_registers(const struct exg_tested *tested)
{
	unsigned count = 0;

	for (unsigned i = 0; i < tested->slot_count; i++)
		count += exg_slot_is_updated(&tested->slots[i]) &&
		         tested->slots[i].file != EXG_FILE_FLAGS;
	return count;
}

static bool can_alternate(const struct chain *chain)
{
	if (chain->from == MEMORY || chain->to == MEMORY || chain->from == chain->to)
		return false;

	const struct exg_slot *from = slot_at(chain, chain->from), *to = slot_at(chain, chain->to);

	return from->file == to->file && !exg_slot_is_implicit(from) && !exg_slot_is_implicit(to) &&
	       !end_at(chain, chain->from).keeps_value;
}

/* Two registers take turns as source and destination, so no helper is needed. A destination
 * that is also read has its own chain, but that one has two turns for each of its steps. */
static void alternate(struct chain *chain)
{
	struct exg_draft *draft = &chain->draft;
	unsigned *indexes = chain->allocation.indexes;
	bool spare_destination =
		!draft->variant->values.drifts && updated_registers(draft->tested) <= 1;

	for (int turn = 0; turn < 2; turn++) {
		unsigned written = indexes[chain->to];

		exg_draft_tested(draft, indexes, 0);
		indexes[chain->to] = indexes[chain->from];
		indexes[chain->from] = written;
		break_others(chain, spare_destination ? chain->to : MEMORY);
	}
}

static void link_to_source(struct chain *chain, struct exg_link_end from)
{
	struct exg_link_end source = end_at(chain, chain->from);

	/* These links read their goal, which the instruction's other result must not delay. */
	if (source.place.file == EXG_FILE_GENERAL && slot_at(chain, chain->from)->dst[0])
		break_slot(chain, chain->from);
	exg_link(&chain->draft, from, source);
}

static void address_text(const struct chain *chain, int offset, char *text, size_t size)
{
	for (unsigned i = 0; i < chain->draft.tested->slot_count; i++) {
		if (slot_at(chain, i)->role == EXG_SLOT_BASE) {
			snprintf(text, size, "%.0d(%s)", offset,
			         exg_place_text(end_at(chain, i).place, 64));
			return;
		}
	}
	snprintf(text, size, "%u", EXG_SCRATCH_ADDRESS + (unsigned)offset);
}

/* The register of the slot itself, if plain moves can take it to and from memory. */
static void choose_carrier(struct chain *chain, unsigned slot)
{
	struct exg_draft *draft = &chain->draft;
	unsigned bytes = draft->tested->memory_bytes;
	struct exg_link_end end = end_at(chain, slot);
	bool stored = chain->from == MEMORY;
	bool vector = bytes > 8 || (end.place.file == EXG_FILE_VECTOR && (stored || bytes >= 4));

	/* Stored data, moved into a write mask, could leave it empty; a comparison cannot. */
	vector |= !stored && end.place.file == EXG_FILE_MASK &&
	          exg_tested_uses_file(draft->tested, EXG_FILE_VECTOR);

	enum exg_file file = vector ? EXG_FILE_VECTOR : EXG_FILE_GENERAL;

	chain->carrier = end;
	if (end.place.file == file && !end.keeps_value)
		return;
	chain->carrier = (struct exg_link_end){
		.place = exg_draft_spare(draft, file, draft->variant->values.last),
		.bits = !vector      ? 64
	                : bytes < 16 ? 128
	                             : bytes * 8,
		.keeps_value = stored && !vector,
	};
}

static bool carrier_is(const struct chain *chain, unsigned slot)
{
	struct exg_place place = end_at(chain, slot).place;

	return chain->carrier.place.file == place.file && chain->carrier.place.index == place.index;
}

static void close_through_stack(struct chain *chain)
{
	bool pushed = chain->to == MEMORY;
	struct exg_link_end end = end_at(chain, pushed ? chain->from : chain->to);

	exg_draft_line(&chain->draft, "%s %s", pushed ? "pop" : "push",
	               exg_place_text(end.place, end.bits));
}

static void close_through_memory(struct chain *chain, int offset)
{
	struct exg_draft *draft = &chain->draft;
	unsigned bytes = draft->tested->memory_bytes;
	char address[32];

	address_text(chain, offset, address, sizeof address);
	if (chain->to == MEMORY) {
		exg_link_load(draft, address, bytes, chain->carrier.place);
		if (!carrier_is(chain, chain->from))
			link_to_source(chain, chain->carrier);
	} else {
		if (!carrier_is(chain, chain->to))
			exg_link(draft, end_at(chain, chain->to), chain->carrier);
		exg_link_store(draft, chain->carrier.place, bytes, address);
	}
}

static void close_chain(struct chain *chain, int offset)
{
	if (chain->from == chain->to) {
		if (chain->from != MEMORY && end_at(chain, chain->from).keeps_value)
			exg_link_reset(&chain->draft, end_at(chain, chain->from).place,
			               chain->allocation.values[chain->from]);
	} else if (chain->from != MEMORY && chain->to != MEMORY) {
		link_to_source(chain, end_at(chain, chain->to));
	} else if (exg_tested_is(chain->draft.tested, EXG_STACK)) {
		close_through_stack(chain);
	} else {
		close_through_memory(chain, offset);
	}
}

static int addresses_needed(const struct chain *chain)
{
	const struct exg_tested *tested = chain->draft.tested;

	if (!tested->loads || !tested->stores || chain->from == MEMORY)
		return 1;
	return chain->to == MEMORY || slot_at(chain, chain->from)->role != EXG_SLOT_DATA
	               ? FEW_ADDRESSES
	               : MANY_ADDRESSES;
}

static void repeat_with_links(struct chain *chain)
{
	const struct exg_tested *tested = chain->draft.tested;
	int copies = addresses_needed(chain);

	if ((chain->from == MEMORY) != (chain->to == MEMORY))
		choose_carrier(chain, chain->from == MEMORY ? chain->to : chain->from);
	for (int copy = 0; copy < copies; copy++) {
		int offset = copy * exg_address_stride(tested);

		exg_draft_tested(&chain->draft, chain->allocation.indexes, offset);
		close_chain(chain, offset);
		break_others(chain, MEMORY);
	}
}

static bool starts_at_vector_index(const struct chain *chain)
{
	return chain->from != MEMORY && slot_at(chain, chain->from)->role == EXG_SLOT_INDEX &&
	       slot_at(chain, chain->from)->file == EXG_FILE_VECTOR;
}

static uint64_t memory_value(const struct chain *chain)
{
	const struct exg_variant *variant = chain->draft.variant;

	if (variant->chase)
		return EXG_SCRATCH_ADDRESS;
	/* What such a gather loads is its next index. */
	if (starts_at_vector_index(chain))
		return 0;
	return chain->from == MEMORY && exg_tested_uses_file(chain->draft.tested, EXG_FILE_VECTOR)
	               ? variant->values.chained
	               : variant->values.last;
}

static void allocate_registers(struct chain *chain)
{
	struct exg_draft *draft = &chain->draft;
	const struct exg_variant *variant = draft->variant;
	struct exg_allocation *allocation = &chain->allocation;

	exg_allocation_start(allocation, draft, memory_value(chain));
	if (variant->chase)
		allocation->values[chain->to] = allocation->values[chain->from];
	if (chain->from != MEMORY && slot_at(chain, chain->from)->file == EXG_FILE_VECTOR &&
	    !starts_at_vector_index(chain))
		allocation->values[chain->from] = variant->values.chained;
	for (unsigned i = 0; i < draft->tested->slot_count; i++) {
		if (i > 0 && (variant->same_register || variant->chase) &&
		    !exg_slot_is_implicit(slot_at(chain, i)))
			allocation->indexes[i] = allocation->indexes[0];
		else
			exg_allocate_register(allocation, draft, i);
	}
}

static void build_chain(struct chain *chain)
{
	struct exg_draft *draft = &chain->draft;

	allocate_registers(chain);
	if (draft->variant->same_register || draft->variant->chase) {
		exg_draft_tested(draft, chain->allocation.indexes, 0);
		break_others(chain, chain->to);
	} else if (can_alternate(chain)) {
		alternate(chain);
	} else {
		repeat_with_links(chain);
	}
	/* A store and the load that it feeds cannot be timed apart, and a predictor sets their
	 * pace. Any other chain gets the cut by which exg-run proves that it is the longest. */
	draft->upper |= chain->from == MEMORY || chain->to == MEMORY;
	exg_rest_of_helpers(draft);
	draft->cutting = true;
	if (!draft->upper)
		break_slot(chain, chain->from);
}

static bool is_pointer(const struct exg_tested *tested, const struct exg_slot *slot)
{
	return exg_slot_is_implicit(slot) && slot->file == EXG_FILE_GENERAL &&
	       tested->quirks.pointers >> slot->fixed_index & 1;
}

static bool starts_chains(enum exg_chains chains, enum exg_slot_role role)
{
	return chains == EXG_FROM_ANY || (role == EXG_SLOT_BASE && chains != EXG_FROM_INDEX) ||
	       (role == EXG_SLOT_INDEX && chains != EXG_FROM_BASE);
}

static bool is_source(const struct exg_draft *draft, const struct exg_slot *slot)
{
	const struct exg_tested *tested = draft->tested;

	if (!starts_chains(draft->variant->chains, slot->role))
		return false;
	if (exg_tested_is(tested, EXG_STACK) && is_pointer(tested, slot))
		return false;
	return slot->src[0] && exg_draft_has_slot(draft, slot);
}

static bool is_destination(const struct exg_tested *tested, const struct exg_slot *slot)
{
	if (slot->file == EXG_FILE_FLAGS && exg_tested_is(tested, EXG_UNDEFINED_FLAGS))
		return false;
	if (exg_tested_is(tested, EXG_STACK) && is_pointer(tested, slot))
		return false;
	return slot->dst[0] && !slot->consumed;
}

static bool has_ends(const struct chain *chain)
{
	const struct exg_draft *draft = &chain->draft;
	const struct exg_tested *tested = draft->tested;
	bool forwards = !exg_tested_is(tested, EXG_NO_DATA_CHAIN) &&
	                draft->variant->chains == EXG_FROM_ANY &&
	                (tested->memory_bytes || exg_tested_is(tested, EXG_STACK));

	return (chain->from == MEMORY ? tested->loads && forwards
	                              : is_source(draft, slot_at(chain, chain->from))) &&
	       (chain->to == MEMORY ? tested->stores && forwards
	                            : is_destination(tested, slot_at(chain, chain->to)));
}

static bool ends_depend(const struct chain *chain)
{
	const struct exg_draft *draft = &chain->draft;
	const struct exg_tested *tested = draft->tested;
	char pair[2 * EXG_OPERAND_NAME_SIZE + 2];

	snprintf(pair, sizeof pair, "%s->%s", draft->src, draft->dst);
	if (draft->variant->same_register)
		return exg_equal(pair, "src1->dst");
	if (tested->quirks.independent && exg_has_word(tested->quirks.independent, pair))
		return false;
	/* One result is enough to show what an address of another shape costs. */
	if (draft->variant->shape.word && draft->variant->chains != EXG_FROM_ANY &&
	    chain->to != 0 && tested->slots[0].def == 0)
		return false;
	if (chain->from == MEMORY || chain->from == chain->to)
		return true;
	/* A shift hands on the flags that it reads; they do not reach its result. */
	if (exg_tested_is(tested, EXG_COUNTS_BY_CL) && !exg_tested_is(tested, EXG_ROTATES_CARRY) &&
	    slot_at(chain, chain->from)->file == EXG_FILE_FLAGS)
		return false;
	/* A reload cannot wait for a store's address without waiting for the address itself. */
	if (chain->to == MEMORY)
		return slot_at(chain, chain->from)->role == EXG_SLOT_DATA;
	/* A string instruction steps its pointers and its count each by itself. */
	if (exg_tested_is(tested, EXG_STRING) &&
	    slot_at(chain, chain->to)->file == EXG_FILE_GENERAL &&
	    slot_at(chain, chain->to)->fixed_index != EXG_RAX)
		return false;
	return !slot_at(chain, chain->from)->merge_only;
}

static void name_chain(struct chain *chain)
{
	struct exg_draft *draft = &chain->draft;

	draft->src = chain->from == MEMORY ? "mem" : slot_at(chain, chain->from)->src;
	draft->dst = chain->to == MEMORY ? "mem" : slot_at(chain, chain->to)->dst;
	if (chain->from != MEMORY && slot_at(chain, chain->from)->role == EXG_SLOT_INDEX)
		draft->more_words = "index";
}

void exg_build_latency(const struct exg_tested *tested, const struct exg_variant *variant,
                       struct exg_output *output)
{
	struct exg_variant lasting = *variant;

	if (exg_tested_is(tested, EXG_NO_CHAINS))
		return;
	if (variant->values.lasting_divisor)
		lasting.values.last = variant->values.lasting_divisor;
	for (unsigned to = 0; to <= tested->slot_count; to++) {
		for (unsigned from = 0; from <= tested->slot_count; from++) {
			struct chain chain;

			chain.from = from == tested->slot_count ? MEMORY : from;
			chain.to = to == tested->slot_count ? MEMORY : to;
			exg_draft_start(&chain.draft, tested, &lasting, EXG_LATENCY);
			name_chain(&chain);
			if (has_ends(&chain) && ends_depend(&chain)) {
				build_chain(&chain);
				exg_output_draft(output, &chain.draft);
			}
		}
	}
}
