/* uops.h: uops mode. It counts where this CPU's events are known and work, and infers elsewhere. */
#ifndef EXG_RUN_UOPS_H
#define EXG_RUN_UOPS_H

#include "exec/host.h"
#include "ports/ports.h"

struct exg_uops;

/* Keeps the host and the timer; cpu is LLVM's name. Call it while files can still be opened.
 * Without counters it costs nothing: inference learns the host when a row needs it. */
struct exg_uops *exg_uops_new(struct exg_host *host, struct exg_timer *timer, const char *cpu,
                              bool use_counters);

/* One attempt, into a zeroed result. */
void exg_uops_attempt(struct exg_uops *uops, const struct exg_job *job, struct exg_result *result);

/* What uops mode can do on this host. Each text is empty where it does not apply. */
struct exg_uops_survey {
	bool counted;
	struct exg_error why_not_counted; /* though there are counters */
	struct exg_error why;             /* the width is 0, or the streams were not checked */
	double width;
	struct exg_buffer rates;  /* "FP0+FP1=2 ...": the µops a cycle of each set that passed */
	struct exg_buffer failed; /* the sets that did not */
};

/* Runs every check now. The caller frees the buffers. */
struct exg_uops_survey exg_uops_survey(struct exg_uops *uops);

#endif
