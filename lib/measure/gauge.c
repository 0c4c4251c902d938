#include "measure/gauge.h"

#include <math.h>

#include "measure/thresholds.h"

enum { MULTIPLY_CYCLES = 3 }; /* no x86-64 core takes fewer */
enum { BRIEF_CYCLES = MULTIPLY_CYCLES * EXG_CHAIN_UNITS };

static double probe(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return fmax(gauge->machine->probe(gauge->machine, code, units), 1);
}

unsigned exg_gauge_length(const struct exg_gauge *gauge, unsigned cycles)
{
	return gauge->width.facts->fine_clock ? cycles / EXG_FINE_CLOCK_GAIN : cycles;
}

double exg_gauge_clock_step(const struct exg_gauge *gauge)
{
	return EXG_CLOCK_ERROR * exg_gauge_length(gauge, EXG_SAMPLE_CYCLES);
}

static double ticks_of_chain(struct exg_gauge *gauge, bool multiplies, unsigned cycles)
{
	return multiplies ? probe(gauge, EXG_PROBE_MULTIPLIES, cycles / MULTIPLY_CYCLES)
	                  : probe(gauge, EXG_PROBE_ADDS, cycles);
}

static double ticks_per_cycle(struct exg_gauge *gauge)
{
	return ticks_of_chain(gauge, gauge->multiplies, EXG_CHAIN_CYCLES) /
	       (EXG_CHAIN_CYCLES + gauge->overhead);
}

static double ticks_of_stream(struct exg_gauge *gauge, unsigned *slots)
{
	double width = fmax(ceil(gauge->width.facts->width), EXG_NARROWEST_SHARED_CORE);

	*slots = (unsigned)width * exg_gauge_length(gauge, EXG_STREAM_CYCLES);
	return probe(gauge, gauge->width.facts->fuses_nops ? EXG_PROBE_MOVES : EXG_PROBE_NOPS,
	             *slots);
}

static double fastest_chain(struct exg_gauge *gauge, bool multiplies)
{
	double first = ticks_of_chain(gauge, multiplies, EXG_CHAIN_CYCLES);

	return fmin(first, ticks_of_chain(gauge, multiplies, EXG_CHAIN_CYCLES));
}

/* A mean, since the clock may move in steps that are a seventh of it; a reading that is slower than
 * the others by more than that was disturbed. */
static double ticks_of_brief_chain(struct exg_gauge *gauge)
{
	enum { READINGS = 24 };
	double ticks[READINGS], least = INFINITY, sum = 0, count = 0;

	for (int i = 0; i < READINGS; i++)
		least = fmin(least,
		             ticks[i] = ticks_of_chain(gauge, gauge->multiplies, BRIEF_CYCLES));
	for (int i = 0; i < READINGS; i++)
		if (ticks[i] <= least + 1.5 * exg_gauge_clock_step(gauge)) {
			sum += ticks[i];
			count++;
		}
	return sum / count;
}

/* An addition takes one cycle on every core. Another thread delays multiplications less, since
 * their chain has fewer links, so they serve where they take three cycles. The overhead is what a
 * brief chain and a whole one have in common. */
static void calibrate(struct exg_gauge *gauge)
{
	double adds = fastest_chain(gauge, false), multiplies = fastest_chain(gauge, true);

	gauge->multiplies = multiplies <= adds * (1 + EXG_AGREEMENT);
	double whole = gauge->multiplies ? multiplies : adds, brief = ticks_of_brief_chain(gauge);

	if (whole > brief)
		gauge->overhead = fmax(
			(brief * EXG_CHAIN_CYCLES - whole * BRIEF_CYCLES) / (whole - brief), 0);
	gauge->last_chain = whole / (EXG_CHAIN_CYCLES + gauge->overhead);
}

void exg_gauge_start(struct exg_gauge *gauge, struct exg_machine *machine, const char *cpu,
                     double width)
{
	*gauge = (struct exg_gauge){.machine = machine,
	                            .width = exg_width_start(cpu, width, machine->now(machine))};
	calibrate(gauge);
	exg_gauge_recalibrate(gauge);
}

void exg_gauge_recalibrate(struct exg_gauge *gauge)
{
	unsigned slots;

	ticks_of_stream(gauge, &slots);
	gauge->last_chain = ticks_per_cycle(gauge);
}

static bool read_once(struct exg_gauge *gauge)
{
	unsigned slots;
	double stream = ticks_of_stream(gauge, &slots), chain = ticks_per_cycle(gauge);

	/* A passing stall lengthens one chain; a change of frequency, both (trace frequency-step).
	 */
	if (chain > gauge->last_chain * (1 + EXG_AGREEMENT))
		chain = fmin(chain, ticks_per_cycle(gauge));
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
	quiet = gauge->quiet_streak > gauge->noise * EXG_LONGEST_STREAK;
	/* An error in the overhead would be in every value, so it is measured on a quiet core. */
	if (quiet && !gauge->calibrated_in_quiet) {
		calibrate(gauge);
		quiet = gauge->calibrated_in_quiet = read_once(gauge);
	}
	return (struct exg_conditions){gauge->last_chain, quiet};
}

double exg_gauge_cycles(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return (probe(gauge, code, units) / gauge->last_chain - gauge->overhead) / units;
}
