/* samples.h: from the samples of one timing to a value, and when to stop taking them. */
#ifndef EXG_MEASURE_SAMPLES_H
#define EXG_MEASURE_SAMPLES_H

#include "base/base.h"
#include "measure/thresholds.h"

struct exg_timed_sample {
	double value;   /* cycles a pass */
	double runs[2]; /* cycles of the long and of the short run that gave it */
};

/* Start with a zeroed set, and give it its step. */
struct exg_samples {
	double clock_step; /* cycles by which the clock alone may put a run off */
	size_t count;
	struct exg_timed_sample items[EXG_MOST_SAMPLES]; /* by ascending value */
};

struct exg_sample_summary {
	double value, spread;
	bool settled;
};

/* Ignored once the set is full. */
void exg_samples_add(struct exg_samples *samples, struct exg_timed_sample sample);
/* Whether they agree so well that more would change nothing. */
bool exg_samples_suffice(const struct exg_samples *samples);
/* Needs one sample. */
struct exg_sample_summary exg_samples_summarize(const struct exg_samples *samples);

#endif
