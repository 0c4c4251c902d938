/* throttle.h: after light code, a core may hold demanding code back until that has run for a while.
 * A probe of the same kind shows it, and runs until the core lets go. A probe can also cause a
 * change of frequency, so it is used only beside code that makes the same demands. */
#ifndef EXG_MEASURE_THROTTLE_H
#define EXG_MEASURE_THROTTLE_H

#include "measure/gauge.h"

/* Start with a zeroed one. */
struct exg_throttle {
	/* A probe's cycles when warm-ups fail to better them, else 0. */
	double reachable[EXG_PROBE_COUNT];
	unsigned failed_warm_ups;
};

/* Call it just after a quiet reading. If the core is holding such code as that back, it warms the
 * core up and returns true. */
bool exg_throttle_lift(struct exg_throttle *throttle, struct exg_gauge *gauge,
                       const struct exg_loop_request *code, double cycles_per_pass);

#endif
