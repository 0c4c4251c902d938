/* values.h: operand values that stay valid however often an instruction is repeated. */
#ifndef EXG_GEN_VALUES_H
#define EXG_GEN_VALUES_H

#include "gen/tested.h"

/* A vector or a run of memory holds its 64 bits over and over. */
struct exg_values {
	const char *word; /* "fast", "slow", or "" */
	uint64_t general, rax, rcx, rdx;
	uint64_t vector;
	uint64_t last;            /* the last source, be it a vector or memory: the divisor */
	uint64_t chained;         /* where a chain of vectors starts */
	uint64_t lasting_divisor; /* unless 0, replaces last in chains, which that would overflow */
	bool drifts;              /* two results must not feed each other */
};

/* Returns whether the time depends on the values; only then is slow filled in. */
bool exg_values_of(const struct exg_tested *tested, struct exg_values *usual,
                   struct exg_values *slow);
uint64_t exg_slot_value(const struct exg_tested *tested, const struct exg_values *values,
                        const struct exg_slot *slot);

#endif
