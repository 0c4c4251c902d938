#include "measure/throttle.h"

#include <math.h>

#include "measure/thresholds.h"

enum {
	PROBE_UNITS = 2 * EXG_STREAM_CYCLES,
	BURST_UNITS = 4 * PROBE_UNITS,
	BURSTS_PER_CALIBRATION = 16, /* wide vectors may change the frequency */
};

static bool is_slow(const struct exg_throttle *throttle, double cycles)
{
	return cycles >
	       fmax(throttle->reachable, EXG_VECTOR_PROBE_CYCLES) * (1 + EXG_THROTTLE_SLACK);
}

static bool is_throttled(struct exg_throttle *throttle, struct exg_gauge *gauge)
{
	double cycles = exg_gauge_cycles(gauge, EXG_PROBE_VECTORS, PROBE_UNITS);

	if (is_slow(throttle, cycles))
		cycles = exg_gauge_cycles(gauge, EXG_PROBE_VECTORS, PROBE_UNITS);
	if (cycles * (1 + EXG_THROTTLE_SLACK) < throttle->reachable &&
	    throttle->failed_warm_ups < EXG_MOST_FAILED_WARM_UPS)
		throttle->reachable = cycles;
	return is_slow(throttle, cycles);
}

/* A core that never reaches the rate sought is from then on held to the one that it did reach. */
static void warm_up(struct exg_throttle *throttle, struct exg_gauge *gauge)
{
	struct exg_machine *machine = gauge->machine;
	double deadline = machine->now(machine) + EXG_WARM_UP_SECONDS, best = INFINITY;

	for (int burst = 1; is_slow(throttle, best) && machine->now(machine) < deadline; burst++) {
		best = fmin(best, exg_gauge_cycles(gauge, EXG_PROBE_VECTORS, BURST_UNITS));
		if (burst % BURSTS_PER_CALIBRATION == 0)
			exg_gauge_recalibrate(gauge);
	}
	if (is_slow(throttle, best) && isfinite(best) && exg_gauge_read(gauge).quiet) {
		throttle->reachable = best;
		throttle->failed_warm_ups++;
	}
}

bool exg_throttle_lift(struct exg_throttle *throttle, struct exg_gauge *gauge)
{
	if (!gauge->width.facts->throttles || !is_throttled(throttle, gauge))
		return false;
	warm_up(throttle, gauge);
	return true;
}
