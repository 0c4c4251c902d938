#include "run/worker.h"

#include "cpu/cpu.h"
#include "pmu/pmu.h"
#include "run/uops.h"
#include "llvm/host.h"

static bool start_trace(struct exg_measurer *measurer, struct exg_machine **machine,
                        struct exg_error *error)
{
	static char buffer[1 << 20]; /* so that writing it seldom disturbs a timing */
	FILE *out = fdopen(measurer->settings->trace, "w");

	if (!out)
		return exg_fail(error, "--trace: %s", strerror(errno));
	setbuffer(out, buffer, sizeof buffer);
	*machine = exg_trace_start(&measurer->tracer, *machine, out);
	return true;
}

bool exg_measurer_open(struct exg_measurer *measurer, const struct exg_settings *settings,
                       struct exg_cores *cores, struct exg_waiting *waiting,
                       struct exg_error *error)
{
	struct exg_machine *machine = &measurer->host.machine;

	*measurer = (struct exg_measurer){.settings = settings, .meter.timer = &measurer->timer};
	if (!exg_host_open(&measurer->host, cores, settings->timeout, error) ||
	    (settings->trace >= 0 && !start_trace(measurer, &machine, error)))
		return false;
	if (settings->use_counters &&
	    !(measurer->host.cycles = exg_counters_open_cycles(settings->cpu, error)))
		return false;
	if (settings->event_count &&
	    !(measurer->events = exg_counters_open(settings->events, settings->event_count,
	                                           settings->use_counters, error)))
		return false;
	bool is_small_core = exg_this_core().kind == EXG_CORE_EFFICIENCY;
	const struct exg_cpu *cpu = exg_cpu_of_core(settings->cpu, is_small_core);
	struct exg_width_claim width = {
		.cpu = is_small_core ? "an efficiency core" : settings->cpu,
		.listed = cpu->width,
		.given = settings->width,
		/* The narrowest core with AVX2 is Haswell, and without it, Silvermont. */
		.narrowest = exg_host_has_feature("avx2") ? 4 : 2,
	};

	measurer->on_efficiency_core = is_small_core || cpu->is_efficiency_core;
	exg_calibration_start(
		&measurer->calibration, &measurer->timer, machine,
		(struct exg_timer_settings){width, settings->wait, settings->long_wait, waiting});
	measurer->uops = exg_uops_new(&measurer->host, &measurer->timer, settings->cpu,
	                              settings->use_counters && settings->wants_uops);
	return true;
}

static void count_events(struct exg_measurer *measurer, const struct exg_job *job,
                         struct exg_result *result)
{
	struct exg_tally tallies[EXG_MOST_EVENTS];
	enum exg_validity outcome = exg_host_count(
		&measurer->host, exg_timer_complete(&measurer->timer, exg_request_of(job)),
		measurer->events, tallies);

	if (outcome == EXG_RUN_FAILED)
		exg_result_fail(result, EXG_OUTCOME_ERROR, "%s", measurer->host.machine.failure);
	else if (outcome == EXG_COUNTS_VOID)
		exg_result_doubt(result, EXG_OUTCOME_UNSETTLED);
	for (size_t i = 0; i < measurer->settings->event_count; i++)
		result->events[i] = tallies[i].value / job->count;
}

static bool attempt(struct exg_measurer *measurer, struct exg_task *task, struct exg_result *result)
{
	const struct exg_job *job = &task->job;

	exg_row_begin_attempt(&measurer->meter, &task->progress, result);
	for (size_t i = 0; i < EXG_MOST_EVENTS; i++)
		result->events[i] = NAN;
	if (job->touches_memory)
		exg_space_stir_cache();
	if (job->mode == EXG_UOPS)
		exg_uops_attempt(measurer->uops, job, result);
	else
		exg_row_time(&measurer->meter, job, &task->progress, result);
	if (measurer->events && !job->recording.iterations && result->outcome <= EXG_OUTCOME_SHARED)
		count_events(measurer, job, result);
	return exg_row_end_attempt(&measurer->meter, job, &task->progress, result);
}

bool exg_measurer_attempt(struct exg_measurer *measurer, struct exg_task *task,
                          struct exg_result *result)
{
	const struct exg_job *job = &task->job;
	bool can_run = true;

	exg_calibrate(&measurer->calibration); /* until it succeeds, no timing is quiet */
	measurer->timer.least_passes =
		(measurer->settings->least_instructions + job->instructions - 1) /
		job->instructions;
	if (!task->inspected) {
		struct exg_loop_request request =
			exg_timer_complete(&measurer->timer, exg_request_of(job));

		task->inspected = true;
		can_run = exg_inspect(&measurer->host, job, &request, &task->inspection);
	}
	if (!can_run)
		*result = task->inspection;
	else if (!attempt(measurer, task, result))
		return false;
	else if (*task->inspection.note)
		exg_result_note(result, "%s", task->inspection.note);
	result->from_efficiency_core = measurer->on_efficiency_core;
	return true;
}
