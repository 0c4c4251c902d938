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

/* Starts the timer on the calibration's profile, and keeps it. Does not wait for a quiet core. */
void exg_calibration_start(struct exg_calibration *calibration, struct exg_timer *timer,
                           struct exg_machine *machine, struct exg_timer_settings settings);
/* Completes the profile, if the core is quiet within the timer's patience. Call it before each
 * attempt: it returns at once, unless the gauge has come to another width since. */
bool exg_calibrate(struct exg_calibration *calibration);

#endif
