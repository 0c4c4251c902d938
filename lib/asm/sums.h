/* sums.h: general registers followed through one pass, as sums of their values at its start. */
#ifndef EXG_ASM_SUMS_H
#define EXG_ASM_SUMS_H

#include "asm/effects.h"

enum { EXG_SUM_REGISTERS = EXG_SLOT_VECTOR };

/* All arithmetic wraps, and a 32-bit operation is taken not to overflow. */
struct exg_sum {
	uint64_t times[EXG_SUM_REGISTERS]; /* how often it holds each register's first value */
	uint64_t constant;
	uint64_t unknown; /* a hash of the terms that cannot be followed; 0 for none */
};

struct exg_sums {
	struct exg_sum of[EXG_SUM_REGISTERS];
};

void exg_sums_start(struct exg_sums *sums);
/* Moves past an instruction. After one that may be skipped, what it writes is unknown. */
void exg_sums_step(struct exg_sums *sums, const struct exg_asm_piece *piece, bool may_be_skipped);
/* Makes the registers unknown; `position` tells this occasion from others. */
void exg_sums_forget(struct exg_sums *sums, exg_slots registers, size_t position);

/* The address in five operands. */
struct exg_sum exg_sum_address(const struct exg_sums *sums, const struct exg_operand *memory);
/* a + times * b */
struct exg_sum exg_sum_add(struct exg_sum a, int64_t times, struct exg_sum b);
/* Whether the two differ by a constant at most. */
bool exg_sums_are_parallel(const struct exg_sum *a, const struct exg_sum *b);

/* The two things that an instruction adds, subtracts or compares: 1 stands for inc's and dec's
 * second. False unless both are 32- or 64-bit registers or numbers. */
bool exg_sums_operands(const struct exg_sums *sums, const struct exg_asm_piece *piece,
                       struct exg_sum operands[2]);

#endif
