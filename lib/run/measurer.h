/* measurer.h: one attempt at a job, in the worker. */
#ifndef EXG_RUN_MEASURER_H
#define EXG_RUN_MEASURER_H

#include <stdio.h>

#include "exec/cores.h"
#include "job/job.h"
#include "measure/result.h"
#include "pmu/event.h"

struct exg_settings {
	const char *cpu;
	bool use_counters, wants_uops;
	double timeout;              /* seconds */
	uint64_t least_instructions; /* in a sample */
	struct exg_event events[EXG_MOST_EVENTS];
	size_t event_count;
};

struct exg_measurer;

/* Takes over the process: pins it, catches its signals and seals it. NULL on failure. */
struct exg_measurer *exg_measurer_new(const struct exg_settings *settings, struct exg_cores *cores,
                                      struct exg_error *error);
void exg_measure(struct exg_measurer *measurer, const struct exg_job *job,
                 struct exg_history history, struct exg_result *result);

/* Prints what the machine offers. It takes over the process too, but does not seal it. */
bool exg_measure_probe(const struct exg_settings *settings, struct exg_cores *cores, FILE *out,
                       struct exg_error *error);

#endif
