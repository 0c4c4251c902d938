/* variants.h: the ways in which one opcode is measured, and the operand values of each. */
#ifndef EXG_GEN_VARIANTS_H
#define EXG_GEN_VARIANTS_H

#include "gen/values.h"

enum { EXG_MAX_VARIANTS = 12 };

/* Which parts of a memory reference are present. */
struct exg_shape {
	bool no_base;
	unsigned scale; /* 0 without an index */
	int displacement;
};

struct exg_variant {
	const char *word; /* for the variant column */
	struct exg_values values;
	struct exg_shape shape;
	unsigned condition;
	bool high_byte;
	bool same_register; /* every explicit register operand is one register */
	bool latency_only;
	bool index_only; /* only the chains that start at the index register */
};

/* Returns how many there are; the most ordinary comes first. */
unsigned exg_variants_of(const struct exg_tested *tested,
                         struct exg_variant variants[EXG_MAX_VARIANTS]);

#endif
