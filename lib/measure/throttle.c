#include "measure/throttle.h"

#include <math.h>

#include "measure/thresholds.h"

enum { BURSTS_PER_CALIBRATION = 16 };

static const struct watch {
	enum exg_throttling kind;
	uint32_t uses; /* the code must use one of these, unless it is 0 */
	double least_bytes_per_cycle;
	enum exg_probe_code probe;
	unsigned units;
	double cycles; /* that a unit may take when nothing holds it back */
} watches[] = {
	{EXG_THROTTLES_DENSE_CODE, 0, EXG_DENSE_BYTES_PER_CYCLE, EXG_PROBE_VECTORS,
         2 * EXG_STREAM_CYCLES, EXG_DENSE_PROBE_CYCLES},
	{EXG_THROTTLES_WIDE_VECTORS, EXG_USES_ZMM, 0, EXG_PROBE_WIDEST_VECTORS,
         6 * EXG_VECTOR_UNITS, EXG_WIDE_PROBE_CYCLES},
	{EXG_THROTTLES_WIDE_VECTORS, EXG_USES_YMM, 0, EXG_PROBE_VECTORS, 4 * EXG_VECTOR_UNITS,
         EXG_WIDE_PROBE_CYCLES},
};

static bool is_slow(const struct exg_throttle *throttle, const struct watch *watch, double cycles)
{
	return cycles >
	       fmax(throttle->reachable[watch->probe], watch->cycles) * (1 + EXG_THROTTLE_SLACK);
}

static bool is_throttled(struct exg_throttle *throttle, const struct watch *watch,
                         struct exg_gauge *gauge)
{
	double cycles = exg_gauge_cycles(gauge, watch->probe, watch->units);

	if (is_slow(throttle, watch, cycles))
		cycles = exg_gauge_cycles(gauge, watch->probe, watch->units);
	if (cycles * (1 + EXG_THROTTLE_SLACK) < throttle->reachable[watch->probe] &&
	    throttle->failed_warm_ups < EXG_MOST_FAILED_WARM_UPS)
		throttle->reachable[watch->probe] = cycles;
	return is_slow(throttle, watch, cycles);
}

/* A core that never reaches the rate sought is from then on held to the one that it did reach. */
static void warm_up(struct exg_throttle *throttle, const struct watch *watch,
                    struct exg_gauge *gauge)
{
	struct exg_machine *machine = gauge->machine;
	double deadline = machine->now(machine) + EXG_WARM_UP_SECONDS, best = INFINITY;
	int bursts = 0;

	do {
		best = fmin(best, exg_gauge_cycles(gauge, watch->probe, 4 * watch->units));
		if (++bursts % BURSTS_PER_CALIBRATION == 0)
			exg_gauge_recalibrate(gauge);
	} while (is_slow(throttle, watch, best) && machine->now(machine) < deadline);
	exg_gauge_recalibrate(gauge);
	if (is_slow(throttle, watch, best) && bursts > BURSTS_PER_CALIBRATION &&
	    exg_gauge_read(gauge).quiet) {
		throttle->reachable[watch->probe] = best;
		throttle->failed_warm_ups++;
	}
}

bool exg_throttle_lift(struct exg_throttle *throttle, struct exg_gauge *gauge,
                       const struct exg_loop_request *code, double cycles_per_pass)
{
	for (const struct watch *watch = watches; watch < watches + EXG_COUNT(watches); watch++) {
		if (watch->kind != gauge->width.facts->throttling ||
		    (watch->uses && !(watch->uses & code->setup->uses)) ||
		    (double)code->body->bytes.length <
		            watch->least_bytes_per_cycle * cycles_per_pass)
			continue;
		if (!is_throttled(throttle, watch, gauge))
			return false;
		warm_up(throttle, watch, gauge);
		return true;
	}
	return false;
}
