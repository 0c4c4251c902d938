#include "measure/cycles.h"

#include <math.h>

#include "exec/plan.h"

enum { STEPS_PER_CYCLE = 12, MOST_PADDED_CYCLES = 200, ATTEMPTS_TO_TRY_PADDING = 2 };

/* Relative. */
#define CLOCK_ERROR 0.004
#define ROUND_ENOUGH 0.015
#define NEGLIGIBLE 0.03
#define CLEAR_GAIN 0.08
#define AMPLE_GAIN 0.35

/* In cycles. */
#define WHOLE_ENOUGH 0.1
#define CLEAR_GAIN_CYCLES 0.7
#define BREAKER_CYCLES (1.0 / 3)
#define SHORTEST_CROWDED_CHAIN 1.5

static double off_whole(double value)
{
	return fabs(value - round(value));
}

bool exg_is_round(const struct exg_job *job, double value)
{
	bool is_chain =
		job->mode == EXG_LATENCY && !job->setup.hand_written && value > 1 - WHOLE_ENOUGH;
	double steps = is_chain ? value : value * STEPS_PER_CYCLE;

	return off_whole(steps) <=
	       fmin(ROUND_ENOUGH * steps, fmax(WHOLE_ENOUGH, CLOCK_ERROR * steps));
}

static struct exg_code *copy_body(struct exg_cycles *cycles, const struct exg_job *job)
{
	exg_code_clear(&cycles->longer);
	exg_code_append(&cycles->longer, &job->body);
	return &cycles->longer;
}

/* False unless the timing settled. */
static bool time_with_nops(struct exg_cycles *cycles, const struct exg_job *job,
                           const struct exg_timing *body, double nops_per_cycle,
                           struct exg_timing *padded)
{
	if (body->cycles > MOST_PADDED_CYCLES)
		return false;
	exg_code_add_nops(
		copy_body(cycles, job),
		(size_t)ceil(nops_per_cycle * fmax(floor(body->cycles + WHOLE_ENOUGH), 1)));
	return exg_timer_time(cycles->timer, &cycles->longer, &job->setup, padded) &&
	       padded->settled;
}

/* A thread that shares the core takes turns at its front end, so a body that is no slower with NOPs
 * added has turns to spare. Microcode can defeat this test, so it is the last resort. */
static bool has_turns_to_spare(struct exg_cycles *cycles, const struct exg_job *job,
                               const struct exg_timing *body)
{
	struct exg_timing padded;

	return time_with_nops(cycles, job, body, 0.5, &padded) &&
	       fabs(padded.cycles - body->cycles) <= body->spread + padded.spread;
}

/* A scheduler that is full of a chain's µops now and then issues one late. NOPs keep it from
 * filling, and cannot shorten the chain, so a lower time with them is the truer one. */
static bool thin_out(struct exg_cycles *cycles, const struct exg_job *job, double helper_cycles,
                     struct exg_timing *body)
{
	static const double nops_per_cycle[] = {3, 4, 2};
	struct exg_timing padded;

	for (size_t i = 0; i < EXG_COUNT(nops_per_cycle); i++)
		if (time_with_nops(cycles, job, body, nops_per_cycle[i], &padded) && padded.quiet &&
		    padded.cycles + padded.spread < body->cycles - body->spread &&
		    exg_is_round(job, (padded.cycles - helper_cycles) / job->count)) {
			*body = padded;
			return true;
		}
	return false;
}

static bool may_be_crowded(const struct exg_job *job, double value, struct exg_history history)
{
	return job->mode == EXG_LATENCY && !job->setup.hand_written && !job->upper &&
	       value > SHORTEST_CROWDED_CHAIN && !exg_is_round(job, value) &&
	       (history.padded || history.undisturbed < ATTEMPTS_TO_TRY_PADDING);
}

static void doubt(struct exg_result *result, bool undisturbed, bool settled)
{
	if (!settled)
		exg_result_doubt(result, EXG_OUTCOME_UNSETTLED);
	if (!undisturbed)
		exg_result_doubt(result, EXG_OUTCOME_SHARED);
}

static bool add_up_helpers(struct exg_cycles *cycles, const struct exg_job *job,
                           struct exg_helper_cost *cost, struct exg_result *result)
{
	for (size_t i = 0; i < job->helpers.count; i++) {
		const struct exg_helper_loop *helper = &job->helpers.items[i];
		struct exg_timing loop;

		if (!exg_helper_time(&cycles->helpers, cycles->timer, helper, job->setup.uses,
		                     &loop))
			return exg_result_fail(result, EXG_OUTCOME_ERROR, "%s of a helper",
			                       exg_timer_plan(cycles->timer)->failure.reason);
		exg_helper_cost_add(cost, helper, &loop);
		doubt(result, loop.quiet, loop.settled);
	}
	return true;
}

/* The cycles a pass that cutting the chain saves. */
static double gain_of_cut(struct exg_cycles *cycles, const struct exg_job *job,
                          const struct exg_timing *body)
{
	struct exg_timing cut;

	if (job->cut.bytes.length == 0)
		return 0;
	exg_code_append(copy_body(cycles, job), &job->cut);
	return exg_timer_time(cycles->timer, &cycles->longer, &job->setup, &cut)
	               ? body->cycles - cut.cycles
	               : 0;
}

/* Whether a value from a shared core can be believed. Another thread hardly moves a chain that is
 * far longer than the work in it, and cannot have raised a latency to just 1. */
static bool is_indifferent(struct exg_cycles *cycles, const struct exg_job *job,
                           const struct exg_timing *body, double value, struct exg_history *history)
{
	if (!body->settled || !exg_is_round(job, value))
		return false;
	if (job->mode == EXG_LATENCY && !job->setup.hand_written) {
		if (round(value) == 1 && off_whole(value) <= WHOLE_ENOUGH)
			return true;
		if (gain_of_cut(cycles, job, body) >= AMPLE_GAIN * body->cycles)
			return history->exact = true;
	}
	return history->last_resort && has_turns_to_spare(cycles, job, body);
}

/* Whether something other than the chain may have set the pace. */
static bool latency_is_upper(struct exg_cycles *cycles, const struct exg_job *job,
                             const struct exg_timing *body, bool uncertain_helpers,
                             struct exg_history history, const struct exg_result *result)
{
	/* A link that is not eliminated takes a cycle, so 1 cannot be too high. */
	if (fabs(result->value - 1) <= WHOLE_ENOUGH)
		return false;
	if (uncertain_helpers || (result->value < 1 && !job->setup.hand_written))
		return true;
	/* Helpers and breakers compete for ports, and that shows as a fraction of a cycle. */
	if ((job->helpers.count || job->breakers) &&
	    off_whole(result->value) > fmax(result->spread, WHOLE_ENOUGH))
		return true;
	if (job->cut.bytes.length == 0 || history.exact)
		return false;
	return result->outcome == EXG_OUTCOME_SHARED ||
	       !(gain_of_cut(cycles, job, body) >=
	         fmax(CLEAR_GAIN_CYCLES, CLEAR_GAIN * body->cycles));
}

void exg_cycles_find(struct exg_cycles *cycles, const struct exg_job *job, struct exg_timing body,
                     struct exg_history history, struct exg_result *result)
{
	struct exg_helper_cost helpers = {0};

	if (!add_up_helpers(cycles, job, &helpers, result))
		return;
	double value = (body.cycles - helpers.cycles) / job->count;

	if (body.quiet && may_be_crowded(job, value, history))
		result->padded = thin_out(cycles, job, helpers.cycles, &body);
	doubt(result, body.quiet || is_indifferent(cycles, job, &body, value, &history),
	      body.settled);
	result->value = fmax(body.cycles - helpers.cycles, 0) / job->count;
	result->spread = (body.spread + helpers.spread) / job->count;
	if (job->upper)
		result->upper = true;
	else if (job->mode == EXG_LATENCY)
		result->upper =
			latency_is_upper(cycles, job, &body, helpers.uncertain, history, result);
	else
		result->upper = helpers.uncertain ||
		                job->breakers * BREAKER_CYCLES >= NEGLIGIBLE * body.cycles;
}
