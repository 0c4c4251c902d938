/* A window is the CPU time between two stops of a thread, and an amount of progress. Its mix says
 * which instructions ran for that amount. */
#include "capture/profile.h"

/* In seconds. No window is so short that its stops are most of it. */
#define LONGEST_WINDOW 0.001
#define SHORTEST_WINDOW fmax(0.00004, 3 * exg_stop_cost())
#define AMPLE_WINDOW 0.0003
/* Of a loop's stops, so many must end a window. Those that find it in a callee often cannot. */
#define FAIR_YIELD 0.08
/* An outer counter that stands for this many times more iterations than before has misled us. */
#define SAME_WEIGHT 1.1
/* No core retires more instructions in a second. */
#define FASTEST_WORK 6e10

enum { YIELD_STOPS = 24 };

static size_t new_mix(struct exg_run_profile *profile, enum exg_counting counting, size_t loop)
{
	*EXG_PUSH(&profile->mixes) = (struct exg_mix){
		.counting = counting, .loop = loop, .begun_at = profile->loops.items[loop].seconds};
	return profile->mixes.count - 1;
}

/* Adds the instructions between two positions. */
static void add_to_mix(struct exg_run_profile *profile, struct exg_mix *mix,
                       const struct exg_survey *survey, size_t first, size_t last)
{
	const struct exg_translator *translator = &survey->trace.translator;
	EXG_AUTOFREE double *runs = exg_alloc(translator->blocks.count, sizeof *runs);

	for (size_t at = first; at < last; at++)
		runs[survey->trace.numbers[at]]++;
	for (size_t number = 0; number < translator->blocks.count; number++) {
		const struct exg_basic_block *block = &translator->blocks.items[number];

		for (size_t i = 0; runs[number] > 0 && i < block->count; i++) {
			const size_t location = survey->locations[block->first + i];

			*EXG_PUSH(&mix->counts) = (struct exg_run_count){location, runs[number]};
			profile->code.locations.items[location].runs += runs[number];
			mix->work += runs[number];
		}
	}
	mix->traces++;
}

/* A trace may begin just before the loop's end, see a good gauge start afresh, or end before an
 * outer counter has moved. `yield` is the old odometer's. */
static bool is_worse(const struct exg_odometer *new, const struct exg_odometer *old, double yield)
{
	if (!new->counting || yield <= 4 * FAIR_YIELD)
		return !new->counting;
	if (old->counting == EXG_BY_PROGRESS)
		return new->gauges[1] != old->gauges[1] && new->error > 3 * old->error + 0.1;
	return old->weight != 0 && new->weight == 0 && new->gauges[0] == old->gauges[0] &&
	       new->step == old->step;
}

void exg_odometer_renew(struct exg_run_profile *profile, struct exg_survey *survey)
{
	struct exg_hot_loop *loop = &profile->loops.items[survey->loop];
	struct exg_odometer *new = &loop->odometer;
	const struct exg_odometer old = *new;

	loop->has_worked = false;
	exg_odometer_find(new, &survey->trace, &survey->graph, &survey->stretch);
	if (is_worse(new, &old, loop->yield)) {
		memcpy(new, &old, offsetof(struct exg_odometer, restless));
		return;
	}

	const bool same_outer =
		old.weight != 0 && new->weight != 0 && old.gauges[1] == new->gauges[1];

	if (same_outer && old.counting == EXG_BY_COUNTER &&
	    fabs(log(fabs(new->weight / old.weight) * new->passes / new->amount)) >
	            log(SAME_WEIGHT))
		profile->mixes.items[loop->mix].counting = EXG_UNCOUNTED;
	/* Rough counts of progress are pooled, for as long as the run is much the same. */
	if (!same_outer || old.counting == EXG_BY_COUNTER || new->counting == EXG_BY_COUNTER ||
	    loop->seconds > 4 * profile->mixes.items[loop->mix].begun_at)
		loop->mix = new_mix(profile, new->counting, survey->loop);
	if (!old.counting || memcmp(old.gauges, new->gauges, sizeof old.gauges) != 0) {
		loop->window = EXG_FIRST_WINDOW;
		loop->yield = 1;
	}

	struct exg_mix *mix = &profile->mixes.items[loop->mix];

	const double surprise =
		mix->traces ? fabs(log(new->passes / new->amount * mix->amount / mix->passes)) : 0;

	add_to_mix(profile, mix, survey, new->first, new->last);
	mix->amount += new->amount;
	mix->passes += new->passes;
	mix->is_within_loop = new->weight == 0;
	mix->error += (fmax(new->error, 2 * surprise) - mix->error) / mix->traces;
}

bool exg_has_counter(const struct exg_hot_loop *loop)
{
	return loop->odometer.counting == EXG_BY_COUNTER && loop->yield >= FAIR_YIELD &&
	       loop->window >= AMPLE_WINDOW;
}

double exg_next_window(const struct exg_hot_loop *loop, double otherwise)
{
	return loop->odometer.counting && loop->yield >= FAIR_YIELD / 2
	               ? loop->window
	               : fmin(otherwise, LONGEST_WINDOW);
}

/* The cost of a stop is taken off, but varies; and the thread is slow for a while after it. */
static void add_window(struct exg_run_profile *profile, struct exg_window window)
{
	window.at = profile->seconds;
	window.error = hypot(window.error, exg_stop_cost() / window.seconds);
	*EXG_PUSH(&profile->windows) = window;
}

static void note_pace(struct exg_hot_loop *loop, double seconds_per_iteration)
{
	loop->paced += loop->paced < EXG_PACED_WINDOWS;
	loop->pace += (log(seconds_per_iteration) - loop->pace) / loop->paced;
	if (loop->paced == EXG_PACED_WINDOWS && loop->snapshots.count &&
	    loop->snapshots.items[loop->snapshots.count - 1].pace == 0)
		loop->snapshots.items[loop->snapshots.count - 1].pace = loop->pace;
}

/* False if the loop's odometer cannot tell what happened since its last reading. */
static bool count_window(struct exg_run_profile *profile, struct exg_hot_loop *loop,
                         const struct exg_odometer_reading *reading)
{
	const struct exg_mix *mix = &profile->mixes.items[loop->mix];
	struct exg_window window = {loop->mix, .seconds = reading->clock - loop->reading.clock};

	loop->tries++;
	window.amount =
		exg_odometer_advance(&loop->odometer, &loop->reading, reading, &window.steps);
	if (window.amount < 0 ||
	    window.amount / mix->amount * mix->work > FASTEST_WORK * window.seconds) {
		/* A gauge that starts afresh twice in a window may seem to have advanced. */
		loop->window = fmax((mix->counting == EXG_BY_COUNTER ? 0.7 : 0.5) * loop->window,
		                    SHORTEST_WINDOW);
		loop->failures++;
		return false;
	}
	loop->window = fmin(1.25 * loop->window, LONGEST_WINDOW);
	loop->has_worked |= loop->window == LONGEST_WINDOW;
	add_window(profile, window);
	if (mix->error < EXG_STEADY_PROGRESS && window.steps >= EXG_PACED_WINDOWS)
		note_pace(loop, window.seconds / window.amount * mix->amount / mix->passes);
	return true;
}

void exg_odometers_read(struct exg_run_profile *profile, const struct exg_stop *stop, bool follows)
{
	for (size_t i = profile->code.locations.items[stop->location].first_claim; i;
	     i = profile->claims.items[i].next) {
		const struct exg_claim *claim = &profile->claims.items[i];
		struct exg_hot_loop *loop = &profile->loops.items[claim->loop];
		const bool stayed = follows && loop->last_visit + 1 == profile->visits.count;
		struct exg_odometer_reading reading;
		bool counted = false;

		loop->last_visit = profile->visits.count;
		if (!stayed)
			loop->reading.clock = 0;
		if (exg_odometer_read(&loop->odometer, stop, claim->closeness == EXG_OWN,
		                      &reading)) {
			/* A thread that was slow to wake has hardly run. */
			counted = loop->reading.clock > 0 &&
			          reading.clock > loop->reading.clock + SHORTEST_WINDOW / 2 &&
			          count_window(profile, loop, &reading);
			loop->reading = reading;
		}
		loop->yield += stayed ? (counted - loop->yield) / YIELD_STOPS : 0;
	}
}

void exg_window_add_sighted(struct exg_run_profile *profile, const struct exg_survey *survey,
                            const struct exg_sighting *from, const struct exg_sighting *to,
                            double error)
{
	const size_t mix = new_mix(profile, EXG_BY_LOOKUP, 0);

	add_to_mix(profile, &profile->mixes.items[mix], survey, from->position, to->position);
	profile->mixes.items[mix].amount = 1;
	add_window(profile, (struct exg_window){mix, .amount = 1, .steps = INFINITY,
	                                        .seconds = to->sample.clock - from->sample.clock,
	                                        .error = error});
}
