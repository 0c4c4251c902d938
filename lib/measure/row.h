/* row.h: one row, from its first attempt to its result. The caller takes rows in turn, an attempt
 * at a time, so that the pause between two attempts at one row is spent on others. */
#ifndef EXG_MEASURE_ROW_H
#define EXG_MEASURE_ROW_H

#include "measure/attempts.h"
#include "measure/cycles.h"
#include "measure/other_data.h"

/* Start with a zeroed one. */
struct exg_row_progress {
	struct exg_attempts attempts;
	struct exg_cycle_history history;
	struct exg_other_data other_data;
	unsigned fewest_attempts;
	double next_attempt_at,
		clean_until; /* seconds; the latter, when an attempt was first spoilt */
};

/* Waits until the row may have another attempt, and clears the result for it. */
void exg_row_begin_attempt(struct exg_timer *timer, const struct exg_row_progress *progress,
                           struct exg_result *result);
/* That attempt, in latency or throughput mode. */
void exg_row_time(struct exg_cycle_meter *meter, const struct exg_job *job,
                  struct exg_row_progress *progress, struct exg_result *result);
/* True when the row is decided; then *result is the row's. */
bool exg_row_end_attempt(struct exg_timer *timer, const struct exg_job *job,
                         struct exg_row_progress *progress, struct exg_result *result);

#endif
