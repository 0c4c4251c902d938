#include "measure/row.h"

#include <limits.h>

void exg_row_begin_attempt(struct exg_cycle_meter *meter, struct exg_row_progress *progress,
                           struct exg_result *result)
{
	const struct exg_width *width = &meter->timer->gauge.width;

	exg_timer_pause(meter->timer, progress->next_attempt_at);
	/* What was quiet by another width was not. */
	if (progress->width != width->value)
		*progress = (struct exg_row_progress){.width = width->value};
	if (meter->width != width->value)
		exg_helper_memory_free(&meter->helpers);
	meter->width = width->value;
	memset(result, 0, sizeof *result);
}

void exg_row_time(struct exg_cycle_meter *meter, const struct exg_job *job,
                  struct exg_row_progress *progress, struct exg_result *result)
{
	exg_cycles_attempt(meter, job, &progress->history, result);
	if (job->setup.hand_written && !job->recording.iterations &&
	    result->outcome < EXG_OUTCOME_SHARED)
		exg_other_data_try(&progress->other_data, meter->timer, job, result->value);
}

/* The more that luck may have had a part in a value, the more attempts it gets. */
static unsigned attempts_needed(const struct exg_job *job, const struct exg_row_progress *progress,
                                const struct exg_result *result)
{
	if (progress->history.few_passes)
		return EXG_MOST_ATTEMPTS;
	if (job->setup.hand_written)
		return (job->touches_memory ? EXG_MEMORY_ATTEMPTS : 1u) +
		       (progress->other_data.agreeing ? 1u : 2u);
	if (result->spread > fmax(EXG_LOOSE_AGREEMENT * result->value, EXG_SMALLEST_GAP) ||
	    (job->touches_memory && result->value > EXG_MICROCODE_CYCLES))
		return EXG_DOUBTFUL_ATTEMPTS;
	return job->touches_memory ? EXG_MEMORY_ATTEMPTS : EXG_PLAIN_ATTEMPTS;
}

static unsigned most_spoilt(const struct exg_timer *timer, const struct exg_row_progress *progress,
                            const struct exg_result *result)
{
	if (result->outcome != EXG_OUTCOME_SHARED)
		return EXG_MOST_SPOILT_ATTEMPTS;
	if (exg_timer_patience(timer) <= 0)
		return 1;
	return exg_timer_now(timer) - progress->first_spoilt_at <
	                       fmin(timer->settings.wait / 2, EXG_SPOILT_ROW_SECONDS)
	               ? UINT_MAX
	               : EXG_MOST_SPOILT_ATTEMPTS;
}

/* The harness could not time known code rightly. A pass that leaves most slots free, even if each
 * instruction takes several, does not depend on that. */
static void apply_fault(const struct exg_profile *profile, const struct exg_job *job,
                        struct exg_result *result)
{
	if (job->mode == EXG_UOPS && !result->inferred)
		return;
	if (profile->mistimes_chains || result->inferred) {
		exg_result_fail(result, EXG_OUTCOME_SKIPPED, "uncalibrated: %s", profile->fault);
	} else if (job->instructions > EXG_SPARSE_SHARE * profile->width * result->pass_cycles) {
		result->upper = true;
		exg_result_note(result, "%s", profile->fault);
	}
}

/* What the row's status rests on, where that is not the listed width of the core. */
static void explain_width(const struct exg_width *width, struct exg_result *result)
{
	EXG_SCOPED(buffer) text = {0};

	if (result->outcome == EXG_OUTCOME_SHARED && exg_width_doubt(width, &text))
		exg_result_fail(result, EXG_OUTCOME_SHARED, "shared: %s", text.data);
	else if (exg_width_remark(width, &text))
		exg_result_note(result, "%s", text.data);
}

bool exg_row_end_attempt(struct exg_cycle_meter *meter, const struct exg_job *job,
                         struct exg_row_progress *progress, struct exg_result *result)
{
	struct exg_timer *timer = meter->timer;
	unsigned needed = attempts_needed(job, progress, result);

	if (progress->width != timer->gauge.width.value)
		return false;
	progress->next_attempt_at = exg_timer_now(timer) + EXG_ATTEMPT_GAP_SECONDS;
	if (result->outcome < EXG_OUTCOME_SHARED && needed > progress->fewest_attempts)
		progress->fewest_attempts = needed;
	if (progress->attempts.spoilt == 0)
		progress->first_spoilt_at = exg_timer_now(timer);
	struct exg_attempt_rules rules = {progress->fewest_attempts,
	                                  most_spoilt(timer, progress, result)};

	if (!exg_attempts_add(&progress->attempts, rules, result))
		return false;
	if (result->outcome > EXG_OUTCOME_SHARED)
		return true;
	if (job->mode != EXG_UOPS) {
		exg_cycles_conclude(job, &progress->history, result);
		exg_other_data_conclude(&progress->other_data, result);
	}
	explain_width(&timer->gauge.width, result);
	if (*timer->profile->fault)
		apply_fault(timer->profile, job, result);
	return true;
}
