/* plan.h: the two loops whose difference is timed, and the trial runs that size them. For a body of
 * 3 cycles, they have 16 and 48 copies, and 63 iterations each. */
#ifndef EXG_EXEC_PLAN_H
#define EXG_EXEC_PLAN_H

#include "exec/loop.h"
#include "measure/machine.h"

struct exg_plan {
	struct exg_loop_request request; /* without its counter, if that failed */
	struct exg_defaults defaults;
	struct exg_loop loops[2]; /* by enum exg_length */
	double rough_cycles;      /* of a pass */
	double single_cycles;     /* of a run of one pass */
	uint64_t repeats;         /* runs of each loop that make one sample */
	uint64_t pass_limit;      /* more would leave the cache, or fault; 0 for none */
	uint64_t cached_passes;   /* those that touch few enough pages for the cache; 0 for all */
	bool would_fault;
	struct exg_failure failure;
};

/* Plans the request on those defaults, for at least so many passes in a run. Leaves the loops warm,
 * and the frame as the long one left it. */
bool exg_plan_try(struct exg_plan *plan, struct exg_defaults defaults, uint64_t fewest_passes);
/* After a failure: whether other values for what the author left undefined might help. */
bool exg_plan_may_blame_defaults(const struct exg_plan *plan);

/* The steps of a trial: fresh memory and registers, the code, and one run of it. */
void exg_plan_load(struct exg_plan *plan);
bool exg_plan_write(struct exg_plan *plan, struct exg_loop *loops, size_t count);
bool exg_plan_run(struct exg_plan *plan, const struct exg_loop *loop, double *cycles);

struct exg_run_pair exg_plan_pair(const struct exg_plan *plan);
/* Call it just before timing one of the loops. False if the loop failed. */
bool exg_plan_prime(struct exg_plan *plan, enum exg_length length);

/* These two look at a body that has been planned; afterwards it must be planned again. */
bool exg_plan_meets_denormals(struct exg_plan *plan);
/* Runs the first `size` bytes once, and leaves the frame as they left it. */
bool exg_plan_run_part(struct exg_plan *plan, size_t size);

/* Finds values, for what a setup leaves undefined, on which the body can be planned. Keeps the
 * request's pointers. Leaves the plan as exg_plan_try does. */
bool exg_plan_make(struct exg_plan *plan, const struct exg_loop_request *request);

/* How far a body is unrolled, and how long its two runs are */

/* The long loop has this many times the short one's copies, and as many iterations, so that the
 * cost of the loop cancels with that of the clock. */
enum { EXG_LONG_FACTOR = 3 };

/* A power of two, up to `most`, of copies that fit so many bytes; at least 1. */
uint64_t exg_copies_within(const struct exg_loop_request *request, size_t bytes, uint64_t most);
/* Sets the copies and iterations of the loops, by enum exg_length, for a pass of that many cycles.
 * Returns how many pairs of runs make a sample. */
uint64_t exg_sizes_choose(const struct exg_loop_request *request, double per_pass,
                          uint64_t most_passes, struct exg_loop loops[2]);

#endif
