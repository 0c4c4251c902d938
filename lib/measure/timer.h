/* timer.h: what one pass through a body costs. It waits for a quiet core, and samples the body
 * between readings of the gauge. A timing takes about 50 µs. */
#ifndef EXG_MEASURE_TIMER_H
#define EXG_MEASURE_TIMER_H

#include "measure/gauge.h"
#include "measure/throttle.h"

struct exg_timing {
	double cycles, spread; /* per pass; NAN when every sample was void */
	bool settled;          /* the samples agreed */
	bool quiet;            /* they were taken while no other thread used the core */
	bool includes_loop;    /* as in exg_run_pair */
	bool waited_in_vain;   /* it is not quiet, and no more waiting is allowed */
	bool descheduled;      /* it is not quiet because the thread kept losing its core */
};

struct exg_timer_settings {
	const char *cpu; /* LLVM's name */
	double width;    /* as the user gave it, or 0 */
	double wait;     /* the seconds for which a busy core is sat out */
	/* Kept at the length in seconds of the present wait, or 0. May be NULL. */
	volatile double *waiting;
};

struct exg_timer {
	struct exg_machine *machine;
	struct exg_timer_settings settings;
	struct exg_gauge gauge;
	struct exg_throttle throttle;
	struct exg_conditions conditions; /* as last read */
	double patience;                  /* seconds that may still be spent waiting */
	uint64_t least_passes;            /* in a sample; the caller may set it */
};

void exg_timer_start(struct exg_timer *timer, struct exg_machine *machine,
                     struct exg_timer_settings settings);
/* The request, with the fields that are the timer's to fill. */
struct exg_loop_request exg_timer_complete(const struct exg_timer *timer,
                                           struct exg_loop_request request);
/* Samples the code until its value settles. False when it cannot run; the machine says why. */
bool exg_timer_time(struct exg_timer *timer, struct exg_loop_request request,
                    struct exg_timing *timing);
/* Watches the core until that time. */
void exg_timer_pause(struct exg_timer *timer, double until);
double exg_timer_now(const struct exg_timer *timer);

#endif
