/* A pass is the instruction, then the links that lead from the chain's destination back to its
 * source, then a breaker for every other dependency that the instruction carries. */
#include <stdio.h>

#include "base/layout.h"
#include "gen/builders.h"
#include "gen/chain_ends.h"
#include "gen/register_allocation.h"

enum {
	/* Copies of a read-modify-write, so that its chain through memory is not the longest:
	 * many for a chain of a cycle a link, few for one that has a load in it. */
	MANY_ADDRESSES = 16,
	FEW_ADDRESSES = 4,
};

struct latency_chain {
	struct exg_draft draft;
	struct exg_allocation allocation;
	unsigned from, to;
	struct exg_link_end carrier; /* holds the value on its way to or from memory */
};

static const struct exg_slot *slot_at(const struct latency_chain *chain, unsigned slot)
{
	return &chain->draft.tested->slots[slot];
}

static struct exg_link_end end_at(const struct latency_chain *chain, unsigned slot)
{
	return exg_slot_end(&chain->allocation, &chain->draft, slot);
}

static void break_slot(struct latency_chain *chain, unsigned slot)
{
	exg_break(&chain->draft, end_at(chain, slot), chain->allocation.values[slot]);
}

static bool links_write_flags(const struct latency_chain *chain)
{
	return chain->draft.helpers[0].helper != NULL;
}

static void break_others(struct latency_chain *chain, unsigned spared)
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

static bool can_alternate(const struct latency_chain *chain)
{
	if (chain->from == EXG_IN_MEMORY || chain->to == EXG_IN_MEMORY || chain->from == chain->to)
		return false;

	const struct exg_slot *from = slot_at(chain, chain->from), *to = slot_at(chain, chain->to);

	return from->file == to->file && !exg_slot_is_implicit(from) && !exg_slot_is_implicit(to) &&
	       !end_at(chain, chain->from).keeps_value;
}

/* Two registers take turns as source and destination, so no helper is needed. A destination
 * that is also read has its own chain, but that one has two turns for each of its steps. */
static void alternate(struct latency_chain *chain)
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
		break_others(chain, spare_destination ? chain->to : EXG_IN_MEMORY);
	}
}

static void link_to_source(struct latency_chain *chain, struct exg_link_end from)
{
	struct exg_link_end source = end_at(chain, chain->from);

	/* These links read their goal, which the instruction's other result must not delay. */
	if (source.place.file == EXG_FILE_GENERAL && slot_at(chain, chain->from)->dst[0])
		break_slot(chain, chain->from);
	exg_link(&chain->draft, from, source);
}

static void address_text(const struct latency_chain *chain, int offset, char *text, size_t size)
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
static void choose_carrier(struct latency_chain *chain, unsigned slot)
{
	struct exg_draft *draft = &chain->draft;
	unsigned bytes = draft->tested->memory_bytes;
	struct exg_link_end end = end_at(chain, slot);
	bool stored = chain->from == EXG_IN_MEMORY;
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

static bool carrier_is(const struct latency_chain *chain, unsigned slot)
{
	struct exg_place place = end_at(chain, slot).place;

	return chain->carrier.place.file == place.file && chain->carrier.place.index == place.index;
}

static void close_through_stack(struct latency_chain *chain)
{
	bool pushed = chain->to == EXG_IN_MEMORY;
	struct exg_link_end end = end_at(chain, pushed ? chain->from : chain->to);

	exg_draft_line(&chain->draft, "%s %s", pushed ? "pop" : "push",
	               exg_place_text(end.place, end.bits));
}

static void close_through_memory(struct latency_chain *chain, int offset)
{
	struct exg_draft *draft = &chain->draft;
	unsigned bytes = draft->tested->memory_bytes;
	char address[32];

	address_text(chain, offset, address, sizeof address);
	if (chain->to == EXG_IN_MEMORY) {
		exg_link_load(draft, address, bytes, chain->carrier.place);
		if (!carrier_is(chain, chain->from))
			link_to_source(chain, chain->carrier);
	} else {
		if (!carrier_is(chain, chain->to))
			exg_link(draft, end_at(chain, chain->to), chain->carrier);
		exg_link_store(draft, chain->carrier.place, bytes, address);
	}
}

static void close_chain(struct latency_chain *chain, int offset)
{
	if (chain->from == chain->to) {
		if (chain->from != EXG_IN_MEMORY && end_at(chain, chain->from).keeps_value)
			exg_link_reset(&chain->draft, end_at(chain, chain->from).place,
			               chain->allocation.values[chain->from]);
	} else if (chain->from != EXG_IN_MEMORY && chain->to != EXG_IN_MEMORY) {
		link_to_source(chain, end_at(chain, chain->to));
	} else if (exg_tested_is(chain->draft.tested, EXG_STACK)) {
		close_through_stack(chain);
	} else {
		close_through_memory(chain, offset);
	}
}

static int addresses_needed(const struct latency_chain *chain)
{
	const struct exg_tested *tested = chain->draft.tested;

	if (!tested->loads || !tested->stores || chain->from == EXG_IN_MEMORY)
		return 1;
	return chain->to == EXG_IN_MEMORY || slot_at(chain, chain->from)->role != EXG_SLOT_DATA
	               ? FEW_ADDRESSES
	               : MANY_ADDRESSES;
}

static void repeat_with_links(struct latency_chain *chain)
{
	const struct exg_tested *tested = chain->draft.tested;
	int copies = addresses_needed(chain);

	if ((chain->from == EXG_IN_MEMORY) != (chain->to == EXG_IN_MEMORY))
		choose_carrier(chain, chain->from == EXG_IN_MEMORY ? chain->to : chain->from);
	for (int copy = 0; copy < copies; copy++) {
		int offset = copy * exg_address_stride(tested);

		exg_draft_tested(&chain->draft, chain->allocation.indexes, offset);
		close_chain(chain, offset);
		break_others(chain, EXG_IN_MEMORY);
	}
}

static bool starts_at_vector_index(const struct latency_chain *chain)
{
	return chain->from != EXG_IN_MEMORY &&
	       slot_at(chain, chain->from)->role == EXG_SLOT_INDEX &&
	       slot_at(chain, chain->from)->file == EXG_FILE_VECTOR;
}

static uint64_t memory_value(const struct latency_chain *chain)
{
	const struct exg_variant *variant = chain->draft.variant;

	if (variant->chase)
		return EXG_SCRATCH_ADDRESS;
	/* What such a gather loads is its next index. */
	if (starts_at_vector_index(chain))
		return 0;
	return chain->from == EXG_IN_MEMORY &&
	                       exg_tested_uses_file(chain->draft.tested, EXG_FILE_VECTOR)
	               ? variant->values.chained
	               : variant->values.last;
}

static void allocate_registers(struct latency_chain *chain)
{
	struct exg_draft *draft = &chain->draft;
	const struct exg_variant *variant = draft->variant;
	struct exg_allocation *allocation = &chain->allocation;

	exg_allocation_start(allocation, draft, memory_value(chain));
	if (variant->chase)
		allocation->values[chain->to] = allocation->values[chain->from];
	if (chain->from != EXG_IN_MEMORY && slot_at(chain, chain->from)->file == EXG_FILE_VECTOR &&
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

static void build_chain(struct latency_chain *chain)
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
	draft->upper |= chain->from == EXG_IN_MEMORY || chain->to == EXG_IN_MEMORY;
	exg_rest_of_helpers(draft);
	draft->cutting = true;
	if (!draft->upper)
		break_slot(chain, chain->from);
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
			struct latency_chain chain;

			chain.from = from == tested->slot_count ? EXG_IN_MEMORY : from;
			chain.to = to == tested->slot_count ? EXG_IN_MEMORY : to;
			if (!exg_chain_exists(tested, variant, chain.from, chain.to))
				continue;
			exg_draft_start(&chain.draft, tested, &lasting, EXG_LATENCY);
			chain.draft.src = exg_source_name(tested, chain.from);
			chain.draft.dst = exg_destination_name(tested, chain.to);
			if (chain.from != EXG_IN_MEMORY &&
			    slot_at(&chain, chain.from)->role == EXG_SLOT_INDEX)
				chain.draft.more_words = "index";
			build_chain(&chain);
			exg_output_draft(output, &chain.draft);
		}
	}
}
