#include "measure/row.h"

static bool is_generated_chain(const struct exg_job *job)
{
	return job->mode == EXG_LATENCY && !job->setup.hand_written;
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
	else if (timing->disturbance)
		exg_result_fail(result, EXG_OUTCOME_SHARED, "shared: %s", timing->disturbance);
	else if (!timing->quiet)
		exg_result_doubt(result, EXG_OUTCOME_SHARED);
	else if (!timing->settled)
		exg_result_doubt(result, EXG_OUTCOME_UNSETTLED);
}

/* Gives the result the timing's doubts. False when there is no value. */
static bool time_job(struct exg_timer *timer, const struct exg_job *job, struct exg_timing *timing,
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

/* A difference of two runs also falls when only the short one is slowed, as NOPs can do by how they
 * lie in the µop cache. So the long run must have gained too. */
static bool is_faster(const struct exg_timing *timing, const struct exg_timing *than)
{
	return timing->quiet && timing->settled &&
	       timing->gross < than->gross - (than->cycles - timing->cycles) / 2 &&
	       timing->cycles + timing->spread < than->cycles - than->spread;
}

/* A scheduler that is full of waiting µops issues some of them late, or to the wrong port. NOPs
 * keep it from filling and can take no work away, so a lower time with them is a speed that the
 * code has. They fill these shares of the dispatch slots. On Zen 3, the first two find 85 % of the
 * code that any share helps. */
static enum exg_remedy retime_with_nops(struct exg_cycle_meter *meter, const struct exg_job *job,
                                        bool has_helped, struct exg_timing *body)
{
	static const double shares[] = {0.68, 0.35, 0.55, 0.45, 0.8};
	enum { SCREENING_SHARES = 2 };
	const struct exg_timing alone = *body;
	struct exg_loop_request request = exg_request_of(job);
	struct exg_timing padded;
	bool quiet = true;

	request.body = &meter->longer;
	request.expected_cycles = alone.cycles;
	request.to_beat = alone.cycles - 2 * alone.spread;
	for (size_t i = 0; i < EXG_COUNT(shares); i++) {
		double slots = shares[i] * meter->timer->profile->width * alone.cycles;

		if (i == SCREENING_SHARES && !has_helped && body->cycles == alone.cycles)
			break;
		if (slots < job->instructions + 1)
			continue;
		exg_code_add_nops(copy_body(meter, job), (size_t)slots - job->instructions);
		if (!exg_timer_time(meter->timer, request, &padded))
			break;
		quiet &= padded.quiet;
		if (is_faster(&padded, &alone) && padded.cycles < body->cycles)
			*body = padded;
	}
	if (body->cycles < alone.cycles)
		return EXG_REMEDY_HELPS;
	return quiet ? EXG_REMEDY_VAIN : EXG_REMEDY_UNTRIED;
}

/* Long instructions can outrun the front end when they are unrolled. Written once they have the
 * loop's count among them, which cannot make them faster. */
static enum exg_remedy retime_written_once(struct exg_cycle_meter *meter, const struct exg_job *job,
                                           struct exg_timing *body)
{
	struct exg_loop_request request = exg_request_of(job);
	struct exg_timing once;

	request.written_once = true;
	request.expected_cycles = body->cycles;
	request.to_beat = body->cycles - 2 * body->spread;
	if (!exg_timer_time(meter->timer, request, &once))
		return EXG_REMEDY_VAIN;
	if (!is_faster(&once, body))
		return once.quiet ? EXG_REMEDY_VAIN : EXG_REMEDY_UNTRIED;
	*body = once;
	return EXG_REMEDY_HELPS;
}

static void keep_verdict(enum exg_remedy *remedy, enum exg_remedy verdict)
{
	if (*remedy != EXG_REMEDY_HELPS)
		*remedy = verdict;
}

/* Challenges a timing with the same work in another form. An instruction's cost is the best that it
 * can do, but hand-written code keeps the time that it has as written. */
static void seek_other_speeds(struct exg_cycle_meter *meter, const struct exg_job *job,
                              struct exg_cycle_history *history, struct exg_timing *body,
                              double helper_cycles, struct exg_result *result)
{
	double value = (body->cycles - helper_cycles) / job->count;
	bool has_room =
		!is_generated_chain(job) || (!job->upper && value > EXG_SHORTEST_PADDED_CHAIN);

	if (job->mode == EXG_INVERSE_THROUGHPUT && !job->setup.hand_written &&
	    !body->includes_loop && value < EXG_SLOWEST_FETCH_CYCLES &&
	    history->written_once != EXG_REMEDY_VAIN)
		keep_verdict(&history->written_once, retime_written_once(meter, job, body));
	if (!has_room || body->cycles > EXG_LONGEST_PADDED_PASS || body->few_passes ||
	    job->recording.iterations || history->nops == EXG_REMEDY_VAIN)
		return;
	struct exg_timing padded = *body;
	enum exg_remedy verdict =
		retime_with_nops(meter, job, history->nops == EXG_REMEDY_HELPS, &padded);

	if (job->setup.hand_written) {
		history->nops = verdict;
		if (history->padded_cycles == 0 || padded.cycles < history->padded_cycles)
			history->padded_cycles = padded.cycles;
		return;
	}
	keep_verdict(&history->nops, verdict);
	if (verdict == EXG_REMEDY_HELPS)
		result->unpadded = (body->cycles - helper_cycles) / job->count;
	*body = padded;
}

static bool add_up_helpers(struct exg_cycle_meter *meter, const struct exg_job *job,
                           struct exg_helper_cost *cost, struct exg_result *result)
{
	EXG_EACH (helper, &job->helpers) {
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
	if (fabs(result->value - 1) <= EXG_LATENCY_SLACK)
		return false;
	if (uncertain_helpers || (result->value < 1 && !job->setup.hand_written))
		return true;
	/* Helpers and breakers compete for ports, which shows in the time that NOPs save. */
	if ((job->helpers.count || job->breakers) &&
	    result->unpadded > result->value + EXG_LATENCY_SLACK)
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
		                    pass - rest.cycles > (1 + EXG_LATENCY_SLACK) * job->count &&
		                    chain_sets_pace(meter, job, history, pass);
	if (history->has_rest)
		history->rest_cycles = rest.cycles + rest.spread;
}

void exg_cycles_attempt(struct exg_cycle_meter *meter, const struct exg_job *job,
                        struct exg_cycle_history *history, struct exg_result *result)
{
	struct exg_helper_cost helpers = {0};
	struct exg_timing body;

	if (!time_job(meter->timer, job, &body, result) ||
	    !add_up_helpers(meter, job, &helpers, result))
		return;
	history->few_passes |= body.few_passes && !meter->timer->least_passes;
	if (body.quiet)
		seek_other_speeds(meter, job, history, &body, helpers.cycles, result);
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
		exg_result_add_speed(result, result->unpadded);
	}
	double padded = history->padded_cycles / job->count;

	if (history->nops == EXG_REMEDY_HELPS && padded > 0 && exg_result_add_speed(result, padded))
		exg_result_note(result, "two speeds: %.2f with NOPs added", padded);
}

void exg_cycle_meter_free(struct exg_cycle_meter *meter)
{
	exg_helper_memory_free(&meter->helpers);
	exg_code_free(&meter->longer);
}
