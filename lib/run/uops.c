#include "run/uops.h"

#include "base/alloc.h"
#include "measure/cycles.h"
#include "pmu/counted.h"
#include "ports/infer.h"
#include "ports/sets.h"

enum { COUNTER_TRIALS = 3, SURVEY_TRIES = 100 };

struct exg_uops {
	struct exg_host *host;
	struct exg_timer *timer;
	const struct exg_catalog *catalog;
	struct exg_counters *counters; /* NULL when there are none to try */
	bool counters_tried, counters_proven;
	struct exg_error why_not_counted;
	struct exg_inference inference;
};

static bool time_with_timer(void *timer, struct exg_loop_request request, struct exg_timing *timing)
{
	return exg_timer_time(timer, request, timing);
}

struct exg_uops *exg_uops_new(struct exg_host *host, struct exg_timer *timer, const char *cpu,
                              bool use_counters)
{
	struct exg_uops *uops = exg_alloc(1, sizeof *uops);
	enum exg_core_kind kind = exg_this_core().kind;

	uops->host = host;
	uops->timer = timer;
	uops->inference.bench = (struct exg_bench){.time = time_with_timer, .context = timer};
	uops->inference.family = exg_family_of(kind == EXG_CORE_EFFICIENCY ? "" : cpu);
	uops->inference.bench.small_uop_cache = uops->inference.family->small_uop_cache;
	if (!use_counters)
		return uops;
	uops->catalog = exg_catalog_for(cpu, kind);
	if (uops->catalog)
		uops->counters = exg_counted_open(uops->catalog, &uops->why_not_counted);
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
	struct exg_specimen loads = {0};
	struct exg_tally tallies[EXG_MOST_EVENTS];

	uops->counters_tried = true;
	exg_specimen_of_stream(&loads, &exg_load, 1);
	for (int trial = 0; trial < COUNTER_TRIALS && !uops->counters_proven; trial++)
		uops->counters_proven =
			count(uops, &loads.body, &loads.setup, tallies) == EXG_COUNTS_VALID &&
			exg_counted_plausible(uops->catalog, tallies, loads.count);
	exg_specimen_free(&loads);
	if (!uops->counters_proven)
		exg_fail(&uops->why_not_counted, "the port events open but do not count");
	return uops->counters_proven;
}

/* Counts are the thread's own, so they need no quiet core. */
void exg_uops_attempt(struct exg_uops *uops, const struct exg_job *job, struct exg_result *result)
{
	struct exg_tally tallies[EXG_MOST_EVENTS];

	if (!can_count(uops))
		exg_infer(&uops->inference, job, result);
	else if (count(uops, &job->body, &job->setup, tallies) == EXG_RUN_FAILED)
		exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", uops->host->machine.failure);
	else
		exg_counted_result(uops->catalog, job, tallies, result);
}

static void survey_unit(const struct exg_unit *unit, const struct exg_unit_check *check,
                        struct exg_uops_survey *survey)
{
	unsigned previous = 0;

	for (size_t i = 0; i < exg_unit_size(unit); i++) {
		unsigned set = exg_blocker_set(&unit->blockers[i]);
		double rate = check->rates[i].of[0];

		if (rate == 0) {
			exg_set_print(unit, set, &survey->failed);
		} else if (set != previous) {
			exg_set_print(unit, set, &survey->rates);
			exg_buffer_printf(&survey->rates, "=%.2g", rate);
			previous = set;
		}
	}
}

struct exg_uops_survey exg_uops_survey(struct exg_uops *uops)
{
	struct exg_inference *inference = &uops->inference;
	const struct exg_unit *const *units = inference->family->units;
	struct exg_uops_survey survey = {.counted = can_count(uops),
	                                 .has_streams = units[0] != NULL};

	survey.why_not_counted = uops->why_not_counted;
	for (int try = 0; try < SURVEY_TRIES && !survey.settled; try++)
		survey.settled = exg_inference_prepare(inference);
	survey.width = inference->dispatch.proven ? inference->dispatch.width : 0;
	for (size_t i = 0; i < EXG_MOST_UNITS && units[i]; i++)
		if (inference->checks[i].done)
			survey_unit(units[i], &inference->checks[i], &survey);
	return survey;
}
