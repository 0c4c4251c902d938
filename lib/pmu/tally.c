/* tally.c: how many of each event one pass through a body causes. */
#include "pmu/private.h"

enum { WARM_UP_PAIRS = 2, WANTED_PAIRS = 5, MOST_PAIRS = 40 };

/* The differences between long and short runs, for each event of one pass. */
struct differences {
	size_t first, events, pairs;
	double values[EXG_GROUP_LIMIT][WANTED_PAIRS];
	struct exg_miss_floor floors[2];
};

static enum exg_validity take_pair(struct exg_counters *counters,
                                   const struct exg_workload *workload, bool keep,
                                   struct differences *found)
{
	struct exg_counts runs[2];

	for (int longer = 0; longer < 2; longer++) {
		enum exg_validity outcome =
			workload->run(workload->context, longer, counters, &runs[longer]);

		if (outcome != EXG_COUNTS_VALID)
			return outcome;
		keep &= exg_misses_allow(&found->floors[longer], runs[longer].misses);
	}
	if (!keep)
		return EXG_COUNTS_VOID;
	found->first = runs[0].first;
	found->events = runs[0].count;
	for (size_t i = 0; i < found->events; i++)
		found->values[i][found->pairs] =
			((double)runs[1].values[i] - (double)runs[0].values[i]) /
			workload->extra_passes;
	found->pairs++;
	return EXG_COUNTS_VALID;
}

/* The median, since µops move between ports from run to run: minima would not add up. */
static struct exg_tally summarize(double values[WANTED_PAIRS])
{
	qsort(values, WANTED_PAIRS, sizeof values[0], exg_compare_doubles);
	double median = values[WANTED_PAIRS / 2];

	return (struct exg_tally){.value = median > 0 ? median : 0,
	                          .spread = (values[WANTED_PAIRS - 2] - values[1]) / 2};
}

static enum exg_validity tally_pass(struct exg_counters *counters,
                                    const struct exg_workload *workload, struct exg_tally *tallies)
{
	struct differences found = {0};

	for (int pair = 0; found.pairs < WANTED_PAIRS; pair++) {
		if (pair == MOST_PAIRS)
			return EXG_COUNTS_VOID;
		if (take_pair(counters, workload, pair >= WARM_UP_PAIRS, &found) == EXG_RUN_FAILED)
			return EXG_RUN_FAILED;
	}
	for (size_t i = 0; i < found.events; i++)
		tallies[found.first + i] = summarize(found.values[i]);
	return EXG_COUNTS_VALID;
}

enum exg_validity exg_tally(struct exg_counters *counters, const struct exg_workload *workload,
                            struct exg_tally *tallies)
{
	enum exg_validity worst = EXG_COUNTS_VALID;

	for (size_t pass = 0; pass < exg_counters_passes(counters); pass++) {
		enum exg_validity outcome = exg_counters_select(counters, pass)
		                                    ? tally_pass(counters, workload, tallies)
		                                    : EXG_COUNTS_VOID;

		if (outcome == EXG_RUN_FAILED)
			return outcome;
		if (outcome == EXG_COUNTS_VOID)
			worst = outcome;
	}
	return worst;
}
