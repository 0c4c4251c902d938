#include "measure/row.h"

#include <limits.h>
#include <string.h>

void exg_row_begin_attempt(struct exg_timer *timer, const struct exg_row_progress *progress,
                           struct exg_result *result)
{
	exg_timer_pause(timer, progress->next_attempt_at);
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
static unsigned attempts_needed(const struct exg_job *job, const struct exg_other_data *other_data,
                                double value)
{
	if (job->setup.hand_written)
		return (job->touches_memory ? EXG_MEMORY_ATTEMPTS : 1u) +
		       (other_data->agreeing ? 1u : 2u);
	if (!exg_is_round(job, value) || (job->touches_memory && value > EXG_MICROCODE_CYCLES))
		return EXG_DOUBTFUL_ATTEMPTS;
	return job->touches_memory && (job->mode != EXG_LATENCY || job->upper) ? EXG_MEMORY_ATTEMPTS
	                                                                       : EXG_PLAIN_ATTEMPTS;
}

/* A row that another thread keeps spoiling gets half of the wait, so that code which upsets the
 * gauge by itself leaves some for the other rows. */
static unsigned most_spoilt(const struct exg_timer *timer, const struct exg_row_progress *progress,
                            const struct exg_result *result)
{
	if (result->outcome != EXG_OUTCOME_SHARED)
		return EXG_MOST_SPOILT_ATTEMPTS;
	if (timer->patience <= 0)
		return 1;
	return exg_timer_now(timer) - progress->clean_until < timer->settings.wait / 2
	               ? UINT_MAX
	               : EXG_MOST_SPOILT_ATTEMPTS;
}

/* What the row's status rests on, where that is not the listed width of the core. */
static void explain_width(const struct exg_width *width, struct exg_result *result)
{
	struct exg_buffer text = {0};

	if (result->outcome == EXG_OUTCOME_SHARED && exg_width_doubt(width, &text))
		exg_result_fail(result, EXG_OUTCOME_SHARED, "shared: %s", text.data);
	else if (exg_width_remark(width, &text))
		exg_result_note(result, "%s", text.data);
	exg_buffer_free(&text);
}

bool exg_row_end_attempt(struct exg_timer *timer, const struct exg_job *job,
                         struct exg_row_progress *progress, struct exg_result *result)
{
	unsigned needed = attempts_needed(job, &progress->other_data, result->value);

	progress->next_attempt_at = exg_timer_now(timer) + EXG_ATTEMPT_GAP_SECONDS;
	if (result->outcome < EXG_OUTCOME_SHARED && needed > progress->fewest_attempts)
		progress->fewest_attempts = needed;
	if (progress->attempts.spoilt == 0)
		progress->clean_until = exg_timer_now(timer);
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
	return true;
}
