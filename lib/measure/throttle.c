#include "measure/throttle.h"

#include <math.h>

#include "measure/thresholds.h"

enum { BURSTS_PER_CALIBRATION = 16 };

static const struct throttle_test {
	enum exg_throttling kind;
	uint32_t uses; /* the code must use one of these, unless it is 0 */
	double least_bytes_per_cycle;
	enum exg_probe_code probe;
	unsigned units;
	double cycles; /* that a unit may take when nothing holds it back */
} throttle_tests[] = {
	{EXG_THROTTLES_DENSE_CODE, 0, EXG_DENSE_BYTES_PER_CYCLE, EXG_PROBE_VECTORS,
         2 * EXG_STREAM_CYCLES, EXG_DENSE_PROBE_CYCLES},
	{EXG_THROTTLES_WIDE_VECTORS, EXG_USES_ZMM, 0, EXG_PROBE_WIDEST_VECTORS,
         6 * EXG_VECTOR_UNITS, EXG_WIDE_PROBE_CYCLES},
	{EXG_THROTTLES_WIDE_VECTORS, EXG_USES_YMM, 0, EXG_PROBE_VECTORS, 4 * EXG_VECTOR_UNITS,
         EXG_WIDE_PROBE_CYCLES},
};

static bool is_slow(const struct exg_throttle *throttle, const struct throttle_test *test,
                    double cycles)
{
	return cycles >
	       fmax(throttle->reachable[test->probe], test->cycles) * (1 + EXG_THROTTLE_SLACK);
}

static bool is_throttled(struct exg_throttle *throttle, const struct throttle_test *test,
                         struct exg_gauge *gauge)
{
	double cycles = exg_gauge_cycles(gauge, test->probe, test->units);

	if (is_slow(throttle, test, cycles))
		cycles = exg_gauge_cycles(gauge, test->probe, test->units);
	if (cycles * (1 + EXG_THROTTLE_SLACK) < throttle->reachable[test->probe] &&
	    throttle->failed_warm_ups < EXG_MOST_FAILED_WARM_UPS)
		throttle->reachable[test->probe] = cycles;
	return is_slow(throttle, test, cycles);
}

/* A core that never reaches the rate sought is from then on held to the one that it did reach. */
static void warm_up(struct exg_throttle *throttle, const struct throttle_test *test,
                    struct exg_gauge *gauge)
{
	struct exg_machine *machine = gauge->machine;
	double deadline = machine->now(machine) + EXG_WARM_UP_SECONDS, best = INFINITY;
	int bursts = 0;

	do {
		best = fmin(best, exg_gauge_cycles(gauge, test->probe, 4 * test->units));
		if (++bursts % BURSTS_PER_CALIBRATION == 0)
			exg_gauge_recalibrate(gauge);
	} while (is_slow(throttle, test, best) && machine->now(machine) < deadline);
	exg_gauge_recalibrate(gauge);
	if (is_slow(throttle, test, best) && bursts > BURSTS_PER_CALIBRATION &&
	    exg_gauge_read(gauge).quiet) {
		throttle->reachable[test->probe] = best;
		throttle->failed_warm_ups++;
	}
}

bool exg_throttle_lift(struct exg_throttle *throttle, struct exg_gauge *gauge,
                       const struct exg_loop_request *code, double cycles_per_pass)
{
	for (const struct throttle_test *test = throttle_tests;
	     test < throttle_tests + EXG_COUNT(throttle_tests); test++) {
		if (test->kind != gauge->width.facts->throttling ||
		    (test->uses && !(test->uses & code->setup->uses)) ||
		    (double)code->body->bytes.length <
		            test->least_bytes_per_cycle * cycles_per_pass)
			continue;
		if (!is_throttled(throttle, test, gauge))
			return false;
		warm_up(throttle, test, gauge);
		return true;
	}
	return false;
}
