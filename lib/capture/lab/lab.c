#include <x86intrin.h>

#include "capture/lab/study.h"

/* The first log serves for all but the caches, which need one that comes back to its data. */
static const struct exg_log_limits brief_log = {40000, 10000, 0.3},
				   first_log = {500000, 60000, 0.7},
				   long_log = {3000000, 500000, 0.1};
#define LEAST_SECONDS 0.03
enum { FEW_PASSES = 4 };

static void experiment(struct exg_study *study)
{
	/* The native run must be the first time that the predictor meets those branches. */
	exg_time_branches(study);
	exg_time_straight_code(study);
	exg_copy_drop_rooms(study);
	if (!study->log.is_closed && !study->log.ended && exg_share_spent(study) < 1 &&
	    exg_watch_seek(study, study->log.positions.count)) {
		exg_watch_extend(study, &study->log, long_log);
		exg_mark_new_lines(&study->log);
	}
	/* What is counted from here on is for iterations as long as the first log's. */
	study->log.iterations =
		study->log.steps_inside / study->evidence.cycles[EXG_RUN_INSTRUCTIONS];
}

/* False if the loop did not come round. */
static bool investigate(struct exg_study *study, struct exg_row *row)
{
	const bool thorough = study->subject->seconds > 0;

	*exg_mxcsr(&study->state) &= ~(uint32_t)EXG_EXCEPTION_FLAGS;
	exg_watch_extend(study, &study->log, thorough ? first_log : brief_log);
	if (thorough && study->log.passes < FEW_PASSES)
		exg_watch_extend(study, &study->log, long_log);
	if (study->log.iterations < 1)
		return false;
	exg_mark_new_lines(&study->log);
	exg_suspect_branches(study, row);
	exg_watch_denormals(study);
	exg_suspect_hazards(study, row);
	study->evidence.cycles[EXG_RUN_INSTRUCTIONS] =
		study->log.steps_inside / study->log.iterations;
	if (thorough)
		experiment(study);
	exg_suspect_misses(study);
	exg_suspect_sharing(study, row);
	if (thorough)
		exg_time_addresses(study);
	return true;
}

/* The copy cannot make them, but each takes at least the way into the kernel and back. */
static void suspect_system_calls(struct exg_study *study)
{
	const struct exg_lab_subject *subject = study->subject;

	study->evidence.suspects[EXG_CAUSE_SYSTEM_CALLS] = (struct exg_suspect){
		.rate = subject->system_calls,
		.weight = subject->system_calls * fmax(0, exg_system_call_seconds()) /
	                  subject->cycle_seconds};
}

struct exg_row *exg_lab_study(const struct exg_lab_subject *subject)
{
	EXG_AUTOFREE struct exg_study *study = exg_alloc(1, sizeof *study);
	struct exg_row *row = exg_row_new();

	study->subject = subject;
	study->started = exg_now();
	study->first_tick = __rdtsc();
	study->seconds = fmax(subject->seconds, LEAST_SECONDS);

	const bool came_round = exg_watch_open(study) && investigate(study, row);

	exg_watch_close(study);
	if (subject->system_calls)
		suspect_system_calls(study);
	if (came_round || subject->system_calls)
		exg_evidence_write(&study->evidence, row);
	return row;
}
