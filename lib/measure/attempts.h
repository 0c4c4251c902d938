/* attempts.h: from several attempts at a row to its value. Samples that agree may all share one
 * disturbance, so no single timing is believed. */
#ifndef EXG_MEASURE_ATTEMPTS_H
#define EXG_MEASURE_ATTEMPTS_H

#include <stddef.h>

#include "measure/result.h"
#include "measure/thresholds.h"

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

#endif
