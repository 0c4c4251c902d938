#include "gen/chain_ends.h"

#include <stdio.h>

#include "base/text.h"

const char *exg_source_name(const struct exg_tested *tested, unsigned from)
{
	return from == EXG_IN_MEMORY ? "mem" : tested->slots[from].src;
}

const char *exg_destination_name(const struct exg_tested *tested, unsigned to)
{
	return to == EXG_IN_MEMORY ? "mem" : tested->slots[to].dst;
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

static bool is_source(const struct exg_tested *tested, const struct exg_variant *variant,
                      const struct exg_slot *slot)
{
	if (!starts_chains(variant->chains, slot->role))
		return false;
	if (exg_tested_is(tested, EXG_STACK) && is_pointer(tested, slot))
		return false;
	return slot->src[0] && exg_variant_has_slot(variant, slot);
}

static bool is_destination(const struct exg_tested *tested, const struct exg_slot *slot)
{
	if (slot->file == EXG_FILE_FLAGS && exg_tested_is(tested, EXG_UNDEFINED_FLAGS))
		return false;
	if (exg_tested_is(tested, EXG_STACK) && is_pointer(tested, slot))
		return false;
	return slot->dst[0] && !slot->consumed;
}

static bool has_ends(const struct exg_tested *tested, const struct exg_variant *variant,
                     unsigned from, unsigned to)
{
	bool forwards = !exg_tested_is(tested, EXG_NO_DATA_CHAIN) &&
	                variant->chains == EXG_FROM_ANY &&
	                (tested->memory_bytes || exg_tested_is(tested, EXG_STACK));

	return (from == EXG_IN_MEMORY ? tested->loads && forwards
	                              : is_source(tested, variant, &tested->slots[from])) &&
	       (to == EXG_IN_MEMORY ? tested->stores && forwards
	                            : is_destination(tested, &tested->slots[to]));
}

static bool ends_depend(const struct exg_tested *tested, const struct exg_variant *variant,
                        unsigned from, unsigned to)
{
	char pair[2 * EXG_OPERAND_NAME_SIZE + 2];

	snprintf(pair, sizeof pair, "%s->%s", exg_source_name(tested, from),
	         exg_destination_name(tested, to));
	if (variant->same_register)
		return exg_equal(pair, "src1->dst");
	if (tested->quirks.independent && exg_has_word(tested->quirks.independent, pair))
		return false;
	/* One result is enough to show what an address of another shape costs. */
	if (variant->shape.word && variant->chains != EXG_FROM_ANY && to != 0 &&
	    tested->slots[0].def == 0)
		return false;
	if (from == EXG_IN_MEMORY || from == to)
		return true;
	/* A shift hands on the flags that it reads; they do not reach its result. */
	if (exg_tested_is(tested, EXG_COUNTS_BY_CL) && !exg_tested_is(tested, EXG_ROTATES_CARRY) &&
	    tested->slots[from].file == EXG_FILE_FLAGS)
		return false;
	/* A reload cannot wait for a store's address without waiting for the address itself. */
	if (to == EXG_IN_MEMORY)
		return tested->slots[from].role == EXG_SLOT_DATA;
	/* A string instruction steps its pointers and its count each by itself. */
	if (exg_tested_is(tested, EXG_STRING) && tested->slots[to].file == EXG_FILE_GENERAL &&
	    tested->slots[to].fixed_index != EXG_RAX)
		return false;
	return !tested->slots[from].merge_only;
}

bool exg_chain_exists(const struct exg_tested *tested, const struct exg_variant *variant,
                      unsigned from, unsigned to)
{
	return has_ends(tested, variant, from, to) && ends_depend(tested, variant, from, to);
}
