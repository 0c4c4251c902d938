/* check.c: whether a unit's blockers behave on this host as their table says. */
#include "ports/mix.h"

/* 0 unless the stream runs as fast as the blocker says. */
static double checked_rate(struct exg_mixer *mixer, const struct exg_blocker *blocker, size_t which)
{
	double fastest = exg_blocker_capacity(blocker);
	double slowest = blocker->slowest > 0 ? blocker->slowest : fastest;
	double rate = exg_stream_rate(mixer, blocker->streams[which]);

	if (mixer->shared || rate < slowest * (1 - EXG_SLOW_STREAM_SLACK) ||
	    rate > fastest * (1 + EXG_RATE_SLACK))
		return 0;
	return fabs(rate - round(rate)) <= EXG_RATE_SLACK * rate ? round(rate) : rate;
}

/* A rate that a passing slowdown had lowered would hide µops in every later mix. So one that is no
 * whole number is timed again in each round, and the best is kept. */
static bool is_firm(double rate)
{
	return rate > 0 && rate == round(rate);
}

static bool check_streams(struct exg_mixer *mixer, double width, const struct exg_blocker *blocker,
                          struct exg_rates *rates, bool *paired)
{
	for (size_t i = 0; i < EXG_STREAMS_PER_BLOCKER && blocker->streams[i]; i++)
		if (!is_firm(rates->of[i]) && !mixer->shared)
			rates->of[i] = fmax(rates->of[i], checked_rate(mixer, blocker, i));
	rates->sized = rates->of[0] > 0;
	if (rates->of[0] == 0 || !blocker->streams[1])
		return is_firm(rates->of[0]);
	if (!*paired && rates->of[1] > 0 && !mixer->shared)
		*paired = exg_stream_pressure(mixer, blocker->streams[0], rates->of[0], width,
		                              blocker,
		                              (struct exg_rates){.of[1] = rates->of[1]}) != 0 &&
		          !mixer->shared;
	return *paired && is_firm(rates->of[0]) && is_firm(rates->of[1]);
}

static struct exg_rates trusted_rates(const struct exg_unit_check *check, size_t blocker)
{
	struct exg_rates rates = check->rates[blocker];

	if (!check->paired[blocker] || rates.of[0] == 0)
		rates.of[1] = 0;
	return rates;
}

static bool pair_holds(struct exg_mixer *mixer, double width, const struct exg_unit *unit,
                       const struct exg_unit_check *check, size_t tested, size_t blocking)
{
	const struct exg_blocker *narrow = &unit->blockers[tested];
	const struct exg_blocker *blocker = &unit->blockers[blocking];
	unsigned inner = exg_blocker_set(narrow), outer = exg_blocker_set(blocker);

	if (inner == outer || check->rates[tested].of[0] == 0 ||
	    !exg_can_block(check->rates[blocking].of[0], width))
		return true;
	int pressure = exg_stream_pressure(mixer, narrow->streams[0], check->rates[tested].of[0],
	                                   width, blocker, trusted_rates(check, blocking));

	return (pressure != 0) == exg_set_is_inside(inner, outer);
}

static bool run_round(struct exg_mixer *mixer, double width, const struct exg_unit *unit,
                      struct exg_unit_check *check)
{
	size_t size = exg_unit_size(unit);
	bool passed = true;

	for (size_t i = 0; i < size; i++)
		passed &= check_streams(mixer, width, &unit->blockers[i], &check->rates[i],
		                        &check->paired[i]);
	for (size_t i = 0; i < size; i++) {
		for (size_t j = 0; j < size && !mixer->shared; j++) {
			bool holds =
				check->holds[i][j] || pair_holds(mixer, width, unit, check, i, j);

			passed &= holds;
			check->holds[i][j] = holds && !mixer->shared && check->rates[i].of[0] > 0 &&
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

bool exg_unit_check(struct exg_mixer *mixer, double width, const struct exg_unit *unit,
                    struct exg_unit_check *check)
{
	if (check->done)
		return true;
	bool passed = run_round(mixer, width, unit, check);

	if (mixer->shared || (!passed && ++check->failed_rounds < EXG_CHECK_ROUNDS))
		return false;
	drop_failures(check, exg_unit_size(unit));
	return check->done = true;
}
