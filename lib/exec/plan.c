#include "exec/plan.h"

#include <math.h>

#include "exec/address_space.h"

enum {
	/* The long loop has this many times the short one's copies, and as many iterations, so that
	 * the cost of the loop cancels with that of the clock. */
	LONG_FACTOR = 3,
	/* A run shorter than this part of a sample adds up the clock's steps, and needs more
	   repeats. */
	ROUNDING_PART = 5,
	MOST_REPEATS = 512,
	/* A pass this slow is run once and twice, so that a run may fit between two interruptions.
	 */
	SLOW_PASS_CYCLES = 100000,
	LONGEST_RUN_CYCLES = 3000000,

	PRIMING_ITERATIONS = 4,

	MOST_SIZINGS = 3,
	PILOT_BYTES = 384,
	PILOT_COPIES = 64,
	PILOT_CYCLES = 1200,
	HARNESS_CYCLES = 150,

	/* A body that walks through memory gets only this far, and so stays in the first-level
	 * cache, unless that leaves it too few passes. */
	WALKED_PAGES = 4,
	FEWEST_WALKING_PASSES = 48,
	ENOUGH_PASSES = 24,
	/* A register that makes one pass touch more pages than this is a length, and no data. */
	TRIAL_PAGES = 64,

	RSP = 4,
};

/* An iteration of the short loop takes one to two times `cycles`, if it fits `bytes`. */
struct unrolling {
	double cycles;
	size_t bytes;
	size_t large_bytes; /* a larger body is written once: more would overflow a cache */
};

static struct unrolling unrolling_for(const struct exg_setup *setup)
{
	/* This hides the latency of a count in memory, and keeps both loops in the µop cache. No
	 * common latency lies on the boundary. */
	static const struct unrolling usual = {37, 1024, 1024};
	/* On Skylake those loops take up to a third longer than they should (make accuracy). Other
	 * Intel cores replay loops this small from a buffer, with a rounding of its own. */
	static const struct unrolling skylake = {6.3, 128, 192};
	bool counts_in_memory =
		(setup->uses | 1u << RSP | ~(uint32_t)EXG_USES_GENERAL) == UINT32_MAX;

	return !counts_in_memory && exg_is_skylake() ? skylake : usual;
}

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t power_of_two_up_to(uint64_t limit)
{
	return limit ? (uint64_t)1 << (63 - __builtin_clzll(limit)) : 1;
}

static uint64_t allowed_passes(const struct exg_plan *plan)
{
	return plan->pass_limit ? plan->pass_limit : UINT32_MAX;
}

static void load(struct exg_plan *plan)
{
	exg_space_reset(plan->request.setup, exg_image_memory(plan->defaults));
	exg_image_load(exg_frame, plan->request.setup, plan->defaults);
}

static bool write_loops(struct exg_plan *plan, struct exg_loop *loops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		loops[i].own = plan->request.counter;
	return exg_loops_write(loops, count, plan->request.body, plan->request.setup,
	                       &plan->failure);
}

static uint64_t copies_within(const struct exg_plan *plan, size_t bytes, uint64_t most)
{
	return plan->request.counter || plan->request.written_once
	               ? 1
	               : power_of_two_up_to(least(bytes / plan->request.body->bytes.length, most));
}

static bool run(struct exg_plan *plan, const struct exg_loop *loop, double *cycles)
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

	if (!run(plan, loop, &first) || !run(plan, loop, cycles))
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
		if (!run(plan, once, &cycles))
			return false;
	}
	return true;
}

static bool run_once(struct exg_plan *plan, double *cycles)
{
	struct exg_loop once = {.copies = 1, .iterations = 1};

	return write_loops(plan, &once, 1) && best_of_two(plan, &once, cycles) &&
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
	loop.copies = copies_within(plan, PILOT_BYTES, least(PILOT_COPIES, allowed));
	if (!write_loops(plan, &loop, 1))
		return false;
	for (;; loop.iterations = least(4 * loop.iterations, allowed / loop.copies)) {
		if (!best_of_two(plan, &loop, &cycles))
			return false;
		if (cycles > PILOT_CYCLES || loop.iterations == allowed / loop.copies)
			break;
	}
	*per_pass = fmax(cycles - HARNESS_CYCLES, cycles / 4) / (double)exg_loop_passes(&loop);
	return true;
}

static void choose_sizes(struct exg_plan *plan, double per_pass)
{
	struct unrolling unrolling = unrolling_for(plan->request.setup);
	double sample_cycles = (double)plan->request.least_cycles;
	bool large = plan->request.body->bytes.length > unrolling.large_bytes ||
	             per_pass > SLOW_PASS_CYCLES;
	uint64_t factor = large ? 2 : LONG_FACTOR, allowed = allowed_passes(plan) / factor;
	uint64_t copies = copies_within(
		plan, unrolling.bytes, least((uint64_t)(2 * unrolling.cycles / per_pass), allowed));
	double step = (double)((factor - 1) * copies); /* passes that an iteration adds */
	double wanted = fmax(sample_cycles / per_pass, fmin((double)plan->request.least_passes,
	                                                    LONGEST_RUN_CYCLES / per_pass));
	uint64_t iterations = least((uint64_t)ceil(wanted / step), allowed / copies);
	double passes = step * (double)iterations, cycles = passes * per_pass;
	double repeats =
		fmax(sample_cycles / cycles, pow(sample_cycles / ROUNDING_PART / cycles, 2));

	plan->repeats = (uint64_t)ceil(
		fmax(fmin(repeats, MOST_REPEATS), (double)plan->request.least_passes / passes) -
		1e-6);
	plan->loops[EXG_SHORT] = (struct exg_loop){.copies = copies, .iterations = iterations};
	plan->loops[EXG_LONG] = plan->loops[EXG_SHORT];
	if (plan->request.counter || plan->request.written_once ||
	    (large && !plan->request.setup->always_unroll))
		plan->loops[EXG_LONG].iterations *= factor;
	else
		plan->loops[EXG_LONG].copies *= factor;
}

/* Sets *per_pass from the long run. */
static bool write_and_warm(struct exg_plan *plan, double *per_pass)
{
	struct exg_loop *loops = plan->loops;
	bool same_code = loops[EXG_SHORT].copies == loops[EXG_LONG].copies;
	double cycles;

	if (!write_loops(plan, loops, same_code ? 1 : 2))
		return false;
	if (same_code) {
		uint64_t iterations = loops[EXG_SHORT].iterations;

		loops[EXG_SHORT] = loops[EXG_LONG];
		loops[EXG_SHORT].iterations = iterations;
	}
	if (!run(plan, &loops[EXG_SHORT], &cycles) || !run(plan, &loops[EXG_LONG], &cycles))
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
		choose_sizes(plan, per_pass);
		if (!write_and_warm(plan, &per_pass))
			return false;
		if (2 * per_pass > plan->rough_cycles)
			break;
	}
	return true;
}

/* Whether other values in the registers and memory that the author left undefined might help. */
static bool may_be_our_values(const struct exg_plan *plan)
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
		plan->pass_limit = failure->passes > FEWEST_WALKING_PASSES ? failure->passes
		                                                           : FEWEST_WALKING_PASSES;
	} else if (may_be_our_values(plan) && failure->passes >= fewest) {
		plan->pass_limit = least(failure->passes, allowed_passes(plan) * 3 / 4);
		plan->would_fault = true;
	} else {
		return false;
	}
	exg_space_allow(EXG_MOST_PAGES);
	return plan->pass_limit >= fewest;
}

static bool try_defaults(struct exg_plan *plan, struct exg_defaults defaults,
                         uint64_t fewest_passes)
{
	double single;

	plan->defaults = defaults;
	plan->pass_limit = 0;
	plan->would_fault = false;
	load(plan);
	if (!run_once(plan, &single))
		return false;
	plan->single_cycles = single;
	exg_space_allow(WALKED_PAGES);
	do {
		double per_pass = single;

		if (pilot(plan, &per_pass) && size_loops(plan, per_pass)) {
			exg_space_allow(EXG_MOST_PAGES);
			return true;
		}
	} while (limit_passes(plan, fewest_passes));
	return false;
}

static struct exg_defaults pointers(const struct exg_plan *plan, unsigned value_set)
{
	return (struct exg_defaults){.value_set = value_set,
	                             .flush_denormals = plan->request.setup->hand_written};
}

static bool plan_on_pointers(struct exg_plan *plan)
{
	if (try_defaults(plan, pointers(plan, 0), ENOUGH_PASSES))
		return true;
	if (!may_be_our_values(plan))
		return false;
	struct exg_failure first = plan->failure;

	for (unsigned i = 1; i < 2 * EXG_VALUE_SETS; i++) {
		if (try_defaults(plan, pointers(plan, i % EXG_VALUE_SETS),
		                 i < EXG_VALUE_SETS ? ENOUGH_PASSES : LONG_FACTOR))
			return true;
		if (!may_be_our_values(plan))
			break;
	}
	plan->failure = first;
	return false;
}

/* The general registers that the body uses, and that neither its setup nor its loop defines. */
static uint32_t undefined_registers(const struct exg_loop_request *request)
{
	const struct exg_own_counter *counter = request->counter;
	uint32_t registers = request->setup->uses & EXG_USES_GENERAL & ~(1u << RSP);

	for (unsigned i = 0; i < EXG_SLOT_VECTOR; i++)
		if (request->setup->given[i] ||
		    (counter && (i == counter->moving || (int)i == counter->bound)))
			registers &= ~(1u << i);
	return registers;
}

static bool survives(struct exg_plan *plan, const struct exg_loop *loop)
{
	double cycles;

	exg_image_load(exg_frame, plan->request.setup, plan->defaults);
	return run(plan, loop, &cycles);
}

/* Finds the first set of pointers on which two passes run. Then it finds where the body has data
 * and no addresses: there a large integer, which is no valid address, causes no fault. */
static bool find_data(struct exg_plan *plan)
{
	struct exg_loop twice = {.copies = 1, .iterations = 2};
	struct exg_defaults *defaults = &plan->defaults;
	uint32_t candidates =
		plan->request.data == EXG_DATA_RANDOM ? 0 : undefined_registers(&plan->request);
	bool runs = false;

	for (unsigned set = 0; set < EXG_VALUE_SETS && !runs; set++) {
		*defaults = pointers(plan, set);
		load(plan);
		runs = write_loops(plan, &twice, 1) && survives(plan, &twice);
	}
	if (!runs)
		return false;
	exg_space_allow(TRIAL_PAGES);
	defaults->data = EXG_DATA_LARGE;
	for (; candidates; candidates &= candidates - 1) {
		uint32_t known = defaults->data_registers;

		defaults->data_registers |= candidates & -candidates;
		if (!survives(plan, &twice))
			defaults->data_registers = known;
	}
	defaults->data_memory = true;
	load(plan);
	exg_space_allow(TRIAL_PAGES);
	defaults->data_memory = write_loops(plan, &twice, 1) && survives(plan, &twice);
	defaults->data = plan->request.data;
	return defaults->data_memory || defaults->data_registers;
}

static bool plan_on_data(struct exg_plan *plan)
{
	return find_data(plan) && try_defaults(plan, plan->defaults, ENOUGH_PASSES);
}

bool exg_plan_make(struct exg_plan *plan, const struct exg_loop_request *request)
{
	plan->request = *request;
	bool (*const try_plan)(struct exg_plan *) =
		request->data == EXG_DATA_POINTERS ? plan_on_pointers : plan_on_data;

	if (try_plan(plan))
		return true;
	plan->request.counter = NULL;
	return request->counter && try_plan(plan);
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

/* What ran since the last run has pushed the loop out of Skylake's µop cache. Refilling it costs
 * the two runs unlike amounts, which would not cancel. */
bool exg_plan_prime(struct exg_plan *plan, enum exg_length length)
{
	struct exg_loop brief = plan->loops[length];
	uint64_t ticks;

	if (!exg_is_skylake() || plan->repeats > 1 ||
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
	return run(plan, &plan->loops[EXG_LONG], &cycles) &&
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
	       run(plan, &once, &cycles);
}
