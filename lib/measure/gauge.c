#include "measure/gauge.h"

#include <sys/param.h>

enum { MULTIPLY_CYCLES = 3 }; /* no x86-64 core takes fewer */
enum { BRIEF_CYCLES = MULTIPLY_CYCLES * EXG_CHAIN_UNITS };

static double probe(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return fmax(gauge->machine->probe(gauge->machine, code, units), 1);
}

unsigned exg_gauge_length(const struct exg_gauge *gauge, unsigned cycles)
{
	double halves = round(2 * gauge->profile->clock_step / EXG_USUAL_CLOCK_STEP);

	return cycles / 2 * (unsigned)fmin(fmax(halves, 1), 4);
}

static unsigned chain_cycles(const struct exg_gauge *gauge)
{
	return MAX(EXG_CHAIN_CYCLES, exg_gauge_length(gauge, EXG_CHAIN_CYCLES));
}

unsigned exg_gauge_slots(const struct exg_gauge *gauge)
{
	return (unsigned)gauge->profile->width * exg_gauge_length(gauge, EXG_STREAM_CYCLES);
}

static double ticks_of_chain(struct exg_gauge *gauge, bool multiplies, unsigned cycles)
{
	return multiplies ? probe(gauge, EXG_PROBE_MULTIPLIES, cycles / MULTIPLY_CYCLES)
	                  : probe(gauge, EXG_PROBE_ADDS, cycles);
}

static double ticks_per_cycle(struct exg_gauge *gauge)
{
	return ticks_of_chain(gauge, gauge->multiplies, chain_cycles(gauge)) /
	       (chain_cycles(gauge) + gauge->overhead);
}

/* The code that ran since the last reading may have pushed the stream out of the µop cache, so a
 * brief one goes first. */
static double ticks_of_stream(struct exg_gauge *gauge)
{
	enum exg_probe_code stream = (enum exg_probe_code)gauge->profile->stream;

	probe(gauge, stream, EXG_SLOT_UNITS);
	return probe(gauge, stream, exg_gauge_slots(gauge));
}

static double fastest_chain(struct exg_gauge *gauge, bool multiplies)
{
	double first = ticks_of_chain(gauge, multiplies, chain_cycles(gauge));

	return fmin(first, ticks_of_chain(gauge, multiplies, chain_cycles(gauge)));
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
		if (ticks[i] <= least + 1.5 * exg_gauge_length(gauge, EXG_USUAL_CLOCK_STEP)) {
			sum += ticks[i];
			count++;
		}
	return sum / count;
}

/* An addition takes one cycle on every core. Another thread delays multiplications less, since
 * their chain has fewer links, so they serve where they take three cycles. The overhead is what a
 * brief chain and a whole one have in common. False if the chains were disturbed. */
static bool measure_overhead(struct exg_gauge *gauge)
{
	double adds = fastest_chain(gauge, false), multiplies = fastest_chain(gauge, true);

	gauge->multiplies = multiplies <= adds * (1 + EXG_AGREEMENT);
	double whole = gauge->multiplies ? multiplies : adds, brief = ticks_of_brief_chain(gauge);
	double after = fastest_chain(gauge, gauge->multiplies), cycles = chain_cycles(gauge);
	bool steady = whole > brief && fabs(after / whole - 1) <= EXG_AGREEMENT;

	if (steady)
		gauge->overhead =
			fmax((brief * cycles - whole * BRIEF_CYCLES) / (whole - brief), 0);
	gauge->last_chain = after / (cycles + gauge->overhead);
	gauge->least_add_ratio = fmin(gauge->least_add_ratio, adds / multiplies);
	return steady &&
	       adds / multiplies <= fmax(gauge->least_add_ratio, 1) * (1 + 2 * EXG_AGREEMENT);
}

void exg_gauge_zero(struct exg_gauge *gauge)
{
	measure_overhead(gauge);
	gauge->zeroed_at = 0;
}

void exg_gauge_refresh(struct exg_gauge *gauge)
{
	ticks_of_stream(gauge);
	gauge->last_chain = ticks_per_cycle(gauge);
}

static bool read_once(struct exg_gauge *gauge)
{
	double stream = ticks_of_stream(gauge), chain = ticks_per_cycle(gauge);

	/* A passing stall lengthens one chain; a change of frequency, both. */
	if (chain > gauge->last_chain * (1 + EXG_AGREEMENT))
		chain = fmin(chain, ticks_per_cycle(gauge));
	bool steady = fabs(chain / gauge->last_chain - 1) <= EXG_AGREEMENT;
	struct exg_rate reading = {
		exg_gauge_slots(gauge) / fmax(stream / chain - gauge->overhead, 1), chain};

	gauge->last_chain = chain;
	return steady &&
	       exg_width_observe(&gauge->width, reading, gauge->machine->now(gauge->machine));
}

struct exg_conditions exg_gauge_read(struct exg_gauge *gauge)
{
	bool quiet = read_once(gauge);

	gauge->noise += (!quiet - gauge->noise) / EXG_NOISE_MEMORY;
	gauge->quiet_streak = quiet ? gauge->quiet_streak + 1 : 0;
	quiet = gauge->quiet_streak > gauge->noise * EXG_LONGEST_STREAK;
	/* An error in the overhead would be in every value, so it is measured on a quiet core; and
	 * again at each new rate of the clock, which may be no more than a delayed chain. */
	if (quiet && fabs(gauge->zeroed_at / gauge->last_chain - 1) > 2 * EXG_AGREEMENT) {
		quiet = measure_overhead(gauge) && read_once(gauge);
		gauge->zeroed_at = quiet ? gauge->last_chain : 0;
	}
	if (quiet)
		gauge->width.quiet_ticks = gauge->last_chain;
	return (struct exg_conditions){gauge->last_chain, quiet};
}

double exg_gauge_cycles(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units)
{
	return (probe(gauge, code, units) / gauge->last_chain - gauge->overhead) / units;
}
