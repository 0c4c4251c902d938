/* tally.h: how many of each event one pass through a body causes. */
#ifndef EXG_PMU_TALLY_H
#define EXG_PMU_TALLY_H

#include "measure/result.h"
#include "pmu/counter.h"

enum exg_validity { EXG_COUNTS_VALID, EXG_COUNTS_VOID, EXG_RUN_FAILED };

/* A short and a long run that differ only in how often they pass through the body, so that the
 * events of the loop and of the readings cancel. */
struct exg_workload {
	/* Runs one of the two between exg_counters_start and exg_counters_stop. */
	enum exg_validity (*run)(void *context, bool longer, struct exg_counters *counters,
	                         struct exg_counts *sample);
	void *context;
	double extra_passes; /* of the long run */
};

struct exg_tally {
	double value, spread; /* per pass */
};

/* Fills in a tally for each event of the counters. EXG_COUNTS_VOID: some pass got too few valid
 * samples, and its events' tallies are left alone. EXG_RUN_FAILED: a run failed. */
enum exg_validity exg_tally(struct exg_counters *counters, const struct exg_workload *workload,
                            struct exg_tally *tallies);

#endif
