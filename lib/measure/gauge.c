#include "measure/gauge.h"

#include <math.h>

#include "measure/thresholds.h"

enum { MULTIPLY_CYCLES = 3 }; /* no x86-64 core takes fewer */

static double probe(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return fmax(gauge->machine->probe(gauge->machine, code, units), 1);
}

unsigned exg_gauge_length(const struct exg_gauge *gauge, unsigned cycles)
{
	return gauge->width.facts->fine_clock ? cycles / EXG_FINE_CLOCK_GAIN : cycles;
}

static unsigned chain_links(const struct exg_gauge *gauge)
{
	return exg_gauge_length(gauge, EXG_CHAIN_CYCLES);
}

static double ticks_per_add(struct exg_gauge *gauge)
{
	return probe(gauge, EXG_PROBE_ADDS, chain_links(gauge)) /
	       (chain_links(gauge) + gauge->overhead);
}

static double ticks_of_stream(struct exg_gauge *gauge, unsigned *slots)
{
	double width = fmax(ceil(gauge->width.facts->width), EXG_NARROWEST_SHARED_CORE);

	*slots = (unsigned)width * exg_gauge_length(gauge, EXG_STREAM_CYCLES);
	return probe(gauge, gauge->width.facts->fuses_nops ? EXG_PROBE_MOVES : EXG_PROBE_NOPS,
	             *slots);
}

/* From a short chain and a long one. The short one's time is a mean, since the clock may move in
 * steps that are a fifth of it; what is slower than that was disturbed. */
static void measure_overhead(struct exg_gauge *gauge)
{
	enum { READINGS = 24, LINKS = 2 * EXG_CHAIN_UNITS };
	double ticks[READINGS], least = INFINITY, sum = 0, count = 0, links = chain_links(gauge);

	for (int i = 0; i < READINGS; i++)
		least = fmin(least, ticks[i] = probe(gauge, EXG_PROBE_ADDS, LINKS));
	for (int i = 0; i < READINGS; i++)
		if (ticks[i] <= 1.25 * least) {
			sum += ticks[i];
			count++;
		}
	double brief = sum / count, whole = probe(gauge, EXG_PROBE_ADDS, chain_links(gauge));

	whole = fmin(whole, probe(gauge, EXG_PROBE_ADDS, chain_links(gauge)));
	if (whole > brief)
		gauge->overhead = fmax((brief * links - whole * LINKS) / (whole - brief), 0);
	gauge->last_chain = whole / (links + gauge->overhead);
}

void exg_gauge_start(struct exg_gauge *gauge, struct exg_machine *machine, const char *cpu,
                     double width)
{
	*gauge = (struct exg_gauge){.machine = machine,
	                            .width = exg_width_start(cpu, width, machine->now(machine))};
	measure_overhead(gauge);
	exg_gauge_recalibrate(gauge);
}

void exg_gauge_recalibrate(struct exg_gauge *gauge)
{
	unsigned slots;

	ticks_of_stream(gauge, &slots);
	gauge->last_chain = ticks_per_add(gauge);
}

static bool read_once(struct exg_gauge *gauge)
{
	unsigned slots;
	double stream = ticks_of_stream(gauge, &slots), chain = ticks_per_add(gauge);

	/* A passing stall lengthens one chain; a change of frequency, both (trace frequency-step).
	 */
	if (chain > gauge->last_chain * (1 + EXG_AGREEMENT))
		chain = fmin(chain, ticks_per_add(gauge));
	bool steady = fabs(chain / gauge->last_chain - 1) <= EXG_AGREEMENT;

	gauge->last_chain = chain;
	return steady &&
	       exg_width_observe(&gauge->width, slots / fmax(stream / chain - gauge->overhead, 1),
	                         gauge->machine->now(gauge->machine));
}

struct exg_conditions exg_gauge_read(struct exg_gauge *gauge)
{
	bool quiet = read_once(gauge);

	gauge->noise += (!quiet - gauge->noise) / EXG_NOISE_MEMORY;
	gauge->quiet_streak = quiet ? gauge->quiet_streak + 1 : 0;
	if (!quiet) {
		/* Another thread delays a chain of multiplications less: it has fewer links. */
		double multiplies =
			probe(gauge, EXG_PROBE_MULTIPLIES, chain_links(gauge) / MULTIPLY_CYCLES);

		return (struct exg_conditions){
			fmin(gauge->last_chain,
		             multiplies / (chain_links(gauge) + gauge->overhead)),
			false};
	}
	quiet = gauge->quiet_streak > gauge->noise * EXG_LONGEST_STREAK;
	/* An error in the overhead would be in every value, so it is measured on a quiet core. */
	if (quiet && !gauge->overhead_is_sure) {
		measure_overhead(gauge);
		quiet = gauge->overhead_is_sure = read_once(gauge);
	}
	return (struct exg_conditions){gauge->last_chain, quiet};
}

double exg_gauge_cycles(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return (probe(gauge, code, units) / gauge->last_chain - gauge->overhead) / units;
}
