/* attempts.h: from several attempts at a row, some milliseconds apart, to its value.
 * Samples that agree may all share one disturbance, so no single attempt is believed. */
#ifndef EXG_MEASURE_ATTEMPTS_H
#define EXG_MEASURE_ATTEMPTS_H

#include <stddef.h>

#include "measure/result.h"

enum { EXG_MOST_ATTEMPTS = 10, EXG_MOST_SHARED_ATTEMPTS = 6 };

/* A zeroed one has had no attempt. */
struct exg_attempts {
	struct exg_history history;
	size_t count;
	struct exg_result *items; /* those that no other thread disturbed, and one that did */
};

/* True when the row is decided; then *result has been replaced by the decision, whose outcome is
 * EXG_OUTCOME_OK only for a value that was confirmed. */
bool exg_attempts_add(struct exg_attempts *attempts, struct exg_result *result);
void exg_attempts_free(struct exg_attempts *attempts);

#endif
