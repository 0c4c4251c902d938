#include "run/uops.h"

enum { COUNTER_TRIALS = 3 };

struct exg_uops {
	struct exg_host *host;
	struct exg_timer *timer;
	const struct exg_cpu_events *events;
	struct exg_counters *counters; /* NULL when there are none to try */
	bool counters_tried, counters_proven;
	struct exg_error why_not_counted;
	struct exg_inference *inference;
};

static bool time_with_timer(void *timer, struct exg_loop_request request, struct exg_timing *timing)
{
	return exg_timer_time(timer, request, timing);
}

struct exg_uops *exg_uops_new(struct exg_host *host, struct exg_timer *timer, const char *cpu,
                              bool use_counters)
{
	struct exg_uops *uops = exg_alloc(1, sizeof *uops);
	const struct exg_cpu *core =
		exg_cpu_of_core(cpu, exg_this_core().kind == EXG_CORE_EFFICIENCY);

	uops->host = host;
	uops->timer = timer;
	uops->inference = exg_inference_new(core->ports, time_with_timer, timer);
	if (!use_counters)
		return uops;
	uops->events = core->events;
	if (uops->events)
		uops->counters = exg_counted_open(uops->events, &uops->why_not_counted);
	else
		exg_fail(&uops->why_not_counted, "no events are known for this core");
	return uops;
}

static enum exg_validity count(struct exg_uops *uops, const struct exg_code *body,
                               const struct exg_setup *setup, struct exg_tally *tallies)
{
	struct exg_loop_request request = exg_timer_complete(
		uops->timer, (struct exg_loop_request){.body = body, .setup = setup});

	return exg_host_count(uops->host, request, uops->counters, tallies);
}

/* Whether to count; the first call tries the events on a body whose µops are known. */
static bool can_count(struct exg_uops *uops)
{
	if (!uops->counters || uops->counters_tried)
		return uops->counters_proven;
	EXG_SCOPED(job) loads = {0};
	struct exg_tally tallies[EXG_MOST_EVENTS];

	uops->counters_tried = true;
	exg_job_of_loads(&loads);
	for (int trial = 0; trial < COUNTER_TRIALS && !uops->counters_proven; trial++)
		uops->counters_proven =
			count(uops, &loads.body, &loads.setup, tallies) == EXG_COUNTS_VALID &&
			exg_counted_plausible(uops->events, tallies, loads.count);
	if (!uops->counters_proven)
		exg_fail(&uops->why_not_counted, "the port events open but do not count");
	return uops->counters_proven;
}

/* Counts are the thread's own, so they need no quiet core. No event says how long a port is held,
 * so that comes from timing, and is left out if the core is busy. */
void exg_uops_attempt(struct exg_uops *uops, const struct exg_job *job, struct exg_result *result)
{
	struct exg_tally tallies[EXG_MOST_EVENTS];
	struct exg_result timed = {0};

	if (!can_count(uops)) {
		exg_infer(uops->inference, uops->timer->profile, job, result);
		return;
	}
	if (count(uops, &job->body, &job->setup, tallies) == EXG_RUN_FAILED) {
		exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", uops->host->machine.failure);
		return;
	}
	exg_counted_result(uops->events, job, tallies, result);
	if (!job->setup.hand_written && uops->timer->conditions.quiet)
		exg_infer(uops->inference, uops->timer->profile, job, &timed);
	memcpy(result->holds, timed.holds, sizeof result->holds);
}

struct exg_uops_survey exg_uops_survey(struct exg_uops *uops)
{
	const bool counted = can_count(uops);
	const struct exg_ports_survey ports =
		exg_inference_survey(uops->inference, uops->timer->profile);

	return (struct exg_uops_survey){.counted = counted,
	                                .why_not_counted = uops->why_not_counted,
	                                .why = ports.why,
	                                .width = ports.width,
	                                .rates = ports.rates,
	                                .failed = ports.failed};
}
