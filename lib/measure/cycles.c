#include "measure/cycles.h"

#include <math.h>

#include "measure/thresholds.h"

static double off_whole(double value)
{
	return fabs(value - round(value));
}

static bool is_generated_chain(const struct exg_job *job)
{
	return job->mode == EXG_LATENCY && !job->setup.hand_written;
}

bool exg_is_round(const struct exg_job *job, double value)
{
	double steps = is_generated_chain(job) && value > 1 - EXG_WHOLE_ENOUGH
	                       ? value
	                       : value * EXG_ROUND_STEPS;

	return off_whole(steps) <=
	       fmin(EXG_AGREEMENT * steps, fmax(EXG_WHOLE_ENOUGH, EXG_CLOCK_ERROR * steps));
}

struct exg_loop_request exg_request_of(const struct exg_job *job)
{
	return (struct exg_loop_request){.body = &job->body,
	                                 .setup = &job->setup,
	                                 .touches_memory = job->touches_memory,
	                                 .counter = job->counter.step ? &job->counter : NULL,
	                                 .recording = job->recording.iterations ? &job->recording
	                                                                        : NULL};
}

static void take_doubts(struct exg_result *result, const struct exg_timing *timing)
{
	if (isnan(timing->cycles))
		exg_result_doubt(result, EXG_OUTCOME_VOID);
	else if (timing->descheduled)
		exg_result_fail(result, EXG_OUTCOME_SHARED,
		                "shared: other programs kept interrupting or slowing the passes");
	else if (!timing->quiet)
		exg_result_doubt(result, EXG_OUTCOME_SHARED);
	else if (!timing->settled)
		exg_result_doubt(result, EXG_OUTCOME_UNSETTLED);
}

bool exg_time_job(struct exg_timer *timer, const struct exg_job *job, struct exg_timing *timing,
                  struct exg_result *result)
{
	if (!exg_timer_time(timer, exg_request_of(job), timing))
		return exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", timer->machine->failure);
	take_doubts(result, timing);
	return result->outcome != EXG_OUTCOME_VOID;
}

static struct exg_code *copy_body(struct exg_cycle_meter *meter, const struct exg_job *job)
{
	exg_code_clear(&meter->longer);
	exg_code_append(&meter->longer, &job->body);
	return &meter->longer;
}

/* Times other code on the job's setup. False unless that gave a value on a quiet core. */
static bool time_variant(struct exg_cycle_meter *meter, const struct exg_job *job,
                         const struct exg_code *code, double expected, struct exg_timing *timing)
{
	struct exg_loop_request request = {
		.body = code, .setup = &job->setup, .expected_cycles = expected};

	return exg_timer_time(meter->timer, request, timing) && timing->quiet;
}

/* A scheduler that is full of a chain's µops now and then issues one late. NOPs keep it from
 * filling and cannot shorten the chain, so the lowest time with them is the truest. */
static bool retime_with_nops(struct exg_cycle_meter *meter, const struct exg_job *job,
                             struct exg_timing *body)
{
	const struct exg_timing alone = *body;
	struct exg_timing padded;

	for (int nops_per_cycle = 2; nops_per_cycle <= 4; nops_per_cycle++) {
		exg_code_add_nops(copy_body(meter, job), (size_t)(nops_per_cycle * alone.cycles));
		if (time_variant(meter, job, &meter->longer, alone.cycles, &padded) &&
		    padded.settled && padded.cycles < body->cycles &&
		    padded.cycles + padded.spread < alone.cycles - alone.spread)
			*body = padded;
	}
	return body->cycles < alone.cycles;
}

/* Long instructions can outrun the front end when they are unrolled. Written once they have the
 * loop's count among them, which cannot make them faster. */
static void retime_written_once(struct exg_cycle_meter *meter, const struct exg_job *job,
                                struct exg_timing *body)
{
	struct exg_loop_request request = exg_request_of(job);
	struct exg_timing once;

	request.written_once = true;
	request.expected_cycles = body->cycles;
	if (exg_timer_time(meter->timer, request, &once) && once.quiet && once.settled &&
	    once.cycles + once.spread < body->cycles - body->spread)
		*body = once;
}

static bool may_be_crowded(const struct exg_job *job, const struct exg_cycle_history *history,
                           double pass, double value)
{
	return is_generated_chain(job) && !job->upper && value > EXG_SHORTEST_PADDED_CHAIN &&
	       pass <= EXG_LONGEST_PADDED_PASS && !exg_is_round(job, value) &&
	       (history->padding_helped || history->vain_paddings < EXG_PLAIN_ATTEMPTS);
}

static bool add_up_helpers(struct exg_cycle_meter *meter, const struct exg_job *job,
                           struct exg_helper_cost *cost, struct exg_result *result)
{
	for (size_t i = 0; i < job->helpers.count; i++) {
		const struct exg_helper_loop *helper = &job->helpers.items[i];
		struct exg_timing loop;

		if (!exg_helper_time(&meter->helpers, meter->timer, &helper->code, job->setup.uses,
		                     &loop))
			return exg_result_fail(result, EXG_OUTCOME_ERROR, "%s of a helper",
			                       meter->timer->machine->failure);
		exg_helper_cost_add(cost, helper, &loop);
		take_doubts(result, &loop);
	}
	return result->outcome != EXG_OUTCOME_VOID;
}

/* Without a cut to try, the row's author answers for the chain. */
static bool chain_sets_pace(struct exg_cycle_meter *meter, const struct exg_job *job,
                            struct exg_cycle_history *history, double pass)
{
	struct exg_timing cut;

	if (job->cut.bytes.length == 0 || history->chain_sets_pace)
		return true;
	exg_code_append(copy_body(meter, job), &job->cut);
	if (!time_variant(meter, job, &meter->longer, 0, &cut))
		return false;
	history->chain_sets_pace =
		pass - cut.cycles >= fmax(EXG_CLEAR_GAIN_CYCLES, EXG_CLEAR_GAIN * pass);
	history->cut_was_vain |= !history->chain_sets_pace;
	return history->chain_sets_pace;
}

/* Whether something other than the chain may have set the pace. */
static bool latency_is_upper(struct exg_cycle_meter *meter, const struct exg_job *job,
                             struct exg_cycle_history *history, double pass, bool uncertain_helpers,
                             const struct exg_result *result)
{
	/* A link that is not eliminated takes a cycle, so 1 cannot be too high. */
	if (fabs(result->value - 1) <= EXG_WHOLE_ENOUGH)
		return false;
	if (uncertain_helpers || (result->value < 1 && !job->setup.hand_written))
		return true;
	/* Helpers and breakers compete for ports, and that shows as a fraction of a cycle. */
	if ((job->helpers.count || job->breakers) &&
	    off_whole(result->value) > fmax(result->spread, EXG_WHOLE_ENOUGH))
		return true;
	return !chain_sets_pace(meter, job, history, pass);
}

/* What the rest of the pass takes by itself is the most that it can have added. In a chain, that
 * holds only if the chain set the pace. */
static void time_rest(struct exg_cycle_meter *meter, const struct exg_job *job,
                      struct exg_cycle_history *history, double pass)
{
	struct exg_timing rest;

	if (job->mode != EXG_LATENCY)
		history->has_rest = time_variant(meter, job, &job->rest, 0, &rest) && rest.settled;
	else
		history->has_rest = exg_helper_time(&meter->helpers, meter->timer, &job->rest,
		                                    job->setup.uses, &rest) &&
		                    rest.quiet && rest.settled &&
		                    pass - rest.cycles > (1 + EXG_WHOLE_ENOUGH) * job->count &&
		                    chain_sets_pace(meter, job, history, pass);
	if (history->has_rest)
		history->rest_cycles = rest.cycles + rest.spread;
}

void exg_cycles_attempt(struct exg_cycle_meter *meter, const struct exg_job *job,
                        struct exg_cycle_history *history, struct exg_result *result)
{
	struct exg_helper_cost helpers = {0};
	struct exg_timing body;

	if (!exg_time_job(meter->timer, job, &body, result) ||
	    !add_up_helpers(meter, job, &helpers, result))
		return;
	double value = (body.cycles - helpers.cycles) / job->count;

	if (body.quiet && may_be_crowded(job, history, body.cycles, value)) {
		bool helped = retime_with_nops(meter, job, &body);

		history->padding_helped |= helped;
		history->vain_paddings += !helped;
		result->unpadded = helped ? value : 0;
	}
	if (body.quiet && job->mode == EXG_INVERSE_THROUGHPUT && !job->setup.hand_written &&
	    !body.includes_loop && value < EXG_SLOWEST_FETCH_CYCLES && !exg_is_round(job, value))
		retime_written_once(meter, job, &body);
	result->value = fmax(body.cycles - helpers.cycles, 0) / job->count;
	result->spread = (body.spread + helpers.spread) / job->count;
	result->subtracted = fmin(helpers.cycles, body.cycles);
	if (job->upper)
		result->upper = true;
	else if (job->mode == EXG_LATENCY)
		result->upper = latency_is_upper(meter, job, history, body.cycles,
		                                 helpers.uncertain, result);
	else
		result->upper = helpers.uncertain ||
		                job->breakers * EXG_BREAKER_CYCLES >= EXG_NEGLIGIBLE * body.cycles;
	if (result->upper && body.quiet && job->rest.bytes.length && !history->has_rest)
		time_rest(meter, job, history, body.cycles);
}

void exg_cycles_conclude(const struct exg_job *job, const struct exg_cycle_history *history,
                         struct exg_result *result)
{
	result->pass_cycles = result->value * job->count + result->subtracted;
	if (result->upper && history->has_rest && result->outcome == EXG_OUTCOME_OK) {
		double least = (result->pass_cycles - history->rest_cycles) / job->count;

		result->floor = fmax(fmin(least, result->value), 0);
	}
	if (result->upper && history->cut_was_vain && !history->chain_sets_pace)
		exg_result_note(result, "the chain did not set the pace");
	if (result->unpadded > 0) {
		result->spread = fmax(result->spread, result->unpadded - result->value);
		exg_result_note(result, "timed with NOPs added; %.2f without them",
		                result->unpadded);
	}
}

void exg_cycle_meter_free(struct exg_cycle_meter *meter)
{
	exg_helper_memory_free(&meter->helpers);
	exg_code_free(&meter->longer);
}
