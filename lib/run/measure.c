#include "run/measure.h"

#include <math.h>
#include <string.h>

#include "run/gauge.h"
#include "run/helpers.h"
#include "run/pmu/counter.h"
#include "run/pmu/probe.h"
#include "run/ports/uops.h"
#include "run/review.h"
#include "run/sandbox.h"
#include "run/space.h"
#include "run/timer.h"

/* Seconds that may be spent waiting for a quiet core. Measuring earns more. */
#define FIRST_SAVINGS 1.0
#define MOST_SAVINGS 10.0
#define SAVING_RATE 2.0
#define FIRST_WAIT 0.002
#define WAIT_GROWTH 4.0

#define BREAKER_CYCLES (1.0 / 3)
#define NEGLIGIBLE 0.03
#define STEPS_PER_CYCLE 12
#define ROUND_ENOUGH 0.015
#define WHOLE_ENOUGH 0.1
#define CLEARLY 0.08
#define CLEAR_GAIN_CYCLES 0.7
#define MOST_PADDED_CYCLES 500

struct exg_measurer {
	const struct exg_settings *settings;
	struct exg_timer *timer;
	struct exg_counters *events;
	struct exg_uops *uops;
	struct exg_helper_memory helpers;
	struct exg_code longer; /* a body with something appended */
	double savings;
};

static struct exg_timer *start_timer(const struct exg_settings *settings, struct exg_cores *cores,
                                     struct exg_error *error)
{
	struct exg_counters *cycles = NULL;

	if (!exg_cores_settle(cores, error) || !exg_space_open(error) ||
	    !exg_trap_init(settings->timeout, error))
		return NULL;
	if (settings->use_counters && !(cycles = exg_counters_open_cycles(settings->cpu, error)))
		return NULL;
	return exg_timer_new(settings->cpu, cycles, cores);
}

struct exg_measurer *exg_measurer_new(const struct exg_settings *settings, struct exg_cores *cores,
                                      struct exg_error *error)
{
	static struct exg_measurer measurer = {.savings = FIRST_SAVINGS};

	measurer.settings = settings;
	if (!(measurer.timer = start_timer(settings, cores, error)))
		return NULL;
	if (settings->event_count &&
	    !(measurer.events = exg_counters_open(settings->events, settings->event_count,
	                                          settings->use_counters, error)))
		return NULL;
	measurer.uops = exg_uops_new(settings->cpu, settings->use_counters && settings->wants_uops);
	return exg_sandbox_seal(error) ? &measurer : NULL;
}

bool exg_measure_probe(const struct exg_settings *settings, struct exg_cores *cores, FILE *out,
                       struct exg_error *error)
{
	struct exg_timer *timer = start_timer(settings, cores, error);
	struct exg_probe probe;

	if (!timer)
		return false;
	exg_probe_gather(&probe, settings->cpu, settings->use_counters, timer);
	exg_probe_print(&probe, out);
	exg_probe_free(&probe);
	exg_timer_free(timer);
	return true;
}

static struct exg_code *copy_of(struct exg_measurer *measurer, const struct exg_code *body)
{
	exg_code_clear(&measurer->longer);
	exg_code_append(&measurer->longer, body);
	return &measurer->longer;
}

/* A thread that shares the core takes turns at its front end. A body that is no slower with NOPs
 * added has turns to spare; if its samples agree as well, the other thread did not set its pace. */
static bool is_indifferent(struct exg_measurer *measurer, const struct exg_code *body,
                           const struct exg_setup *setup, const struct exg_timing *timing)
{
	struct exg_code *padded = copy_of(measurer, body);
	struct exg_timing again;

	if (!timing->settled || timing->cycles > MOST_PADDED_CYCLES)
		return false;
	exg_code_add_nops(padded, (size_t)ceil(timing->cycles / 2));
	return exg_timer_time(measurer->timer, padded, setup, &again) && again.settled &&
	       fabs(again.cycles - timing->cycles) <= timing->spread + again.spread;
}

static void lower_outcome(struct exg_result *result, bool trusted, bool settled)
{
	enum exg_outcome outcome = !trusted   ? EXG_OUTCOME_SHARED
	                           : !settled ? EXG_OUTCOME_UNSETTLED
	                                      : EXG_OUTCOME_OK;

	if (outcome > result->outcome)
		result->outcome = outcome;
}

static bool add_up_helpers(struct exg_measurer *measurer, const struct exg_job *job,
                           struct exg_helper_cost *cost, struct exg_result *result)
{
	for (size_t i = 0; i < job->helpers.count; i++) {
		const struct exg_helper *helper = &job->helpers.items[i];
		struct exg_timing loop;

		if (!exg_helper_time(&measurer->helpers, measurer->timer, helper, job->setup.uses,
		                     &loop))
			return exg_result_fail(result, EXG_OUTCOME_ERROR, "%s of a helper",
			                       exg_timer_plan(measurer->timer)->failure.reason);
		exg_helper_cost_add(cost, helper, &loop);
		lower_outcome(result, loop.quiet, loop.settled);
	}
	return true;
}

static bool cut_is_faster(struct exg_measurer *measurer, const struct exg_job *job,
                          const struct exg_timing *whole)
{
	struct exg_code *cut = copy_of(measurer, &job->body);
	struct exg_timing timing;

	exg_code_append(cut, &job->cut);
	return exg_timer_time(measurer->timer, cut, &job->setup, &timing) &&
	       whole->cycles - timing.cycles >= fmax(CLEAR_GAIN_CYCLES, CLEARLY * whole->cycles);
}

/* A link that is not eliminated takes a cycle, so a latency of 1 cannot be too high. */
static bool latency_is_upper(struct exg_measurer *measurer, const struct exg_job *job,
                             const struct exg_timing *timing, bool uncertain_helpers,
                             struct exg_history history, const struct exg_result *result)
{
	if (fabs(result->value - 1) <= CLEARLY)
		return false;
	if (uncertain_helpers || (result->value < 1 && !job->setup.hand_written))
		return true;
	/* Helpers and breakers compete for ports, and that shows as a fraction of a cycle. */
	if ((job->helpers.count || job->breakers) &&
	    fabs(result->value - round(result->value)) > fmax(result->spread, WHOLE_ENOUGH))
		return true;
	if (job->cut.bytes.length == 0 || history.exact)
		return false;
	return result->outcome == EXG_OUTCOME_SHARED || !cut_is_faster(measurer, job, timing);
}

static bool find_cycles(struct exg_measurer *measurer, const struct exg_job *job,
                        const struct exg_timing *timing, struct exg_history history,
                        struct exg_result *result)
{
	struct exg_helper_cost helpers = {0};

	lower_outcome(result,
	              timing->quiet || is_indifferent(measurer, &job->body, &job->setup, timing),
	              timing->settled);
	if (!add_up_helpers(measurer, job, &helpers, result))
		return false;
	result->value = fmax(timing->cycles - helpers.cycles, 0) / job->count;
	result->spread = (timing->spread + helpers.spread) / job->count;
	if (job->upper)
		result->upper = true;
	else if (job->mode == EXG_LATENCY)
		result->upper =
			latency_is_upper(measurer, job, timing, helpers.uncertain, history, result);
	else
		result->upper = helpers.uncertain ||
		                job->breakers * BREAKER_CYCLES >= NEGLIGIBLE * timing->cycles;
	return true;
}

static void count_events(struct exg_measurer *measurer, const struct exg_job *job,
                         struct exg_result *result)
{
	struct exg_timing counted;

	if (!exg_timer_count(measurer->timer, &job->body, &job->setup, measurer->events,
	                     &counted)) {
		exg_timer_explain(measurer->timer, result);
		return;
	}
	for (size_t i = 0; i < measurer->settings->event_count; i++)
		result->events[i] = counted.events[i] / job->count;
	lower_outcome(result, true, counted.settled);
}

static void explain_failure(struct exg_timer *timer, const struct exg_job *job,
                            struct exg_result *result)
{
	const struct exg_failure *failure = &exg_timer_plan(timer)->failure;

	if (!job->setup.hand_written && failure->trapped && failure->trap.kind == EXG_TRAP_ILLEGAL)
		exg_result_fail(result, EXG_OUTCOME_SKIPPED, "unsupported: this CPU raises an%s",
		                strchr(failure->reason, ' '));
	else
		exg_timer_explain(timer, result);
}

static void attempt(struct exg_measurer *measurer, const struct exg_job *job,
                    struct exg_history history, struct exg_result *result)
{
	struct exg_timing timing;

	if (!exg_timer_time(measurer->timer, &job->body, &job->setup, &timing)) {
		explain_failure(measurer->timer, job, result);
		return;
	}
	if (!exg_review(job, exg_timer_plan(measurer->timer), result))
		return;
	if (isnan(timing.cycles)) {
		result->value = NAN;
		result->outcome = EXG_OUTCOME_SHARED;
		return;
	}
	if (job->mode == EXG_UOPS)
		exg_uops_measure(measurer->uops, measurer->timer, job, &timing, result);
	else
		find_cycles(measurer, job, &timing, history, result);
	if (measurer->events && result->outcome <= EXG_OUTCOME_SHARED)
		count_events(measurer, job, result);
}

/* Code that runs unhindered takes whole cycles, or a simple fraction of one. */
static bool is_round(const struct exg_job *job, double value)
{
	double steps = job->mode == EXG_LATENCY && value > 0.9 ? value : value * STEPS_PER_CYCLE;

	return fabs(steps - round(steps)) <= fmin(ROUND_ENOUGH * steps, WHOLE_ENOUGH * 2);
}

/* The more that luck may have had a part in a value, the more attempts it gets. */
static unsigned fewest_attempts(const struct exg_job *job, double value)
{
	if (job->setup.hand_written)
		return job->touches_memory ? 5 : 3;
	if (!is_round(job, value))
		return 6;
	return job->touches_memory && (job->mode != EXG_LATENCY || job->upper) ? 3 : 2;
}

void exg_measure(struct exg_measurer *measurer, const struct exg_job *job,
                 struct exg_history history, struct exg_result *result)
{
	double started = exg_now();
	double wait = history.shared ? FIRST_WAIT * pow(WAIT_GROWTH, history.shared - 1) : 0;
	uint64_t instructions = job->instructions ? job->instructions : 1;

	memset(result, 0, sizeof *result);
	exg_timer_begin(measurer->timer, fmin(wait, measurer->savings),
	                (measurer->settings->least_instructions + instructions - 1) / instructions);
	if (job->touches_memory)
		exg_space_stir_cache();
	attempt(measurer, job, history, result);
	result->fewest_attempts = fewest_attempts(job, result->value);

	double waited = exg_timer_waited(measurer->timer);

	measurer->savings =
		fmin(measurer->savings - waited + SAVING_RATE * (exg_now() - started - waited),
	             MOST_SAVINGS);
}
