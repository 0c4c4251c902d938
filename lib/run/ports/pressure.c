#include "run/ports/pressure.h"

#include <math.h>

/* How far the stream outweighs the body in each trial. */
static const double margins[] = {1.6, 2.7, 2.1, 3.3};

/* The stream must set the pace: not the body's own limit, nor the one port that may be left for
 * it, nor dispatch. */
static double stream_length(const struct exg_subject *subject, double width, double rate,
                            double margin)
{
	double one_port = subject->slots * (subject->setup.uses & EXG_USES_ZMM ? 2 : 1);
	double dispatch = subject->slots / (width - rate);
	double cycles = fmax(subject->cycles, fmax(one_port, dispatch));
	double shortest = rate * cycles * margins[0];

	/* A long stream blurs the result, and may not fit; so a slow body gets less margin. */
	return fmin(rate * cycles * margin,
	            fmax(shortest, 24.0 * subject->count) + margin * subject->count);
}

static size_t usable_streams(const struct exg_subject *subject, double width,
                             const struct exg_blocker *blocker, struct exg_rates rates,
                             size_t usable[EXG_STREAMS_PER_BLOCKER])
{
	size_t count = 0;

	/* A stream as wide as dispatch is delayed by every instruction, whatever its ports. */
	for (size_t i = 0; i < EXG_STREAMS_PER_BLOCKER; i++)
		if (rates.of[i] > 0 && rates.of[i] < width - 0.5 &&
		    exg_stream_fits(blocker->streams[i], subject))
			usable[count++] = i;
	return count;
}

/* A body that outruns the ports cannot depend on them. */
static bool is_ruled_out(const struct exg_subject *subject, const struct exg_blocker *blocker)
{
	double uops = subject->cycles * exg_blocker_capacity(blocker) / subject->count;

	return exg_cost_floor((struct exg_cost){.value = uops}) == 0;
}

static int judge(struct exg_cost least)
{
	if (exg_cost_is_sharp(least))
		return (int)exg_cost_floor(least);
	return least.value > 5 * least.error ? (int)round(least.value) : EXG_UNKNOWN_PRESSURE;
}

/* A scheduler's imperfections can only add to a cost. So one trial can prove that the ports are
 * not needed, but it takes two that agree, or the least of all, to say that they are. */
int exg_pressure(struct exg_bench *bench, const struct exg_subject *subject, double width,
                 const struct exg_blocker *blocker, struct exg_rates rates)
{
	size_t usable[EXG_STREAMS_PER_BLOCKER];
	size_t streams = usable_streams(subject, width, blocker, rates, usable);
	struct exg_cost least = {.value = INFINITY};

	if (is_ruled_out(subject, blocker))
		return 0;
	for (size_t trial = 0; streams > 0 && trial < EXG_COUNT(margins) && !bench->shared;
	     trial++) {
		size_t which = usable[trial % streams];
		double rate = rates.of[which];
		struct exg_cost cost;

		if (!exg_mix_cost(bench, subject, blocker->streams[which], rate,
		                  stream_length(subject, width, rate, margins[trial]), &cost))
			return EXG_UNKNOWN_PRESSURE;
		bool agrees = trial > 0 && exg_cost_is_whole(cost) && exg_cost_is_whole(least) &&
		              exg_cost_floor(cost) == exg_cost_floor(least);

		if (cost.value < least.value)
			least = cost;
		if (agrees || exg_cost_floor(least) == 0)
			break;
	}
	return isinf(least.value) ? EXG_UNKNOWN_PRESSURE : judge(least);
}
