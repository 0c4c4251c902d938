/* calibrate.h: finds the host's profile by timing code of known speed, in about a millisecond.
 *
 *	exg_calibration_start(&calibration, &timer, machine, settings);
 *	if (exg_calibrate(&calibration))
 *		calibration.profile.width is 6, and its shape times NOPs at 6 a cycle
 */
#ifndef EXG_CALIBRATE_CALIBRATE_H
#define EXG_CALIBRATE_CALIBRATE_H

#include "measure/timer.h"

struct exg_calibration {
	struct exg_profile profile;
	struct exg_timer *timer;
	double gauge_width; /* by which the trials were found quiet */
	unsigned failed_rounds;
};

/* Starts the timer on the calibration's profile, and keeps it. Completes the profile if the core
 * is quiet. */
void exg_calibration_start(struct exg_calibration *calibration, struct exg_timer *timer,
                           struct exg_machine *machine, struct exg_timer_settings settings);
/* Completes the profile, if the core is quiet within the timer's patience. Call it before each
 * attempt: it returns at once, unless the gauge has come to another width since. */
bool exg_calibrate(struct exg_calibration *calibration);

/* The core's structure: what the prices of exg's explanations rest on. It takes some seconds.
 *
 *	name              value  spread  unit    status  note
 *	L1 cache size     32.0   8.0     KiB     ok      sysfs says 32 KiB, which agrees
 *	L1 cache latency  4.00   0.02    cycles  ok
 */

struct exg_estimate {
	double value, spread; /* the value is NAN if none was found */
	bool noisy;
};

enum { EXG_MOST_FACTS = 24 };

struct exg_structure {
	struct exg_fact {
		char name[32];
		const char *unit, *note;
		double listed; /* by sysfs, or 0 */
		struct exg_estimate estimate;
	} items[EXG_MOST_FACTS];
	size_t count;
};

/* Runs its own loops in the calling process, which must be pinned. */
bool exg_structure_measure(struct exg_structure *structure, struct exg_calibration *calibration,
                           struct exg_error *error);
/* As TSV, with that name in the cpu column. */
void exg_structure_write(const struct exg_structure *structure, const char *cpu, FILE *out);

#endif
