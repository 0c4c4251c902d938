#include "exec/plan.h"

#include <sys/param.h>

#include "exec/loop.h"

enum {
	PRIMING_ITERATIONS = 4,

	MOST_SIZINGS = 3,
	PILOT_BYTES = 384,
	PILOT_COPIES = 64,
	PILOT_CYCLES = 1200,
	HARNESS_CYCLES = 150,

	/* A body that walks through memory gets only this many pages further, and so stays in the
	 * first-level cache. If those passes are too few and too brief to be timed, it steps over
	 * most lines of its pages, and may go on. */
	WALKED_PAGES = 4,
	FEWEST_WALKING_PASSES = 48,
	FEWEST_WALKING_CYCLES = 200,
};

static uint64_t allowed_passes(const struct exg_plan *plan)
{
	return plan->pass_limit ? plan->pass_limit : UINT32_MAX;
}

void exg_plan_load(struct exg_plan *plan)
{
	exg_space_reset(plan->request.setup, exg_image_memory(plan->defaults));
	exg_image_load(exg_frame, plan->request.setup, plan->defaults);
}

bool exg_plan_write(struct exg_plan *plan, struct exg_loop *loops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		loops[i].own = plan->request.counter;
	return exg_loops_write(loops, count, plan->request.body, plan->request.setup,
	                       &plan->failure);
}

bool exg_plan_run(struct exg_plan *plan, const struct exg_loop *loop, double *cycles)
{
	uint64_t ticks = 0;

	exg_space_restore();
	bool finished = exg_loop_run(loop, &ticks, &plan->failure);

	exg_space_find_changes();
	*cycles = (double)ticks / plan->request.ticks_per_cycle;
	return finished;
}

static bool best_of_two(struct exg_plan *plan, const struct exg_loop *loop, double *cycles)
{
	double first;

	if (!exg_plan_run(plan, loop, &first) || !exg_plan_run(plan, loop, cycles))
		return false;
	*cycles = fmin(first, *cycles);
	return true;
}

/* Gives x87 code the fewest values that keep its stack from running empty. */
static bool choose_x87_depth(struct exg_plan *plan, const struct exg_loop *once)
{
	double cycles;

	for (unsigned depth = 1; depth <= 9; depth++) {
		if (!(exg_frame->after.x87_status & EXG_X87_STACK_FAULT))
			break;
		plan->defaults.x87_depth = depth % 9;
		exg_image_load(exg_frame, plan->request.setup, plan->defaults);
		if (!exg_plan_run(plan, once, &cycles))
			return false;
	}
	return true;
}

static bool run_once(struct exg_plan *plan, double *cycles)
{
	struct exg_loop once = {.copies = 1, .iterations = 1};

	return exg_plan_write(plan, &once, 1) && best_of_two(plan, &once, cycles) &&
	       (!plan->request.setup->hand_written || choose_x87_depth(plan, &once));
}

/* A rough figure for the cycles of a pass, from that of a single one with its harness. */
static bool pilot(struct exg_plan *plan, double *per_pass)
{
	uint64_t allowed = allowed_passes(plan);
	struct exg_loop loop = {.iterations = 1};
	double cycles;

	if (plan->request.expected_cycles > 0)
		*per_pass = plan->request.expected_cycles;
	if (plan->request.expected_cycles > 0 || *per_pass > PILOT_CYCLES)
		return true;
	loop.copies = exg_copies_within(&plan->request, PILOT_BYTES, MIN(PILOT_COPIES, allowed));
	if (!exg_plan_write(plan, &loop, 1))
		return false;
	for (;; loop.iterations = MIN(4 * loop.iterations, allowed / loop.copies)) {
		if (!best_of_two(plan, &loop, &cycles))
			return false;
		if (cycles > PILOT_CYCLES || loop.iterations == allowed / loop.copies)
			break;
	}
	*per_pass = fmax(cycles - HARNESS_CYCLES, cycles / 4) / (double)exg_loop_passes(&loop);
	return true;
}

/* Sets *per_pass from the long run. */
static bool write_and_warm(struct exg_plan *plan, double *per_pass)
{
	struct exg_loop *loops = plan->loops;
	bool same_code = loops[EXG_SHORT].copies == loops[EXG_LONG].copies;
	double cycles;

	if (!exg_plan_write(plan, loops, same_code ? 1 : 2))
		return false;
	if (same_code) {
		uint64_t iterations = loops[EXG_SHORT].iterations;

		loops[EXG_SHORT] = loops[EXG_LONG];
		loops[EXG_SHORT].iterations = iterations;
	}
	if (!exg_plan_run(plan, &loops[EXG_SHORT], &cycles) ||
	    !exg_plan_run(plan, &loops[EXG_LONG], &cycles))
		return false;
	*per_pass = cycles / (double)exg_loop_passes(&loops[EXG_LONG]);
	return true;
}

/* Wide vector units run at a quarter of their speed for their first microseconds, so the pilot may
 * have been far too slow, and the samples would be too short. */
static bool size_loops(struct exg_plan *plan, double per_pass)
{
	for (int round = 0; round < MOST_SIZINGS; round++) {
		plan->rough_cycles = per_pass;
		plan->repeats = exg_sizes_choose(&plan->request, per_pass, allowed_passes(plan),
		                                 plan->loops);
		if (!write_and_warm(plan, &per_pass))
			return false;
		if (2 * per_pass > plan->rough_cycles)
			break;
	}
	return true;
}

bool exg_plan_may_blame_defaults(const struct exg_plan *plan)
{
	enum exg_trap_kind kind = plan->failure.trap.kind;

	return plan->request.setup->hand_written && plan->failure.trapped &&
	       (kind == EXG_TRAP_DIVIDE || kind == EXG_TRAP_PROTECTION || kind == EXG_TRAP_LOAD ||
	        kind == EXG_TRAP_STORE || kind == EXG_TRAP_TOO_MANY_PAGES);
}

/* Lowers the limit to the passes that ran before the failure, if that is a remedy. */
static bool limit_passes(struct exg_plan *plan, uint64_t fewest)
{
	const struct exg_failure *failure = &plan->failure;

	if (failure->trapped && failure->trap.kind == EXG_TRAP_TOO_MANY_PAGES &&
	    !plan->pass_limit) {
		plan->cached_passes = MAX(failure->passes, EXG_LONG_FACTOR);
		plan->pass_limit = MAX(failure->passes, FEWEST_WALKING_PASSES);
	} else if (exg_plan_may_blame_defaults(plan) && failure->passes >= fewest) {
		plan->pass_limit = MIN(failure->passes, allowed_passes(plan) * 3 / 4);
		plan->would_fault = true;
	} else {
		return false;
	}
	exg_space_allow(EXG_MOST_PAGES);
	return plan->pass_limit >= fewest;
}

static bool keep_in_cache(struct exg_plan *plan)
{
	if (plan->cached_passes >= plan->pass_limit ||
	    (double)plan->cached_passes * plan->rough_cycles < FEWEST_WALKING_CYCLES)
		return true;
	plan->pass_limit = plan->cached_passes;
	return size_loops(plan, plan->rough_cycles);
}

bool exg_plan_try(struct exg_plan *plan, struct exg_defaults defaults, uint64_t fewest_passes)
{
	double single;

	plan->defaults = defaults;
	plan->pass_limit = plan->cached_passes = 0;
	plan->would_fault = false;
	exg_plan_load(plan);
	if (!run_once(plan, &single))
		return false;
	plan->single_cycles = single;
	exg_space_allow(WALKED_PAGES);
	do {
		double per_pass = single;

		if (pilot(plan, &per_pass) && size_loops(plan, per_pass) && keep_in_cache(plan)) {
			exg_space_allow(EXG_MOST_PAGES);
			return true;
		}
	} while (limit_passes(plan, fewest_passes));
	return false;
}

struct exg_run_pair exg_plan_pair(const struct exg_plan *plan)
{
	const struct exg_loop *loops = plan->loops;
	bool cancels = !plan->pass_limit && plan->repeats == 1;
	bool same_code = loops[EXG_LONG].copies == loops[EXG_SHORT].copies;
	double counts = same_code ? 0 : (double)loops[EXG_SHORT].iterations;
	double overhead = plan->single_cycles + HARNESS_CYCLES / 2.0 +
	                  counts * exg_loop_most_cycles(&loops[EXG_SHORT]);

	return (struct exg_run_pair){
		.passes = {[EXG_LONG] = (double)exg_loop_passes(&loops[EXG_LONG]),
	                   [EXG_SHORT] = (double)exg_loop_passes(&loops[EXG_SHORT])},
		.repeats = plan->repeats,
		.rough_cycles = plan->rough_cycles,
		.includes_loop = same_code,
		.most_overhead = cancels ? overhead : NAN,
	};
}

/* What ran since the last run has pushed the loop out of a small µop cache. Refilling it costs
 * the two runs unlike amounts, which would not cancel. */
bool exg_plan_prime(struct exg_plan *plan, enum exg_length length)
{
	struct exg_loop brief = plan->loops[length];
	uint64_t ticks;

	if (!plan->request.shape.small_uop_cache || plan->repeats > 1 ||
	    plan->loops[EXG_SHORT].iterations <= PRIMING_ITERATIONS)
		return true;
	brief.iterations = PRIMING_ITERATIONS;
	exg_space_restore();
	return exg_loop_run(&brief, &ticks, &plan->failure);
}

bool exg_plan_meets_denormals(struct exg_plan *plan)
{
	struct exg_defaults unflushed = plan->defaults;
	double cycles;

	unflushed.flush_denormals = false;
	exg_image_load(exg_frame, plan->request.setup, unflushed);
	return exg_plan_run(plan, &plan->loops[EXG_LONG], &cycles) &&
	       exg_frame->after.mxcsr & (EXG_FP_DENORMAL | EXG_FP_UNDERFLOW);
}

bool exg_plan_run_part(struct exg_plan *plan, size_t size)
{
	struct exg_code part = *plan->request.body;
	struct exg_loop once = {.copies = 1, .iterations = 1};
	double cycles;

	part.bytes.length = size;
	exg_image_load(exg_frame, plan->request.setup, plan->defaults);
	return exg_loops_write(&once, 1, &part, plan->request.setup, &plan->failure) &&
	       exg_plan_run(plan, &once, &cycles);
}
