#include "measure/timer.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "exec/address_space.h"
#include "exec/cores.h"
#include "exec/plan.h"
#include "measure/gauge.h"
#include "measure/samples.h"
#include "pmu/tally.h"

enum { FEWEST_SAMPLES = 3, FEWEST_SHARED_SAMPLES = 9, MOST_VOID_SAMPLES = 40, MOST_WARM_UPS = 3 };

/* In seconds. */
#define SAMPLING_TIME 0.004
#define LONG_SAMPLE_TIME 0.0005
#define TIME_TO_MOVE_ON 0.001

#define DENSE_BYTES_PER_CYCLE 3.5

struct exg_timer {
	struct exg_gauge gauge;
	struct exg_conditions conditions; /* as last read */
	struct exg_counters *cycles;
	struct exg_cores *cores;
	double patience, waited, waited_here;
	struct exg_plan plan;
	struct exg_setup counted_setup;
};

/* What one timing has gathered. */
struct sampling {
	struct exg_samples quiet, shared;
	unsigned voided;
	struct exg_miss_floor floors[2];
};

struct exg_timer *exg_timer_new(const char *cpu, struct exg_counters *cycles,
                                struct exg_cores *cores)
{
	struct exg_timer *timer = exg_alloc(1, sizeof *timer);

	timer->cycles = cycles;
	timer->cores = cores;
	exg_gauge_init(&timer->gauge, cpu);
	timer->conditions = exg_gauge_read(&timer->gauge);
	return timer;
}

void exg_timer_free(struct exg_timer *timer)
{
	free(timer);
}

void exg_timer_begin(struct exg_timer *timer, double patience, uint64_t least_passes)
{
	timer->patience = patience;
	timer->waited = 0;
	timer->plan.least_passes = least_passes;
}

double exg_timer_waited(const struct exg_timer *timer)
{
	return timer->waited;
}

bool exg_timer_found_quiet(const struct exg_timer *timer)
{
	return timer->conditions.quiet;
}

struct exg_plan *exg_timer_plan(struct exg_timer *timer)
{
	return &timer->plan;
}

static bool prepare(struct exg_timer *timer, const struct exg_code *body,
                    const struct exg_setup *setup)
{
	timer->plan.body = body;
	timer->plan.setup = setup;
	timer->plan.ticks_per_cycle = timer->conditions.ticks_per_cycle;
	return exg_plan_make(&timer->plan);
}

/* One run from fresh memory, between two readings of the counters if there are any. */
static enum exg_sample run(struct exg_plan *plan, int loop, struct exg_counters *counters,
                           struct exg_counts *counts, uint64_t *ticks)
{
	exg_space_restore();
	if (counters)
		exg_counters_start(counters);
	bool finished = exg_loop_run(&plan->loops[loop], ticks, &plan->failure);
	bool valid = !counters || exg_counters_stop(counters, counts);

	return !finished ? EXG_SAMPLE_FAILED : valid ? EXG_SAMPLE_TAKEN : EXG_SAMPLE_VOID;
}

/* The runs of each loop that make a sample, added up. */
struct sample {
	double ticks[2], counted[2];
};

static enum exg_sample run_both(struct exg_timer *timer, struct sampling *sampling,
                                struct sample *sample)
{
	for (uint64_t i = 0; i < 2 * timer->plan.repeats; i++) {
		int loop = i % 2 ? EXG_LONG : EXG_SHORT;
		struct exg_counts counts = {0};
		uint64_t ticks = 0;
		enum exg_sample outcome = run(&timer->plan, loop, timer->cycles, &counts, &ticks);

		if (outcome != EXG_SAMPLE_TAKEN)
			return outcome;
		if (!exg_misses_allow(&sampling->floors[loop], counts.misses))
			return EXG_SAMPLE_VOID;
		sample->ticks[loop] += (double)ticks;
		sample->counted[loop] += (double)counts.values[0];
	}
	return EXG_SAMPLE_TAKEN;
}

static double cycles_per_pass(const struct exg_timer *timer, const struct sample *sample,
                              double ticks_per_cycle)
{
	const struct exg_plan *plan = &timer->plan;
	double timed[2] = {sample->ticks[0] / ticks_per_cycle, sample->ticks[1] / ticks_per_cycle};
	const double *cycles = timer->cycles ? sample->counted : timed;

	return (cycles[EXG_LONG] - cycles[EXG_SHORT] + exg_plan_short_excess(plan, timed)) /
	       exg_plan_passes(plan);
}

static bool is_dense(const struct exg_plan *plan)
{
	return (double)plan->body->bytes.length >= DENSE_BYTES_PER_CYCLE * plan->rough_cycles;
}

/* Returns whether the core was holding the body back; if so, it should no longer be. */
static bool lift_throttle(struct exg_timer *timer)
{
	if (!timer->conditions.quiet || !is_dense(&timer->plan) ||
	    !exg_gauge_is_throttled(&timer->gauge))
		return false;
	exg_gauge_warm_up(&timer->gauge);
	timer->conditions = exg_gauge_read(&timer->gauge);
	return true;
}

static bool is_patient(const struct exg_timer *timer)
{
	return timer->waited < timer->patience;
}

static void count_as_waiting(struct exg_timer *timer, double seconds)
{
	timer->waited += seconds;
	timer->waited_here += seconds;
	if (timer->waited_here > TIME_TO_MOVE_ON) {
		exg_cores_move_on(timer->cores);
		timer->waited_here = 0;
	}
}

static void wait_for_quiet(struct exg_timer *timer)
{
	while (!timer->conditions.quiet && is_patient(timer)) {
		double started = exg_now();

		timer->conditions = exg_gauge_read(&timer->gauge);
		count_as_waiting(timer, exg_now() - started);
	}
}

static bool take_sample(struct exg_timer *timer, struct sampling *sampling)
{
	struct exg_conditions before = timer->conditions;
	double started = exg_now();
	struct sample sample = {0};
	enum exg_sample outcome = run_both(timer, sampling, &sample);

	if (outcome == EXG_SAMPLE_FAILED)
		return false;
	if (exg_now() - started > LONG_SAMPLE_TIME)
		exg_gauge_recalibrate(&timer->gauge);
	struct exg_conditions after = timer->conditions = exg_gauge_read(&timer->gauge);
	bool quiet = before.quiet && after.quiet;
	double cycle = quiet ? (before.ticks_per_cycle + after.ticks_per_cycle) / 2
	                     : fmin(before.ticks_per_cycle, after.ticks_per_cycle);

	if (outcome == EXG_SAMPLE_VOID)
		sampling->voided++;
	else
		exg_samples_add(quiet ? &sampling->quiet : &sampling->shared,
		                cycles_per_pass(timer, &sample, cycle));
	if (!quiet && is_patient(timer))
		count_as_waiting(timer, exg_now() - started);
	return true;
}

static bool has_enough(const struct exg_timer *timer, const struct sampling *sampling,
                       double seconds)
{
	size_t quiet = sampling->quiet.count, shared = sampling->shared.count;

	if (exg_samples_suffice(&sampling->quiet) || quiet == EXG_MOST_SAMPLES ||
	    sampling->voided == MOST_VOID_SAMPLES ||
	    (seconds > SAMPLING_TIME && quiet >= FEWEST_SAMPLES))
		return true;
	return !is_patient(timer) && (shared == EXG_MOST_SAMPLES ||
	                              (shared >= FEWEST_SHARED_SAMPLES && quiet < FEWEST_SAMPLES) ||
	                              (seconds > SAMPLING_TIME && shared >= FEWEST_SAMPLES));
}

static void conclude(const struct sampling *sampling, struct exg_timing *timing)
{
	bool quiet = sampling->quiet.count >= FEWEST_SAMPLES || sampling->shared.count == 0;
	const struct exg_samples *samples = quiet ? &sampling->quiet : &sampling->shared;

	*timing = (struct exg_timing){.cycles = NAN, .spread = NAN};
	if (samples->count == 0)
		return;
	struct exg_sample_summary estimate = exg_samples_summarize(samples);

	timing->cycles = estimate.value;
	timing->spread = estimate.spread;
	if (quiet) {
		/* Scatter amid that much noise is more likely the noise's than the code's. */
		timing->quiet =
			exg_samples_suffice(samples) || 2 * sampling->shared.count < samples->count;
		timing->settled = timing->quiet && estimate.settled;
	} else {
		timing->settled =
			samples->count >= FEWEST_SHARED_SAMPLES && exg_samples_suffice(samples);
	}
}

static bool take_samples(struct exg_timer *timer, struct sampling *sampling)
{
	double started = exg_now() - timer->waited;

	*sampling = (struct sampling){0};
	do {
		wait_for_quiet(timer);
		if (!take_sample(timer, sampling))
			return false;
	} while (!has_enough(timer, sampling, exg_now() - timer->waited - started));
	return true;
}

bool exg_timer_time(struct exg_timer *timer, const struct exg_code *body,
                    const struct exg_setup *setup, struct exg_timing *timing)
{
	struct sampling sampling;
	bool throttled = true;

	wait_for_quiet(timer);
	if (!prepare(timer, body, setup))
		return false;
	if (timer->cycles)
		exg_counters_select(timer->cycles, 0); /* if refused, the samples are void */
	timer->conditions = exg_gauge_read(&timer->gauge);
	for (int round = 0; throttled && round < MOST_WARM_UPS; round++) {
		if (!take_samples(timer, &sampling))
			return false;
		throttled = lift_throttle(timer);
	}
	conclude(&sampling, timing);
	timing->quiet &= !throttled;
	timing->settled &= !throttled;
	return true;
}

static enum exg_sample run_counted(void *plan, bool longer, struct exg_counters *counters,
                                   struct exg_counts *counts)
{
	uint64_t ticks;

	return run(plan, longer ? EXG_LONG : EXG_SHORT, counters, counts, &ticks);
}

bool exg_timer_count(struct exg_timer *timer, const struct exg_code *body,
                     const struct exg_setup *setup, struct exg_counters *counters,
                     struct exg_timing *timing)
{
	struct exg_plan *plan = &timer->plan;
	struct exg_tally tallies[EXG_MOST_EVENTS];

	timer->counted_setup = *setup;
	timer->counted_setup.always_unroll = true;
	if (!prepare(timer, body, &timer->counted_setup))
		return false;
	for (size_t i = 0; i < EXG_MOST_EVENTS; i++)
		tallies[i] = (struct exg_tally){NAN, NAN};
	struct exg_workload workload = {run_counted, plan,
	                                exg_plan_passes(plan) / (double)plan->repeats};
	enum exg_sample outcome = exg_tally(counters, &workload, tallies);

	*timing = (struct exg_timing){.settled = outcome == EXG_SAMPLE_TAKEN, .quiet = true};
	for (size_t i = 0; i < EXG_MOST_EVENTS; i++) {
		timing->events[i] = tallies[i].value;
		timing->event_spreads[i] = tallies[i].spread;
	}
	return outcome != EXG_SAMPLE_FAILED;
}

void exg_timer_explain(const struct exg_timer *timer, struct exg_result *result)
{
	exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", timer->plan.failure.reason);
}
