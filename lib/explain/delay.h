/* delay.h: the cycles from one operand of an instruction to another, as measured. */
#ifndef EXG_EXPLAIN_DELAY_H
#define EXG_EXPLAIN_DELAY_H

#include "explain/cost_table.h"
#include "model/accesses.h"

#define EXG_PLAIN_LOADS "MOV64rm MOV32rm MOV[SZ]X32rm* MOVSX64rm*"

struct exg_delay {
	bool exists; /* false when the result does not wait for that operand */
	double cycles;
	enum exg_basis basis;
};

/* The time from a store to a load is all counted at the load. `chased` is as in exg_cost_query. */
struct exg_delay exg_delay_between(const struct exg_prices *prices, const struct exg_step *step,
                                   const struct exg_place_access *read,
                                   const struct exg_place_access *write, bool chased);
/* Whether it is a move that the core does by renaming, in no time and on no port. */
bool exg_step_is_eliminated(const struct exg_prices *prices, const struct exg_step *step);

#endif
