/* pressure.c: how many of a body's µops need a blocker's ports, and how long it holds them. */
#include "ports/mix.h"

enum { BALANCED, BALANCED_AGAIN, FIRST_SATURATED, TRIALS = 5 };

/* In a balanced trial the stream takes about as long as the body. Then even a body whose µops are
 * bound to ports in strict rotation overlaps with a stream on some of them.
 *
 * In the others the stream must set the pace: not the body's own limit, nor the one port that
 * may be left for it, nor dispatch. A long stream blurs the result and may not fit, so a slow
 * body gets the least margin. */
static double stream_length(const struct exg_tested_body *tested, double width, double rate,
                            size_t trial)
{
	static const double margins[TRIALS] = {1, 1.25, 1.5, 2.6, 2.0};

	if (trial < FIRST_SATURATED)
		return margins[trial] * fmax(tested->count, round(rate * tested->cycles));
	double one_port =
		(tested->slots - tested->breakers) * (tested->setup.uses & EXG_USES_ZMM ? 2 : 1);
	double dispatch = tested->slots / (width - rate);
	double least = rate * fmax(tested->cycles, fmax(one_port, dispatch));
	double longest = fmax(least * margins[FIRST_SATURATED], EXG_LONG_STREAM * tested->count);

	return fmin(least * margins[trial], longest + (double)(trial - 1) * tested->count);
}

bool exg_can_block(double rate, double width)
{
	return rate > 0 && rate < width - 0.5;
}

static size_t usable_streams(const struct exg_tested_body *tested, double width,
                             const struct exg_blocker *blocker, struct exg_rates rates,
                             size_t usable[EXG_STREAMS_PER_BLOCKER])
{
	size_t count = 0;

	for (size_t i = 0; i < EXG_STREAMS_PER_BLOCKER; i++)
		if (exg_can_block(rates.of[i], width) &&
		    exg_stream_fits(blocker->streams[i], tested))
			usable[count++] = i;
	return count;
}

/* A µop that is bound to a port before it is ready delays a stream that it could have avoided, by
 * most of a whole instruction. So a cost may fall short of a whole number only by its error. */
static unsigned uops_allowed(struct exg_cost cost)
{
	double slack =
		fmin(fmax(EXG_SURE_ERRORS * cost.error, EXG_LEAST_SHORTFALL), EXG_MOST_SHORTFALL);

	return (unsigned)fmax(0, floor(cost.value + slack));
}

/* Whether the two least costs both show none, or both lie close to one whole number. */
static bool is_settled(const struct exg_cost least[2])
{
	if (isinf(least[1].value))
		return false;
	unsigned uops = uops_allowed(least[1]);

	return uops == 0 || (least[0].value >= uops - EXG_WHOLE_SLACK / 2 &&
	                     least[1].value <= uops + EXG_WHOLE_SLACK / 2);
}

/* The most µops that the ports could have taken while the body ran alone. */
static double room_on(const struct exg_blocker *blocker, const struct exg_tested_body *tested)
{
	return tested->cycles * exg_blocker_capacity(blocker) / tested->count *
	       (1 + EXG_SOLO_ERROR);
}

/* Whether a cost shows that the ports are not needed, even if the timing was badly off. */
static bool proves_none(struct exg_cost cost)
{
	return cost.value < EXG_WHOLE_SLACK &&
	       cost.value + 3 * EXG_SURE_ERRORS * cost.error < 1 - EXG_SOLO_ERROR;
}

static int judge(struct exg_cost cost)
{
	if (exg_cost_is_sharp(cost))
		return (int)uops_allowed(cost);
	return cost.value > EXG_SURE_ERRORS * cost.error ? (int)round(cost.value)
	                                                 : EXG_UNKNOWN_PRESSURE;
}

static void keep_two_least(struct exg_cost least[2], struct exg_cost cost)
{
	if (cost.value < least[0].value) {
		least[1] = least[0];
		least[0] = cost;
	} else if (cost.value < least[1].value) {
		least[1] = cost;
	}
}

/* A scheduler's imperfections can only add to a cost, but the clock errs both ways. So the least
 * cost that a second trial bears out is the one that counts. */
int exg_pressure(struct exg_mixer *mixer, const struct exg_tested_body *tested, double width,
                 const struct exg_blocker *blocker, struct exg_rates rates, int most)
{
	size_t usable[EXG_STREAMS_PER_BLOCKER];
	size_t streams = usable_streams(tested, width, blocker, rates, usable);
	struct exg_cost least[2] = {{.value = INFINITY}, {.value = INFINITY}};
	double room = room_on(blocker, tested);
	bool had_room = false;
	size_t taken = 0;

	if (rates.sized && uops_allowed((struct exg_cost){.value = room}) == 0)
		return 0;
	for (size_t trial = 0; streams > 0 && trial < TRIALS && !mixer->shared; trial++) {
		if (trial == BALANCED_AGAIN && isfinite(least[0].value) &&
		    uops_allowed(least[0]) > 0)
			continue; /* only an overlap needs a second look */
		size_t which = usable[taken++ % streams];
		double rate = rates.of[which];
		struct exg_cost cost;

		if (!exg_mix_cost(mixer, tested, blocker->streams[which], rate,
		                  stream_length(tested, width, rate, trial), &cost))
			return EXG_UNKNOWN_PRESSURE;
		if (!exg_cost_is_possible(cost))
			continue;
		if (proves_none(cost))
			return 0;
		keep_two_least(least, cost);
		had_room |= trial >= FIRST_SATURATED && cost.value <= room + EXG_WHOLE_SLACK;
		if (is_settled(least))
			return judge(least[1]);
		/* How far two costs exceed the µops that there can be makes no difference. */
		if (had_room && isfinite(least[1].value) && exg_cost_is_sharp(least[0]) &&
		    least[0].value >= most)
			return most;
	}
	mixer->borderline |= streams > 0;
	/* A cost that the ports had no room for has some other cause. */
	return had_room && !isinf(least[1].value) ? judge(least[1]) : EXG_UNKNOWN_PRESSURE;
}

int exg_stream_pressure(struct exg_mixer *mixer, const struct exg_stream *stream, double rate,
                        double width, const struct exg_blocker *blocker, struct exg_rates rates)
{
	EXG_SCOPED(tested_body) tested = {0};

	exg_tested_body_of_stream(&tested, stream, rate);
	int pressure = exg_pressure(mixer, &tested, width, blocker, rates, 1);

	return pressure;
}

/* The stream alone takes a little longer than the body alone, so the mix takes the stream's time if
 * the two overlap wholly. Anything that goes wrong adds time, so the lesser of two trials counts.
 */
double exg_hold_time(struct exg_mixer *mixer, const struct exg_tested_body *tested, double width,
                     const struct exg_blocker *blocker, struct exg_rates rates)
{
	size_t usable[EXG_STREAMS_PER_BLOCKER];
	const size_t streams = usable_streams(tested, width, blocker, rates, usable);
	double least = NAN;

	for (size_t trial = 0; streams > 0 && trial < 2 && !mixer->shared; trial++) {
		const size_t which = usable[trial % streams];
		const double rate = rates.of[which];
		struct exg_cost cost;

		if (exg_mix_cost(mixer, tested, blocker->streams[which], rate,
		                 stream_length(tested, width, rate, BALANCED_AGAIN), &cost) &&
		    exg_cost_is_possible(cost))
			least = fmin(least, fmax(0, cost.value) / rate);
		if (least * rate < 1 + EXG_WHOLE_SLACK)
			break;
	}
	return least;
}
