/* throttle.h: after light code, a Zen core holds dense code back until that has run for some
 * milliseconds. Only cores that are listed so are probed: on Intel's, 256-bit arithmetic would set
 * off a warm-up and a change of frequency of its own. */
#ifndef EXG_MEASURE_THROTTLE_H
#define EXG_MEASURE_THROTTLE_H

#include "measure/gauge.h"

/* Start with a zeroed one. */
struct exg_throttle {
	double reachable; /* the vector probe's cycles when warm-ups fail to better them, else 0 */
	unsigned failed_warm_ups;
};

/* Call it just after a quiet reading. If the core is holding dense code back, runs such code until
 * it stops, and returns true. */
bool exg_throttle_lift(struct exg_throttle *throttle, struct exg_gauge *gauge);

#endif
