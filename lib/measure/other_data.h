/* other_data.h: whether hand-written code runs at another speed on other plausible data than the
 * data that exg made up for it. */
#ifndef EXG_MEASURE_OTHER_DATA_H
#define EXG_MEASURE_OTHER_DATA_H

#include "measure/result.h"
#include "measure/timer.h"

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

#endif
