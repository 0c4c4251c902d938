/* timer.h: what one pass through a body costs. It runs the code in the calling process, so only
 * a worker has a timer. A call takes about 60 µs on a quiet core. */
#ifndef EXG_MEASURE_TIMER_H
#define EXG_MEASURE_TIMER_H

#include "job/code.h"
#include "job/setup.h"
#include "measure/result.h"

struct exg_timer;
struct exg_counters;
struct exg_cores;
struct exg_plan;

struct exg_timing {
	double cycles, spread; /* per pass */
	bool settled;          /* the samples agreed */
	bool quiet;            /* they were taken while no other thread used the core */
	/* Per pass; from exg_timer_count only. NAN for an event that got no valid samples. */
	double events[EXG_MOST_EVENTS], event_spreads[EXG_MOST_EVENTS];
};

/* Counts cycles with `cycles`, or with the clock if that is NULL. It keeps both pointers, and
 * moves among the cores in search of a quiet one. */
struct exg_timer *exg_timer_new(const char *cpu, struct exg_counters *cycles,
                                struct exg_cores *cores);
void exg_timer_free(struct exg_timer *timer);

/* Begins an attempt at a row: its timings may wait that many seconds in all for a quiet core, and
 * each sample has at least that many passes. */
void exg_timer_begin(struct exg_timer *timer, double patience, uint64_t least_passes);
double exg_timer_waited(const struct exg_timer *timer);
/* Whether the last reading of the gauge found the core quiet. */
bool exg_timer_found_quiet(const struct exg_timer *timer);

/* Unrolls the body, and samples it until the value settles or the budget ends. False when the
 * code could not run; then exg_timer_explain says why. */
bool exg_timer_time(struct exg_timer *timer, const struct exg_code *body,
                    const struct exg_setup *setup, struct exg_timing *timing);
/* Counts events instead, and leaves cycles at 0. The loop's own events cancel. */
bool exg_timer_count(struct exg_timer *timer, const struct exg_code *body,
                     const struct exg_setup *setup, struct exg_counters *counters,
                     struct exg_timing *timing);
/* Gives the result the status and reason of the last failure. */
void exg_timer_explain(const struct exg_timer *timer, struct exg_result *result);
/* How the last body was run. */
struct exg_plan *exg_timer_plan(struct exg_timer *timer);

#endif
