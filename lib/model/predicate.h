/* predicate.h: the tests on operands by which a model can give one opcode two costs. */
#ifndef EXG_MODEL_PREDICATE_H
#define EXG_MODEL_PREDICATE_H

#include "llvm/mc.h"

enum exg_predicate {
	EXG_ALWAYS,
	EXG_THREE_PART_ADDRESS, /* base, index and displacement */
	EXG_SCALED_INDEX,
	EXG_COMPLEX_ADDRESS, /* either of those two */
	EXG_SAME_REGISTER,   /* a move onto itself */
	EXG_SAME_SOURCES,    /* as in a zero idiom */
	EXG_PREDICATE_COUNT,
};

/* The instructions for which a predicate holds, or for which it does not. Zeroed, it takes all. */
struct exg_condition {
	enum exg_predicate predicate;
	bool negated;
};

/* Whether the predicate can be asked of the opcode. */
bool exg_predicate_applies(enum exg_predicate predicate, unsigned opcode);
/* Appends the MCInstPredicate, as TableGen: "CheckNot<CheckImmOperand<2, 1>>". */
void exg_predicate_tablegen(enum exg_predicate predicate, unsigned opcode, struct exg_buffer *out);

/* For a well-formed instruction to whose opcode the predicate applies. */
bool exg_condition_holds(struct exg_condition condition, const struct exg_inst *inst);
/* "scaled index", "no scaled index"; "" for the condition that takes all. */
const char *exg_condition_name(struct exg_condition condition);
bool exg_condition_parse(const char *name, struct exg_condition *condition);

#endif
