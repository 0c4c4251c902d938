/* variants.h: the ways in which one opcode is measured, and the operand values of each. */
#ifndef EXG_GEN_VARIANTS_H
#define EXG_GEN_VARIANTS_H

#include "gen/values.h"

enum { EXG_MAX_VARIANTS = 16 };

/* Which parts of a memory reference are present. All zero is a base register alone. */
struct exg_shape {
	const char *word; /* for the variant column, or NULL */
	bool no_base;
	unsigned scale; /* 0 without an index */
	int displacement;
};

/* Which sources a variant's latency chains start at. */
enum exg_chains { EXG_FROM_ANY, EXG_FROM_ADDRESS, EXG_FROM_BASE, EXG_FROM_INDEX };

struct exg_variant {
	const char *word; /* for the variant column */
	struct exg_values values;
	struct exg_shape shape;
	enum exg_chains chains;
	unsigned condition;
	bool high_byte;
	bool same_register; /* every explicit register operand is one register */
	bool chase;         /* the loaded value is the next base, with no helper between */
	bool latency_only;
};

/* Returns how many there are; the most ordinary comes first. With all_indexed, every opcode
 * that has a memory reference also gets an indexed one, for all modes. */
unsigned exg_variants_of(const struct exg_tested *tested, bool all_indexed,
                         struct exg_variant variants[EXG_MAX_VARIANTS]);

/* A variant's address may lack the base or the index. */
bool exg_variant_has_slot(const struct exg_variant *variant, const struct exg_slot *slot);

#endif
