/* cycles.h: from the timing of a row's body to its latency or throughput, and its bound. */
#ifndef EXG_MEASURE_CYCLES_H
#define EXG_MEASURE_CYCLES_H

#include "measure/helpers.h"

/* Start with {.timer = timer}. */
struct exg_cycles {
	struct exg_timer *timer;
	struct exg_helper_memory helpers;
	struct exg_code longer; /* a body with something appended */
};

/* Times whatever else the row needs. Sets the result's outcome, value, spread and bound. */
void exg_cycles_find(struct exg_cycles *cycles, const struct exg_job *job, struct exg_timing body,
                     struct exg_history history, struct exg_result *result);
/* Code that runs unhindered takes whole cycles, or a simple fraction of one. This never changes a
 * value: it tells which ones need a second look. */
bool exg_is_round(const struct exg_job *job, double value);

#endif
