#include "gen/subject.h"

const char *exg_source_name(const struct exg_subject *subject, unsigned from)
{
	return from == EXG_IN_MEMORY ? "mem" : subject->opcode->registers[from].src;
}

const char *exg_destination_name(const struct exg_subject *subject, unsigned to)
{
	return to == EXG_IN_MEMORY ? "mem" : subject->opcode->registers[to].dst;
}

static bool is_pointer(const struct exg_subject *subject,
                       const struct exg_register_operand *operand)
{
	return exg_is_implicit(operand) && operand->file == EXG_FILE_GENERAL &&
	       subject->quirks.pointers >> operand->fixed_index & 1;
}

static bool starts_chains(enum exg_chains chains, enum exg_use role)
{
	return chains == EXG_FROM_ANY || (role == EXG_USE_BASE && chains != EXG_FROM_INDEX) ||
	       (role == EXG_USE_INDEX && chains != EXG_FROM_BASE);
}

static bool is_source(const struct exg_subject *subject, const struct exg_variant *variant,
                      const struct exg_register_operand *operand)
{
	if (!starts_chains(variant->chains, operand->role))
		return false;
	if (exg_has_trait(subject, EXG_STACK) && is_pointer(subject, operand))
		return false;
	return operand->src[0] && exg_variant_has_operand(variant, operand);
}

static bool is_destination(const struct exg_subject *subject,
                           const struct exg_register_operand *operand)
{
	if (operand->file == EXG_FILE_FLAGS && exg_has_quirk(subject, EXG_UNDEFINED_FLAGS))
		return false;
	if (exg_has_trait(subject, EXG_STACK) && is_pointer(subject, operand))
		return false;
	return operand->dst[0] && !operand->consumed;
}

static bool has_ends(const struct exg_subject *subject, const struct exg_variant *variant,
                     unsigned from, unsigned to)
{
	bool forwards = !exg_has_quirk(subject, EXG_NO_DATA_CHAIN) &&
	                variant->chains == EXG_FROM_ANY &&
	                (subject->opcode->memory_bytes || exg_has_trait(subject, EXG_STACK));

	return (from == EXG_IN_MEMORY
	                ? subject->loads && forwards
	                : is_source(subject, variant, &subject->opcode->registers[from])) &&
	       (to == EXG_IN_MEMORY ? subject->stores && forwards
	                            : is_destination(subject, &subject->opcode->registers[to]));
}

static bool ends_depend(const struct exg_subject *subject, const struct exg_variant *variant,
                        unsigned from, unsigned to)
{
	char pair[2 * EXG_OPERAND_NAME_SIZE + 2];

	snprintf(pair, sizeof pair, "%s->%s", exg_source_name(subject, from),
	         exg_destination_name(subject, to));
	if (variant->same_register)
		return exg_equal(pair, "src1->dst");
	if (subject->quirks.independent && exg_has_word(subject->quirks.independent, pair))
		return false;
	/* One result is enough to show what an address of another shape costs. */
	if (variant->shape.word && variant->chains != EXG_FROM_ANY && to != 0 &&
	    subject->opcode->registers[0].def == 0)
		return false;
	if (from == EXG_IN_MEMORY || from == to)
		return true;
	/* A shift hands on the flags that it reads; they do not reach its result. */
	if (exg_has_quirk(subject, EXG_COUNTS_BY_CL) &&
	    !exg_has_quirk(subject, EXG_ROTATES_CARRY) &&
	    subject->opcode->registers[from].file == EXG_FILE_FLAGS)
		return false;
	/* A reload cannot wait for a store's address without waiting for the address itself. */
	if (to == EXG_IN_MEMORY)
		return !exg_is_address(&subject->opcode->registers[from]);
	/* A string instruction steps its pointers and its count each by itself. */
	if (exg_has_trait(subject, EXG_STRING) &&
	    subject->opcode->registers[to].file == EXG_FILE_GENERAL &&
	    subject->opcode->registers[to].fixed_index != EXG_RAX)
		return false;
	return subject->opcode->registers[from].role != EXG_USE_MERGE;
}

bool exg_chain_exists(const struct exg_subject *subject, const struct exg_variant *variant,
                      unsigned from, unsigned to)
{
	return has_ends(subject, variant, from, to) && ends_depend(subject, variant, from, to);
}
