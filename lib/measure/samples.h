/* samples.h: from the samples of one timing to a value, and when to stop taking them. */
#ifndef EXG_MEASURE_SAMPLES_H
#define EXG_MEASURE_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>

#include "measure/thresholds.h"

/* A zeroed set is empty. */
struct exg_samples {
	size_t count;
	double values[EXG_MOST_SAMPLES]; /* in ascending order */
};

struct exg_sample_summary {
	double value, spread;
	bool settled;
};

/* Ignored once the set is full. */
void exg_samples_add(struct exg_samples *samples, double value);
/* Whether they agree so well that more would change nothing. */
bool exg_samples_suffice(const struct exg_samples *samples);
/* The mean of the middle half, which neither an interrupt nor a coarse clock biases.
 * Needs one sample. */
struct exg_sample_summary exg_samples_summarize(const struct exg_samples *samples);

#endif
