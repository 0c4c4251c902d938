#include "run/measurer.h"

#include <math.h>
#include <string.h>

#include "exec/address_space.h"
#include "exec/sandbox.h"
#include "measure/cycles.h"
#include "measure/gauge.h"
#include "measure/timer.h"
#include "pmu/counter.h"
#include "run/probe.h"
#include "run/side_effects.h"
#include "run/uops.h"

/* Seconds that may be spent waiting for a quiet core. Each row brings some, and measuring on a
 * quiet core earns more; so a busy spell is sat out, and a core that is always busy costs bounded
 * time. */
#define FIRST_SAVINGS 1.5
#define MOST_SAVINGS 30.0
#define SAVED_PER_ROW 0.0005
#define SAVED_PER_HAND_WRITTEN_ROW 0.01
#define SAVING_RATE 2.0
#define FIRST_WAIT 0.002
#define WAIT_GROWTH 4.0
#define LONG_WAIT 0.1

struct exg_measurer {
	const struct exg_settings *settings;
	struct exg_timer *timer;
	struct exg_counters *events;
	struct exg_uops *uops;
	struct exg_cycles cycles;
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
	measurer.cycles.timer = measurer.timer;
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
	if (!counted.settled)
		exg_result_doubt(result, EXG_OUTCOME_UNSETTLED);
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
		exg_cycles_find(&measurer->cycles, job, timing, history, result);
	if (measurer->events && result->outcome <= EXG_OUTCOME_SHARED)
		count_events(measurer, job, result);
}

/* The more that luck may have had a part in a value, the more attempts it gets. */
static unsigned fewest_attempts(const struct exg_job *job, double value)
{
	if (job->setup.hand_written)
		return job->touches_memory ? 5 : 3;
	if (!exg_is_round(job, value))
		return 6;
	return job->touches_memory && (job->mode != EXG_LATENCY || job->upper) ? 3 : 2;
}

static void save(struct exg_measurer *measurer, const struct exg_job *job,
                 struct exg_history history, double seconds)
{
	double waited = exg_timer_waited(measurer->timer), earned = 0;

	if (history.undisturbed + history.shared == 0)
		earned += job->setup.hand_written ? SAVED_PER_HAND_WRITTEN_ROW : SAVED_PER_ROW;
	if (exg_timer_found_quiet(measurer->timer))
		earned += SAVING_RATE * (seconds - waited);
	measurer->savings = fmin(fmax(measurer->savings - waited, 0) + earned, MOST_SAVINGS);
}

void exg_measure(struct exg_measurer *measurer, const struct exg_job *job,
                 struct exg_history history, struct exg_result *result)
{
	double started = exg_now();
	double wait = history.shared ? FIRST_WAIT * pow(WAIT_GROWTH, history.shared - 1) : 0;
	uint64_t instructions = job->instructions ? job->instructions : 1;

	memset(result, 0, sizeof *result);
	history.last_resort = wait >= LONG_WAIT || measurer->savings < FIRST_WAIT;
	exg_timer_begin(measurer->timer, fmin(wait, measurer->savings),
	                (measurer->settings->least_instructions + instructions - 1) / instructions);
	if (job->touches_memory)
		exg_space_stir_cache();
	attempt(measurer, job, history, result);
	result->fewest_attempts = fewest_attempts(job, result->value);

	save(measurer, job, history, exg_now() - started);
}
