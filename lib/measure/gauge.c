#include "measure/gauge.h"

#include <math.h>

#include "measure/thresholds.h"

enum { MULTIPLY_CYCLES = 3 }; /* no x86-64 core takes fewer */

/* What a chain takes beyond its links. Each figure is a mean, since the clock may move in steps
 * that are larger than it. */
static double measure_overhead(struct exg_machine *machine)
{
	enum { GROUPS = 3, PAIRS = 16, LINKS = 2 * EXG_CHAIN_UNITS };
	double once = INFINITY, twice = INFINITY;

	for (int group = 0; group < GROUPS; group++) {
		double sums[2] = {0, 0};

		for (int pair = 0; pair < PAIRS; pair++) {
			sums[0] += machine->probe(machine, EXG_PROBE_ADDS, LINKS);
			sums[1] += machine->probe(machine, EXG_PROBE_ADDS, 2 * LINKS);
		}
		once = fmin(once, sums[0] / PAIRS);
		twice = fmin(twice, sums[1] / PAIRS);
	}
	return fmax(2 * once - twice, 0);
}

static double ticks_each(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return fmax(gauge->machine->probe(gauge->machine, code, units) - gauge->overhead, 1) /
	       units;
}

static double ticks_per_slot(struct exg_gauge *gauge)
{
	double width = fmax(ceil(gauge->width.facts->width), EXG_NARROWEST_SHARED_CORE);

	return ticks_each(gauge, gauge->width.facts->fuses_nops ? EXG_PROBE_MOVES : EXG_PROBE_NOPS,
	                  (unsigned)width * EXG_STREAM_CYCLES);
}

void exg_gauge_start(struct exg_gauge *gauge, struct exg_machine *machine, const char *cpu,
                     double width)
{
	*gauge = (struct exg_gauge){.machine = machine, .overhead = measure_overhead(machine)};
	gauge->width = exg_width_start(cpu, width, machine->now(machine));
	exg_gauge_recalibrate(gauge);
}

void exg_gauge_recalibrate(struct exg_gauge *gauge)
{
	ticks_per_slot(gauge);
	gauge->last_chain = ticks_each(gauge, EXG_PROBE_ADDS, EXG_CHAIN_CYCLES);
}

struct exg_conditions exg_gauge_read(struct exg_gauge *gauge)
{
	double slot = ticks_per_slot(gauge);
	double chain = ticks_each(gauge, EXG_PROBE_ADDS, EXG_CHAIN_CYCLES);
	bool quiet =
		fabs(chain / gauge->last_chain - 1) <= EXG_AGREEMENT &&
		exg_width_observe(&gauge->width, chain / slot, gauge->machine->now(gauge->machine));

	gauge->last_chain = chain;
	gauge->noise += (!quiet - gauge->noise) / EXG_NOISE_MEMORY;
	gauge->quiet_streak = quiet ? gauge->quiet_streak + 1 : 0;
	if (quiet)
		return (struct exg_conditions){chain, gauge->quiet_streak >
		                                              gauge->noise * EXG_LONGEST_STREAK};
	/* Another thread delays a chain of multiplications less, since it has fewer links. */
	double multiply =
		ticks_each(gauge, EXG_PROBE_MULTIPLIES, EXG_CHAIN_CYCLES / MULTIPLY_CYCLES);

	return (struct exg_conditions){fmin(chain, multiply / MULTIPLY_CYCLES), false};
}

double exg_gauge_cycles(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return ticks_each(gauge, code, units) / gauge->last_chain;
}
