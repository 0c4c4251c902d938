/* settings.h: what the user asked of a run. */
#ifndef EXG_RUN_SETTINGS_H
#define EXG_RUN_SETTINGS_H

#include "measure/result.h"
#include "pmu/pmu.h"

struct exg_settings {
	const char *cpu; /* LLVM's name */
	double width;    /* of the core, or 0 for the listed one */
	bool use_counters, wants_uops;
	double timeout, wait, long_wait; /* seconds; the last two as in exg_timer_settings */
	uint64_t least_instructions;     /* in a sample */
	int trace;                       /* a descriptor, or -1 */
	struct exg_event events[EXG_MOST_EVENTS];
	size_t event_count;
};

#endif
