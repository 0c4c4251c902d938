/* probe.h: what this machine offers, which methods will be used, and what would improve them. */
#ifndef EXG_RUN_PROBE_H
#define EXG_RUN_PROBE_H

#include <stdio.h>

#include "pmu/pmu.h"
#include "run/settings.h"
#include "run/uops.h"

struct exg_probe {
	const char *cpu; /* LLVM's name */
	unsigned pinned;
	bool has_counters, uses_counters;
	struct exg_error why_no_counters;
	struct exg_access access;
	bool tsc_invariant;
	char siblings[64]; /* the CPUs of the pinned one's core; empty if unknown */
	enum exg_core_kind core;
	char performance_cpus[64];
	double quiet_share; /* of the gauge's readings just taken */
	struct exg_width width;
	struct exg_profile profile;
	struct exg_uops_survey uops;
};

/* Takes over the process as a worker does, though it runs only exg's own code. */
bool exg_probe_gather(struct exg_probe *probe, const struct exg_settings *settings,
                      struct exg_cores *cores, struct exg_error *error);
/* One "name: text" line for each fact. */
void exg_probe_print(const struct exg_probe *probe, FILE *out);
void exg_probe_free(struct exg_probe *probe);

#endif
