/* plan.h: finds out how a body can be run, and writes the two loops whose difference is timed. */
#ifndef EXG_EXEC_PLAN_H
#define EXG_EXEC_PLAN_H

#include "exec/image.h"
#include "exec/loop.h"

enum { EXG_LONG, EXG_SHORT };

struct exg_plan {
	/* Set by the caller. */
	const struct exg_code *body;
	const struct exg_setup *setup;
	double ticks_per_cycle;
	uint64_t least_passes; /* in the difference */

	struct exg_defaults defaults;
	struct exg_loop loops[2];
	double rough_cycles;  /* of a pass */
	double single_cycles; /* of a run of one pass */
	uint64_t repeats;     /* runs of each loop that make one sample */
	uint64_t pass_limit;  /* more would leave the cache, or fault; 0 for none */
	bool would_fault;
	struct exg_failure failure;
};

/* Leaves the loops warm, and the frame as the long one left it. */
bool exg_plan_make(struct exg_plan *plan);
/* The passes that a sample of the long loop has more than one of the short. */
double exg_plan_passes(const struct exg_plan *plan);

/* The short loop may fall into a slower way of running than the long one, and then their difference
 * is lower than either. From a run of each: the short one's cycles that no overhead explains. */
double exg_plan_short_excess(const struct exg_plan *plan, const double cycles[2]);

/* These two look at a body that has been planned; afterwards it must be planned again. */
bool exg_plan_meets_denormals(struct exg_plan *plan);
/* Runs the first `size` bytes once, and leaves the frame as they left it. */
bool exg_plan_run_part(struct exg_plan *plan, size_t size);

#endif
