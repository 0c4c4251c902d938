#include "measure/gauge.h"

#include <math.h>
#include <time.h>

#include "base/error.h"
#include "base/text.h"
#include "exec/harness.h"
#include "pmu/machine.h"

enum {
	CHAIN_ITERATIONS = 75,
	CHAIN_LINKS = CHAIN_ITERATIONS * EXG_CHAIN_LINKS,
	MULTIPLY_CYCLES = 3, /* no x86-64 core takes fewer */
	POWER_ITERATIONS = 50,
	BURSTS_PER_CALIBRATION = 16,
	MOST_FAILED_WARM_UPS = 16, /* after these, the rate sought is never raised again */
	LULL_MEMORY = 32,          /* readings */
	LONGEST_LULL_NEEDED = 16,
	READINGS_TO_RELAX = 4096,
	READINGS_PER_REVIEW = 64,
};

#define FIRST_BIN 0.05
#define BIN_RATIO 1.01
#define SLACK 1.045
#define RELAXED_SLACK 1.22
#define STEADY 0.015
#define FULL_POWER 0.5
#define POWER_SLACK 1.08
#define LONGEST_WARM_UP 0.006 /* seconds */

/* Instructions per cycle that each stream reaches, at the least, on a core of its own. These only
 * reject samples: a short run cannot tell a narrow core from one that is shared all along. */
static const struct {
	const char *cpus;
	double widths[EXG_CANARIES];
} known_cores[] = {
	{"sandybridge ivybridge", {4, 3}},
	{"haswell broadwell skylake skylake-avx512 cascadelake cooperlake cannonlake", {4, 3.85}},
	{"icelake-client icelake-server tigerlake rocketlake", {5, 3.85}},
	{"sapphirerapids emeraldrapids graniterapids graniterapids-d", {5.8, 4.7}},
	{"alderlake raptorlake meteorlake", {5.8, 4.7}},
	{"znver1 znver2", {4, 3.85}},
	{"znver3 znver4", {6, 4}},
	{"znver5", {7.8, 4.3}},
};

static const struct {
	uint64_t (*run)(uint64_t iterations);
	uint64_t iterations;
} streams[EXG_CANARIES] = {{exg_stream_of_nops, 60}, {exg_stream_of_adds, 36}};

double exg_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void exg_canary_init(struct exg_canary *canary, double known_width)
{
	*canary = (struct exg_canary){.known_best = known_width > 0 ? 1 / known_width : 0};
	canary->limit = known_width > 0 ? canary->known_best * SLACK : INFINITY;
}

/* The best rate that is more than a fluke of calibration. */
static double best_seen(const struct exg_canary *canary)
{
	uint64_t total = 0;
	unsigned bin = 0;

	while (bin < EXG_CANARY_BINS - 1 &&
	       (total += canary->bins[bin]) < 3 + canary->readings / 50)
		bin++;
	return FIRST_BIN * pow(BIN_RATIO, bin + 1);
}

/* A known core that never quite reaches its width is, in the end, taken as it is. */
static void review(struct exg_canary *canary)
{
	double limit = best_seen(canary) * SLACK;

	if (canary->known_best == 0)
		canary->limit = limit;
	else if (canary->readings >= READINGS_TO_RELAX)
		canary->limit = limit < canary->known_best * RELAXED_SLACK
		                        ? fmax(limit / BIN_RATIO, canary->known_best * SLACK)
		                        : canary->known_best * SLACK;
}

bool exg_canary_is_quiet(struct exg_canary *canary, double cycles_per_instruction)
{
	double bin = log(fmax(cycles_per_instruction / FIRST_BIN, 1)) / log(BIN_RATIO);

	canary->bins[(unsigned)fmin(bin, EXG_CANARY_BINS - 1)]++;
	if (++canary->readings % READINGS_PER_REVIEW == 0)
		review(canary);
	return cycles_per_instruction <= canary->limit;
}

bool exg_lull_extend(struct exg_lull *lull)
{
	lull->unrest *= 1 - 1.0 / LULL_MEMORY;
	return (double)++lull->readings > lull->unrest * LONGEST_LULL_NEEDED;
}

void exg_lull_break(struct exg_lull *lull)
{
	lull->unrest += (1 - lull->unrest) / LULL_MEMORY;
	lull->readings = 0;
}

/* A mean, since the clock may tick more coarsely than the figure sought. */
static double measure_overhead(void)
{
	enum { GROUPS = 5, PAIRS = 16 };
	double once = INFINITY, twice = INFINITY;

	for (int group = 0; group < GROUPS; group++) {
		uint64_t sums[2] = {0, 0};

		for (int pair = 0; pair < PAIRS; pair++) {
			sums[0] += exg_chain_of_adds(2);
			sums[1] += exg_chain_of_adds(4);
		}
		once = fmin(once, (double)sums[0] / PAIRS);
		twice = fmin(twice, (double)sums[1] / PAIRS);
	}
	return fmax(2 * once - twice, 0);
}

void exg_gauge_init(struct exg_gauge *gauge, const char *cpu)
{
	bool is_small_core = exg_this_core().kind == EXG_CORE_EFFICIENCY;

	*gauge = (struct exg_gauge){.overhead = measure_overhead(),
	                            .full_power = __builtin_cpu_supports("avx") ? FULL_POWER : 0};
	for (size_t i = 0; i < EXG_CANARIES; i++) {
		exg_canary_init(&gauge->canaries[i], 0);
		for (size_t k = 0; k < EXG_COUNT(known_cores); k++)
			if (!is_small_core && exg_has_word(known_cores[k].cpus, cpu))
				exg_canary_init(&gauge->canaries[i], known_cores[k].widths[i]);
	}
	for (int i = 0; i < (gauge->canaries[0].known_best > 0 ? 2 : 8 * READINGS_PER_REVIEW); i++)
		exg_gauge_read(gauge);
}

static double ticks_each(const struct exg_gauge *gauge, uint64_t ticks, uint64_t count)
{
	return fmax((double)ticks - gauge->overhead, 1) / (double)count;
}

void exg_gauge_recalibrate(struct exg_gauge *gauge)
{
	uint64_t first = exg_chain_of_adds(CHAIN_ITERATIONS),
		 second = exg_chain_of_adds(CHAIN_ITERATIONS);

	gauge->last_chain = ticks_each(gauge, first < second ? first : second, CHAIN_LINKS);
}

/* The streams take turns, so that a sample has one before it and the other after it. */
struct exg_conditions exg_gauge_read(struct exg_gauge *gauge)
{
	size_t turn = gauge->readings++ % EXG_CANARIES;
	uint64_t iterations = streams[turn].iterations;
	double slot =
		ticks_each(gauge, streams[turn].run(iterations), iterations * EXG_STREAM_SLOTS);
	double chain = ticks_each(gauge, exg_chain_of_adds(CHAIN_ITERATIONS), CHAIN_LINKS);
	bool quiet = fabs(chain / gauge->last_chain - 1) <= STEADY &&
	             exg_canary_is_quiet(&gauge->canaries[turn], slot / chain);

	gauge->last_chain = chain;
	if (quiet)
		return (struct exg_conditions){chain, exg_lull_extend(&gauge->lull)};
	exg_lull_break(&gauge->lull);
	/* Another thread delays a chain of multiplications less, since it has fewer links. */
	uint64_t ticks = exg_chain_of_multiplies(CHAIN_ITERATIONS / MULTIPLY_CYCLES);

	return (struct exg_conditions){fmin(chain, ticks_each(gauge, ticks, CHAIN_LINKS)), false};
}

static double power_cycles(const struct exg_gauge *gauge, uint64_t iterations)
{
	return ticks_each(gauge, exg_stream_of_power(iterations), iterations * EXG_POWER_GROUPS) /
	       gauge->last_chain;
}

bool exg_gauge_is_throttled(struct exg_gauge *gauge)
{
	if (gauge->full_power == 0)
		return false;
	double cycles = power_cycles(gauge, POWER_ITERATIONS);

	if (cycles > gauge->full_power * POWER_SLACK)
		cycles = power_cycles(gauge, POWER_ITERATIONS);
	if (cycles * POWER_SLACK < gauge->full_power &&
	    gauge->failed_warm_ups < MOST_FAILED_WARM_UPS)
		gauge->full_power = fmax(cycles, FULL_POWER);
	return cycles > gauge->full_power * POWER_SLACK;
}

/* A core that never reaches the rate sought is from then on held to the one that it did reach. */
void exg_gauge_warm_up(struct exg_gauge *gauge)
{
	double deadline = exg_now() + LONGEST_WARM_UP, best = INFINITY;

	for (int burst = 1; best > gauge->full_power * POWER_SLACK && exg_now() < deadline;
	     burst++) {
		best = fmin(best, power_cycles(gauge, 4 * POWER_ITERATIONS));
		/* Wide vectors may change the frequency. */
		if (burst % BURSTS_PER_CALIBRATION == 0)
			exg_gauge_recalibrate(gauge);
	}
	if (best > gauge->full_power * POWER_SLACK && exg_gauge_read(gauge).quiet) {
		gauge->full_power = best;
		gauge->failed_warm_ups++;
	}
}
