#include "ports/check.h"

#include <math.h>

/* 0 unless the stream runs as fast as the blocker says. */
static double checked_rate(struct exg_bench *bench, const struct exg_blocker *blocker, size_t which)
{
	double fastest = exg_blocker_capacity(blocker);
	double slowest = blocker->slowest > 0 ? blocker->slowest : fastest;
	double rate = exg_stream_rate(bench, blocker->streams[which]);

	if (bench->shared || rate < slowest * (1 - EXG_SLOW_STREAM_SLACK) ||
	    rate > fastest * (1 + EXG_RATE_SLACK))
		return 0;
	return fabs(rate - round(rate)) <= EXG_RATE_SLACK * rate ? round(rate) : rate;
}

static int pressure_of_stream(struct exg_bench *bench, double width,
                              const struct exg_stream *stream, double rate,
                              const struct exg_blocker *blocker, struct exg_rates rates)
{
	struct exg_specimen specimen = {0};

	exg_specimen_of_stream(&specimen, stream, rate);
	int pressure = exg_pressure(bench, &specimen, width, blocker, rates);

	exg_specimen_free(&specimen);
	return pressure;
}

static bool check_streams(struct exg_bench *bench, double width, const struct exg_blocker *blocker,
                          struct exg_rates *rates, bool *paired)
{
	for (size_t i = 0; i < EXG_STREAMS_PER_BLOCKER && blocker->streams[i]; i++)
		if (rates->of[i] == 0 && !bench->shared)
			rates->of[i] = checked_rate(bench, blocker, i);
	rates->sized = rates->of[0] > 0;
	if (rates->of[0] == 0 || !blocker->streams[1])
		return rates->of[0] > 0;
	if (!*paired && rates->of[1] > 0 && !bench->shared)
		*paired =
			pressure_of_stream(bench, width, blocker->streams[0], rates->of[0], blocker,
		                           (struct exg_rates){.of[1] = rates->of[1]}) != 0 &&
			!bench->shared;
	return *paired;
}

static struct exg_rates trusted_rates(const struct exg_unit_check *check, size_t blocker)
{
	struct exg_rates rates = check->rates[blocker];

	if (!check->paired[blocker] || rates.of[0] == 0)
		rates.of[1] = 0;
	return rates;
}

static bool pair_holds(struct exg_bench *bench, double width, const struct exg_unit *unit,
                       const struct exg_unit_check *check, size_t tested, size_t blocking)
{
	const struct exg_blocker *specimen = &unit->blockers[tested];
	const struct exg_blocker *blocker = &unit->blockers[blocking];
	unsigned inner = exg_blocker_set(specimen), outer = exg_blocker_set(blocker);

	if (inner == outer || check->rates[tested].of[0] == 0 ||
	    !exg_can_block(check->rates[blocking].of[0], width))
		return true;
	int pressure =
		pressure_of_stream(bench, width, specimen->streams[0], check->rates[tested].of[0],
	                           blocker, trusted_rates(check, blocking));

	return (pressure != 0) == ((inner & ~outer) == 0);
}

static bool run_round(struct exg_bench *bench, double width, const struct exg_unit *unit,
                      struct exg_unit_check *check)
{
	size_t size = exg_unit_size(unit);
	bool passed = true;

	for (size_t i = 0; i < size; i++)
		passed &= check_streams(bench, width, &unit->blockers[i], &check->rates[i],
		                        &check->paired[i]);
	for (size_t i = 0; i < size; i++) {
		for (size_t j = 0; j < size && !bench->shared; j++) {
			bool holds =
				check->holds[i][j] || pair_holds(bench, width, unit, check, i, j);

			passed &= holds;
			check->holds[i][j] = holds && !bench->shared && check->rates[i].of[0] > 0 &&
			                     check->rates[j].of[0] > 0;
		}
	}
	return passed;
}

static unsigned contradictions(const struct exg_unit_check *check, size_t size, size_t blocker)
{
	unsigned count = 0;

	for (size_t other = 0; other < size; other++)
		if (check->rates[blocker].of[0] > 0 && check->rates[other].of[0] > 0)
			count += !check->holds[blocker][other] || !check->holds[other][blocker];
	return count;
}

static bool drop_most_contradicted(struct exg_unit_check *check, size_t size)
{
	size_t worst = 0;

	for (size_t i = 0; i < size; i++)
		if (contradictions(check, size, i) >= contradictions(check, size, worst))
			worst = i;
	if (contradictions(check, size, worst) == 0)
		return false;
	check->rates[worst].of[0] = 0;
	return true;
}

/* When much of a table is wrong, it describes another core, and the rest is right by chance. */
static void drop_failures(struct exg_unit_check *check, size_t size)
{
	size_t dropped = 0;

	while (drop_most_contradicted(check, size))
		continue;
	for (size_t i = 0; i < size; i++)
		dropped += check->rates[i].of[0] == 0;
	bool other_core = dropped > 1 && 3 * dropped > size;

	for (size_t i = 0; i < size; i++)
		check->rates[i] = other_core ? (struct exg_rates){0} : trusted_rates(check, i);
}

bool exg_unit_check(struct exg_bench *bench, double width, const struct exg_unit *unit,
                    struct exg_unit_check *check)
{
	if (check->done)
		return true;
	bool passed = run_round(bench, width, unit, check);

	if (bench->shared || (!passed && ++check->failed_rounds < EXG_CHECK_ROUNDS))
		return false;
	drop_failures(check, exg_unit_size(unit));
	return check->done = true;
}
