/* timer.h: what one pass through a body costs. The timer waits for a quiet core, and samples the
 * body between readings of the gauge. A timing takes about 50 µs.
 *
 *	exg_timer_start(&timer, machine, &profile, settings);
 *	exg_timer_time(&timer, (struct exg_loop_request){.body = &imul, .setup = &setup}, &timing);
 *	timing.cycles is 3.00, timing.spread 0.015, and timing.quiet and timing.settled are true
 */
#ifndef EXG_MEASURE_TIMER_H
#define EXG_MEASURE_TIMER_H

#include "measure/gauge.h"

struct exg_timing {
	double cycles, spread; /* per pass; NAN when every sample was void */
	double gross; /* the long run's cycles per pass, with the loop and the clock's reading */
	bool settled; /* the samples agreed */
	bool quiet;   /* they were taken while nothing else slowed the core */
	bool includes_loop;      /* as in exg_run_pair */
	bool few_passes;         /* a run had too few to fill a sample by itself */
	bool waited_in_vain;     /* it is not quiet, and no more waiting is allowed */
	const char *disturbance; /* why it is not quiet, unless it was a sibling; or NULL */
};

/* What the timer shares with the process that feeds it rows. */
struct exg_waiting {
	volatile bool is_long_run; /* set by that process */
	volatile double seconds;   /* of the present wait, or 0 */
};

struct exg_timer_settings {
	struct exg_width_claim width;
	double wait, long_wait; /* seconds for which a short, and a long run sits out a busy core */
	struct exg_waiting *waiting; /* may be NULL */
};

struct exg_timer {
	struct exg_machine *machine;
	const struct exg_profile *profile;
	struct exg_timer_settings settings;
	struct exg_gauge gauge;
	struct exg_hindrances hindrances;
	struct exg_conditions conditions; /* as last read */
	double waited;                    /* seconds, less those that measuring has earned back */
	uint64_t least_passes;            /* in a sample; the caller may set it */
};

/* Keeps the profile, which may change between timings. Until it is complete, none is quiet. */
void exg_timer_start(struct exg_timer *timer, struct exg_machine *machine,
                     const struct exg_profile *profile, struct exg_timer_settings settings);
/* The request, with the fields that are the timer's to fill. */
struct exg_loop_request exg_timer_complete(const struct exg_timer *timer,
                                           struct exg_loop_request request);
/* Samples the code until its value settles. False when it cannot run; the machine says why. */
bool exg_timer_time(struct exg_timer *timer, struct exg_loop_request request,
                    struct exg_timing *timing);

double exg_timer_now(const struct exg_timer *timer);
/* Watches the core until that time. */
void exg_timer_pause(struct exg_timer *timer, double until);
/* Whether the core is quiet, or became so within that many seconds and the timer's patience. */
bool exg_timer_await_quiet(struct exg_timer *timer, double seconds);
/* The seconds that may still be spent waiting. */
double exg_timer_patience(const struct exg_timer *timer);
/* True when a long run has used up its wait and the core is still shared. The run should then end,
 * rather than spoil every row that is left; `message` says so. */
bool exg_timer_gives_up(const struct exg_timer *timer, struct exg_error *message);

#endif
