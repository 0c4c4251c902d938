/* cycles.h: one attempt at a row's latency or throughput, with its bound. */
#ifndef EXG_MEASURE_CYCLES_H
#define EXG_MEASURE_CYCLES_H

#include "measure/helpers.h"
#include "measure/result.h"

/* What serves every row. Start with {.timer = timer}. */
struct exg_cycle_meter {
	struct exg_timer *timer;
	struct exg_helper_memory helpers;
	struct exg_code longer; /* a body with something appended */
};

/* What earlier attempts at a row have shown. Start with a zeroed one. */
struct exg_cycle_history {
	unsigned vain_paddings; /* attempts in which NOPs did not make the chain faster */
	bool padding_helped;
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

/* Code that runs unhindered takes whole cycles, or a simple fraction of one. This decides how often
 * a row is measured, and never which value is kept. */
bool exg_is_round(const struct exg_job *job, double value);
/* The job's own code, as it asks to be run. */
struct exg_loop_request exg_request_of(const struct exg_job *job);
/* Times that, and gives the result the timing's doubts. False when there is no value. */
bool exg_time_job(struct exg_timer *timer, const struct exg_job *job, struct exg_timing *timing,
                  struct exg_result *result);

#endif
