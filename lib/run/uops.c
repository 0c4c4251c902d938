#include "run/uops.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "pmu/counted.h"
#include "ports/infer.h"
#include "ports/sets.h"

enum { COUNTER_TRIALS = 3, SURVEY_TRIES = 100 };

struct exg_uops {
	const struct exg_catalog *catalog;
	struct exg_counters *counters; /* NULL when there are none to try */
	bool counters_tried, counters_proven;
	struct exg_error why_not_counted;
	struct exg_inference inference;
};

static bool time_with_timer(void *timer, const struct exg_code *body, const struct exg_setup *setup,
                            struct exg_timing *timing)
{
	return exg_timer_time(timer, body, setup, timing);
}

struct exg_uops *exg_uops_new(const char *cpu, bool use_counters)
{
	struct exg_uops *uops = exg_alloc(1, sizeof *uops);
	enum exg_core_kind kind = exg_this_core().kind;

	uops->inference.bench.time = time_with_timer;
	uops->inference.family = exg_family_of(kind == EXG_CORE_EFFICIENCY ? "" : cpu);
	if (!use_counters)
		return uops;
	uops->catalog = exg_catalog_for(cpu, kind);
	if (uops->catalog)
		uops->counters = exg_counted_open(uops->catalog, &uops->why_not_counted);
	else
		exg_fail(&uops->why_not_counted, "no port events are known for this core");
	return uops;
}

void exg_uops_free(struct exg_uops *uops)
{
	if (!uops)
		return;
	exg_counters_close(uops->counters);
	exg_inference_free(&uops->inference);
	free(uops);
}

/* Whether to count; the first call tries the events on a body whose µops are known. */
static bool can_count(struct exg_uops *uops, struct exg_timer *timer)
{
	if (!uops->counters || uops->counters_tried)
		return uops->counters_proven;
	struct exg_specimen loads = {0};

	uops->counters_tried = true;
	exg_specimen_of_stream(&loads, &exg_load, 1);
	for (int trial = 0; trial < COUNTER_TRIALS && !uops->counters_proven; trial++) {
		struct exg_timing counts = {0};

		uops->counters_proven = exg_timer_count(timer, &loads.body, &loads.setup,
		                                        uops->counters, &counts) &&
		                        exg_counted_plausible(uops->catalog, &counts, loads.count);
	}
	exg_specimen_free(&loads);
	if (!uops->counters_proven)
		exg_fail(&uops->why_not_counted, "the port events open but do not count");
	return uops->counters_proven;
}

void exg_uops_measure(struct exg_uops *uops, struct exg_timer *timer, const struct exg_job *job,
                      const struct exg_timing *alone, struct exg_result *result)
{
	struct exg_timing counts = {0};

	if (!can_count(uops, timer)) {
		uops->inference.bench.context = timer;
		exg_infer(&uops->inference, job, alone, result);
	} else if (exg_timer_count(timer, &job->body, &job->setup, uops->counters, &counts)) {
		exg_counted_result(uops->catalog, job, &counts, result);
	} else {
		exg_timer_explain(timer, result);
	}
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

struct exg_uops_survey exg_uops_survey(struct exg_uops *uops, struct exg_timer *timer)
{
	struct exg_inference *inference = &uops->inference;
	const struct exg_unit *const *units = inference->family->units;
	struct exg_uops_survey survey = {.counted = can_count(uops, timer),
	                                 .has_streams = units[0] != NULL};

	survey.why_not_counted = uops->why_not_counted;
	inference->bench.context = timer;
	for (int try = 0; try < SURVEY_TRIES && !survey.settled; try++)
		survey.settled = exg_inference_prepare(inference);
	survey.width = inference->dispatch.proven ? inference->dispatch.width : 0;
	for (size_t i = 0; i < EXG_MOST_UNITS && units[i]; i++)
		if (inference->checks[i].done)
			survey_unit(units[i], &inference->checks[i], &survey);
	return survey;
}
