/* A pass is the instruction, then the links that lead from the chain's destination back to its
 * source, then a breaker for every other dependency that the instruction carries. */

#include "base/layout.h"
#include "gen/draft.h"

enum {
	/* Copies of a read-modify-write, so that its chain through memory is not the longest:
	 * many for a chain of a cycle a link, few for one that has a load in it. */
	MANY_ADDRESSES = 16,
	FEW_ADDRESSES = 4,
};

struct latency_chain {
	struct exg_draft draft;
	unsigned from, to;
	struct exg_link_end carrier; /* holds the value on its way to or from memory */
};

static const struct exg_register_operand *operand_at(const struct latency_chain *chain,
                                                     unsigned operand)
{
	return &chain->draft.subject->opcode->registers[operand];
}

static struct exg_link_end end_at(const struct latency_chain *chain, unsigned operand)
{
	return exg_operand_end(&chain->draft, operand);
}

static void break_operand(struct latency_chain *chain, unsigned operand)
{
	exg_break(&chain->draft, end_at(chain, operand), chain->draft.operand_values[operand]);
}

static void break_others(struct latency_chain *chain, unsigned spared)
{
	for (unsigned i = 0; i < chain->draft.subject->opcode->register_count; i++) {
		const struct exg_register_operand *operand = operand_at(chain, i);
		/* Helpers write the flags. */
		bool tainted = operand->file == EXG_FILE_FLAGS && operand->src[0] &&
		               chain->draft.helpers[0].helper;
		bool balanced =
			exg_has_trait(chain->draft.subject, EXG_STACK) && exg_is_implicit(operand);

		if (i != chain->from && i != spared && !balanced &&
		    (exg_is_updated(operand) || tainted))
			break_operand(chain, i);
	}
}

static unsigned updated_registers(const struct exg_subject *subject)
{
	unsigned count = 0;

	EXG_EACH_REGISTER (operand, subject->opcode)
		count += exg_is_updated(operand) && operand->file != EXG_FILE_FLAGS;
	return count;
}

static bool can_alternate(const struct latency_chain *chain)
{
	if (chain->from == EXG_IN_MEMORY || chain->to == EXG_IN_MEMORY || chain->from == chain->to)
		return false;

	const struct exg_register_operand *from = operand_at(chain, chain->from),
					  *to = operand_at(chain, chain->to);

	return from->file == to->file && !exg_is_implicit(from) && !exg_is_implicit(to) &&
	       !end_at(chain, chain->from).keeps_value;
}

/* Two registers take turns as source and destination, so no helper is needed. A destination
 * that is also read has its own chain, but that one has two turns for each of its steps. */
static void alternate(struct latency_chain *chain)
{
	struct exg_draft *draft = &chain->draft;
	unsigned *indexes = chain->draft.indexes;
	bool spare_destination =
		!draft->variant->values.drifts && updated_registers(draft->subject) <= 1;

	for (int turn = 0; turn < 2; turn++) {
		unsigned written = indexes[chain->to];

		exg_draft_instance(draft, indexes, 0);
		indexes[chain->to] = indexes[chain->from];
		indexes[chain->from] = written;
		break_others(chain, spare_destination ? chain->to : EXG_IN_MEMORY);
	}
}

static void link_to_source(struct latency_chain *chain, struct exg_link_end from)
{
	struct exg_link_end source = end_at(chain, chain->from);

	/* A link into a general register also reads it, and must not wait for the instruction's own
	 * write to it. */
	if (source.place.file == EXG_FILE_GENERAL && operand_at(chain, chain->from)->dst[0])
		break_operand(chain, chain->from);
	exg_link(&chain->draft, from, source);
}

static void address_text(const struct latency_chain *chain, int offset, char *text, size_t size)
{
	for (unsigned i = 0; i < chain->draft.subject->opcode->register_count; i++) {
		if (operand_at(chain, i)->role == EXG_USE_BASE) {
			snprintf(text, size, "%.0d(%s)", offset,
			         exg_place_text(end_at(chain, i).place, 64));
			return;
		}
	}
	snprintf(text, size, "%u", EXG_SCRATCH_ADDRESS + (unsigned)offset);
}

/* The register of the operand itself, if plain moves can take it to and from memory. */
static void choose_carrier(struct latency_chain *chain, unsigned operand)
{
	struct exg_draft *draft = &chain->draft;
	unsigned bytes = draft->subject->opcode->memory_bytes;
	struct exg_link_end end = end_at(chain, operand);
	bool stored = chain->from == EXG_IN_MEMORY;
	bool vector = bytes > 8 || (end.place.file == EXG_FILE_VECTOR && (stored || bytes >= 4));

	/* Stored data, moved into a write mask, could leave it empty; a comparison cannot. */
	vector |= !stored && end.place.file == EXG_FILE_MASK &&
	          exg_subject_uses_file(draft->subject, EXG_FILE_VECTOR);

	enum exg_file file = vector ? EXG_FILE_VECTOR : EXG_FILE_GENERAL;

	chain->carrier = end;
	if (end.place.file == file && !end.keeps_value)
		return;
	chain->carrier = (struct exg_link_end){
		.place = exg_draft_spare(draft, file, draft->variant->values.last),
		.bits = vector ? MAX(bytes, 16) * 8 : 64,
		.keeps_value = stored && !vector,
	};
}

static bool carrier_is(const struct latency_chain *chain, unsigned operand)
{
	struct exg_place place = end_at(chain, operand).place;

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
	unsigned bytes = draft->subject->opcode->memory_bytes;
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
			               chain->draft.operand_values[chain->from]);
	} else if (chain->from != EXG_IN_MEMORY && chain->to != EXG_IN_MEMORY) {
		link_to_source(chain, end_at(chain, chain->to));
	} else if (exg_has_trait(chain->draft.subject, EXG_STACK)) {
		close_through_stack(chain);
	} else {
		close_through_memory(chain, offset);
	}
}

static int addresses_needed(const struct latency_chain *chain)
{
	const struct exg_subject *subject = chain->draft.subject;

	if (!subject->loads || !subject->stores || chain->from == EXG_IN_MEMORY)
		return 1;
	return chain->to == EXG_IN_MEMORY || exg_is_address(operand_at(chain, chain->from))
	               ? FEW_ADDRESSES
	               : MANY_ADDRESSES;
}

static void repeat_with_links(struct latency_chain *chain)
{
	const struct exg_subject *subject = chain->draft.subject;
	int copies = addresses_needed(chain);

	if ((chain->from == EXG_IN_MEMORY) != (chain->to == EXG_IN_MEMORY))
		choose_carrier(chain, chain->from == EXG_IN_MEMORY ? chain->to : chain->from);
	for (int copy = 0; copy < copies; copy++) {
		int offset = copy * exg_address_stride(subject);

		exg_draft_instance(&chain->draft, chain->draft.indexes, offset);
		close_chain(chain, offset);
		break_others(chain, EXG_IN_MEMORY);
	}
}

static bool starts_at_vector_index(const struct latency_chain *chain)
{
	return chain->from != EXG_IN_MEMORY &&
	       operand_at(chain, chain->from)->role == EXG_USE_INDEX &&
	       operand_at(chain, chain->from)->file == EXG_FILE_VECTOR;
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
	                       exg_subject_uses_file(chain->draft.subject, EXG_FILE_VECTOR)
	               ? variant->values.chained
	               : variant->values.last;
}

static void allocate_registers(struct latency_chain *chain)
{
	struct exg_draft *draft = &chain->draft;
	const struct exg_variant *variant = draft->variant;

	exg_draft_choose_values(draft, memory_value(chain));
	if (variant->chase)
		draft->operand_values[chain->to] = draft->operand_values[chain->from];
	if (chain->from != EXG_IN_MEMORY &&
	    operand_at(chain, chain->from)->file == EXG_FILE_VECTOR &&
	    !starts_at_vector_index(chain))
		draft->operand_values[chain->from] = variant->values.chained;
	for (unsigned i = 0; i < draft->subject->opcode->register_count; i++) {
		if (i > 0 && (variant->same_register || variant->chase) &&
		    !exg_is_implicit(operand_at(chain, i)))
			draft->indexes[i] = draft->indexes[0];
		else
			exg_allocate_register(draft, i);
	}
}

static void build_chain(struct latency_chain *chain)
{
	struct exg_draft *draft = &chain->draft;

	allocate_registers(chain);
	if (draft->variant->same_register || draft->variant->chase) {
		exg_draft_instance(draft, chain->draft.indexes, 0);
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
		break_operand(chain, chain->from);
}

void exg_build_latency(const struct exg_subject *subject, const struct exg_variant *variant,
                       struct exg_output *output)
{
	struct exg_variant lasting = *variant;

	if (exg_has_quirk(subject, EXG_NO_CHAINS))
		return;
	if (variant->values.lasting_divisor)
		lasting.values.last = variant->values.lasting_divisor;
	for (unsigned to = 0; to <= subject->opcode->register_count; to++) {
		for (unsigned from = 0; from <= subject->opcode->register_count; from++) {
			struct latency_chain chain;

			chain.from = from == subject->opcode->register_count ? EXG_IN_MEMORY : from;
			chain.to = to == subject->opcode->register_count ? EXG_IN_MEMORY : to;
			if (!exg_chain_exists(subject, variant, chain.from, chain.to))
				continue;
			exg_draft_start(&chain.draft, subject, &lasting, EXG_LATENCY);
			chain.draft.src = exg_source_name(subject, chain.from);
			chain.draft.dst = exg_destination_name(subject, chain.to);
			if (chain.from != EXG_IN_MEMORY &&
			    operand_at(&chain, chain.from)->role == EXG_USE_INDEX)
				chain.draft.more_words = "index";
			build_chain(&chain);
			exg_output_draft(output, &chain.draft);
		}
	}
}
