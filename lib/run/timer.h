/* timer.h: what one pass through a body costs. It runs the code in the calling process, so only
 * a worker has a timer. A call takes about 60 µs on a quiet core. */
#ifndef EXG_RUN_TIMER_H
#define EXG_RUN_TIMER_H

#include "run/code.h"
#include "run/result.h"
#include "run/setup.h"

struct exg_timer;
struct exg_counters;

struct exg_timing {
	double cycles, spread;          /* per pass */
	bool settled;                   /* the samples agreed */
	bool quiet;                     /* they were taken while no other thread used the core */
	double events[EXG_MOST_EVENTS]; /* per pass; from exg_timer_count only */
};

/* Unrolls the body, and samples it until the value settles or the budget ends. On a row's later
 * attempts it waits a bounded time for a quiet core. False when the code could not run; then
 * exg_timer_explain says why. */
bool exg_timer_time(struct exg_timer *timer, const struct exg_code *body,
                    const struct exg_setup *setup, struct exg_timing *timing);
/* The same, and reads the group around every run. The loop's own events cancel. */
bool exg_timer_count(struct exg_timer *timer, const struct exg_code *body,
                     const struct exg_setup *setup, struct exg_counters *group,
                     struct exg_timing *timing);
/* Gives the result the status and reason of the last failure. */
void exg_timer_explain(const struct exg_timer *timer, struct exg_result *result);

#endif
