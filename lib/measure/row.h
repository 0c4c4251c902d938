/* row.h: one row, from its first attempt to its result. Samples that agree may all share one
 * disturbance, so no single timing is believed. The caller takes rows in turn, an attempt at a
 * time, so that the pause between two attempts at one row is spent on others.
 *
 *	do {
 *		exg_row_begin_attempt(&meter, &progress, &result);
 *		exg_row_time(&meter, &job, &progress, &result);
 *	} while (!exg_row_end_attempt(&meter, &job, &progress, &result));
 */
#ifndef EXG_MEASURE_ROW_H
#define EXG_MEASURE_ROW_H

#include "measure/result.h"
#include "measure/timer.h"

/* Helpers: the instructions that close a chain. A sweep has few loops of them, so their timings are
 * remembered by their bytes. */

/* A zeroed one remembers nothing. */
struct exg_helper_memory {
	struct exg_map codes;
	struct exg_timing *items;
	size_t count, capacity;
};

/* What is to be taken off one pass. */
struct exg_helper_cost {
	double cycles, spread;
	bool uncertain; /* the helpers may take longer than that */
};

/* Adds a helper whose loop was timed so. */
void exg_helper_cost_add(struct exg_helper_cost *cost, const struct exg_helper_loop *helper,
                         const struct exg_timing *loop);
/* The timing of a loop that needs no setup but the row's `uses`. Only one that a second timing
 * confirms is settled, and remembered. False as for exg_timer_time. */
bool exg_helper_time(struct exg_helper_memory *memory, struct exg_timer *timer,
                     const struct exg_code *code, uint32_t uses, struct exg_timing *loop);
void exg_helper_memory_free(struct exg_helper_memory *memory);

/* One attempt at a latency or throughput, with its bound */

/* What serves every row. Start with {.timer = timer}. */
struct exg_cycle_meter {
	struct exg_timer *timer;
	struct exg_helper_memory helpers;
	double width;           /* by which the helpers were found quiet */
	struct exg_code longer; /* a body with something appended */
};

/* What earlier attempts at a row have shown. Start with a zeroed one. */
struct exg_cycle_history {
	/* Each is tried in the first quiet attempt, and in later ones if it made the body faster.
	 */
	enum exg_remedy {
		EXG_REMEDY_UNTRIED,
		EXG_REMEDY_HELPS,
		EXG_REMEDY_VAIN
	} nops,
		written_once;
	double padded_cycles; /* of hand-written code among NOPs: the least of any attempt */
	bool few_passes; /* a run has so few that the harness's own cost does not cancel well */
	bool chain_sets_pace; /* cutting the chain made the body clearly faster */
	bool cut_was_vain;    /* in some attempt it did not */
	bool has_rest;
	double rest_cycles; /* the most that all but the instructions under test can take */
};

/* Times the job's body, and whatever else the row needs, into a zeroed result. */
void exg_cycles_attempt(struct exg_cycle_meter *meter, const struct exg_job *job,
                        struct exg_cycle_history *history, struct exg_result *result);
/* Completes the value that the attempts decided on: its pass, its floor and its notes. */
void exg_cycles_conclude(const struct exg_job *job, const struct exg_cycle_history *history,
                         struct exg_result *result);
void exg_cycle_meter_free(struct exg_cycle_meter *meter);

/* The job's own code, as it asks to be run. */
struct exg_loop_request exg_request_of(const struct exg_job *job);

/* Whether hand-written code runs at another speed on other plausible data than exg made up */

/* Start with a zeroed one. */
struct exg_other_data {
	struct exg_data_trial {
		bool ruled_out; /* the code faults on it, or it made no difference */
		unsigned timings;
		double nearest; /* of those timings, the one that differs least from the row's */
	} kinds[EXG_DATA_KINDS];
	unsigned agreeing; /* kinds that gave the row's own value, and so confirm it */
};

/* Call it after an attempt on a quiet core that found `value`. */
void exg_other_data_try(struct exg_other_data *other, struct exg_timer *timer,
                        const struct exg_job *job, double value);
/* Gives the decided result its range and note, if the data matters. */
void exg_other_data_conclude(const struct exg_other_data *other, struct exg_result *result);

/* From several attempts to a value */

/* A zeroed one has had no attempt. */
struct exg_attempts {
	struct exg_result items[EXG_MOST_ATTEMPTS]; /* those that no other thread disturbed */
	size_t count;
	unsigned spoilt; /* the others */
	struct exg_result best_spoilt;
};

/* What the row is owed. */
struct exg_attempt_rules {
	unsigned fewest;      /* undisturbed attempts */
	unsigned most_spoilt; /* attempts that are void or disturbed, before it is given up */
};

/* True when the row is decided; then *result has been replaced by the decision, whose outcome is
 * EXG_OUTCOME_OK only for a confirmed value. */
bool exg_attempts_add(struct exg_attempts *attempts, struct exg_attempt_rules rules,
                      struct exg_result *result);

/* The row */

/* Start with a zeroed one. */
struct exg_row_progress {
	struct exg_attempts attempts;
	struct exg_cycle_history history;
	struct exg_other_data other_data;
	unsigned fewest_attempts;
	double width;                            /* by which its attempts were found quiet */
	double next_attempt_at, first_spoilt_at; /* seconds */
};

/* Waits until the row may have another attempt, and clears the result for it. */
void exg_row_begin_attempt(struct exg_cycle_meter *meter, struct exg_row_progress *progress,
                           struct exg_result *result);
/* That attempt, in latency or throughput mode. */
void exg_row_time(struct exg_cycle_meter *meter, const struct exg_job *job,
                  struct exg_row_progress *progress, struct exg_result *result);
/* True when the row is decided; then *result is the row's. */
bool exg_row_end_attempt(struct exg_cycle_meter *meter, const struct exg_job *job,
                         struct exg_row_progress *progress, struct exg_result *result);

#endif
