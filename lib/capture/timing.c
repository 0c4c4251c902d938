/* Makes a loop's moments from the run's windows, trusting each as far as it deserves. */
#include "capture/profile.h"

/* A moment is as many windows in a row as it takes to count to within a few per cent. */
enum { AMPLE_STEPS = 24, FEWEST_STEPS = 3 };
/* Shares by which a time may be off: that of one millisecond from the next; that of a loop
 * which is counted by the one around it; and for each slice of the run between a window and the
 * time that it is made to stand for. */
#define NOISE_OF_MILLISECOND 0.12
#define INNER_LOOP_ERROR 0.15
#define DRIFT 0.04
/* Windows that stand for less than this share of their own time are left out. */
#define NEGLIGIBLE_WEIGHT 0.1
/* The share by which one look-up is taken to differ from the next, until several have shown it. */
#define USUAL_SCATTER 0.3
/* A window with a smaller error was not cold. A cold one may be slower by e to this many errors. */
#define WARM_ERROR 0.1
#define COLD_ERRORS 3.5

/* Of a mix: the share of its time that is the loop's, with the loop's iterations and instructions.
 */
struct portion {
	double share, passes, work;
	double error; /* the share by which those may be off */
};

/* The windows of one mix in one slice of the run. */
struct window_group {
	double seconds, errors;
	double weight; /* what each of their seconds stands for */
};

/* An odometer that often fails sees only the loop's longest entries, which may be its slowest. */
static double selection_error(const struct exg_hot_loop *loop)
{
	const double failed = loop->failures / (loop->tries + 1);

	return failed * failed / (1 - failed) / 2;
}

/* An instruction costs the time of its samples, over the runs of it that all mixes have. */
static struct portion portion_of(const struct exg_run_profile *profile, size_t loop,
                                 const struct exg_mix *mix)
{
	double all = 0, own = 0, passes = 0, work = 0;

	EXG_EACH (count, &mix->counts) {
		const struct exg_location *location =
			&profile->code.locations.items[count->location];
		const struct exg_claim *claim = exg_claim_of(profile, loop, count->location);
		const double seconds = count->runs * location->seconds / location->runs;
		const double share = !claim ? 0
		                     : claim->closeness == EXG_OWN
		                             ? 1
		                             : claim->runs_for_loop / claim->runs;

		all += seconds;
		own += seconds * share;
		work += count->runs * share;
		passes += count->location == profile->loops.items[loop].head ? count->runs : 0;
	}
	const bool is_foreign = mix->loop && mix->loop != loop;

	if (!mix->counting || own == 0 ||
	    (is_foreign && !exg_claim_of(profile, mix->loop, profile->loops.items[loop].head)))
		return (struct portion){0};
	return (struct portion){
		mix->is_within_loop && !is_foreign ? 1 : own / all, passes, work,
		hypot(hypot(mix->error, is_foreign ? INNER_LOOP_ERROR + 1 / sqrt(passes) : 0) /
	                      sqrt(mix->traces),
	              selection_error(&profile->loops.items[mix->loop]))};
}

int exg_slice_at(const struct exg_run_profile *profile, double at)
{
	return (int)fmin(EXG_SLICES * at / profile->seconds, EXG_SLICES - 1);
}

/* Shares the loop's seconds in a slice out among the groups, and gives most to those that tell its
 * time there most surely. Returns the share by which they may be off. */
static double share_out(struct window_group (*groups)[EXG_SLICES], const struct portion *portions,
                        size_t mixes, int slice, double seconds)
{
	double all = 0, errors = 0;

	for (int round = 0; round < 2; round++)
		for (size_t i = 0; i < mixes * EXG_SLICES; i++) {
			const struct portion *portion = &portions[i / EXG_SLICES];
			struct window_group *group = &groups[i / EXG_SLICES][i % EXG_SLICES];

			if (group->seconds == 0 || isinf(portion->error))
				continue;

			const double bias =
				hypot(hypot(group->errors / group->seconds, portion->error),
			              DRIFT * ((int)(i % EXG_SLICES) - slice));
			const double trust =
				pow(hypot(bias, NOISE_OF_MILLISECOND / sqrt(1000 * group->seconds)),
			            -6);

			if (round == 0) {
				all += trust;
				errors += trust * bias;
			} else {
				group->weight +=
					seconds * trust / all / (portion->share * group->seconds);
			}
		}
	return errors / all;
}

static void collect_moments(struct exg_live_time *timing, const struct exg_run_profile *profile,
                            struct window_group (*groups)[EXG_SLICES],
                            const struct portion *portions)
{
	double steps = AMPLE_STEPS;

	EXG_EACH (window, &profile->windows) {
		const double weight = groups[window->mix][exg_slice_at(profile, window->at)].weight;
		const double mixes = window->amount / profile->mixes.items[window->mix].amount;
		const struct portion portion = portions[window->mix];

		if (weight < NEGLIGIBLE_WEIGHT)
			continue;
		if (steps >= AMPLE_STEPS) {
			*EXG_PUSH(&timing->moments) = (struct exg_moment){.at = window->at};
			steps = 0;
		}

		struct exg_moment *moment = &timing->moments.items[timing->moments.count - 1];

		steps += fmin(window->steps, mixes * portion.passes);
		moment->seconds += weight * window->seconds * portion.share;
		moment->iterations += weight * mixes * portion.passes;
		moment->work += weight * mixes * portion.work;
	}
	if (steps < AMPLE_STEPS && (timing->moments.count > 1 || steps < FEWEST_STEPS))
		timing->moments.count--;
}

/* The loop's seconds for each instruction, in some windows. */
struct pace {
	double seconds;
	double error;   /* the share by which the stops may have raised them */
	double scatter; /* their standard error, as a share */
};

/* In the windows of a mix, or else of all look-ups. */
static struct pace pace_in(const struct exg_run_profile *profile, const struct portion *portions,
                           size_t mix)
{
	double seconds = 0, errors = 0, work = 0, count = 0, logs = 0, squares = 0;

	EXG_EACH (window, &profile->windows) {
		const struct exg_mix *its = &profile->mixes.items[window->mix];
		const double own = window->seconds * portions[window->mix].share;
		const double done = window->amount / its->amount * portions[window->mix].work;

		if (done == 0 ||
		    (mix == SIZE_MAX ? its->counting != EXG_BY_LOOKUP : window->mix != mix))
			continue;
		seconds += own;
		errors += own * window->error;
		work += done;
		count++;
		logs += log(own / done);
		squares += pow(log(own / done), 2);
	}
	return (struct pace){seconds / work, errors / seconds,
	                     sqrt(squares - logs * logs / count + pow(USUAL_SCATTER, 2)) / count};
}

/* Progress is off by as much as it surely differs from the look-ups. Those count exactly, but may
 * time a thread whose caches are cold. */
static void doubt_progress(const struct exg_run_profile *profile, struct portion *portions,
                           struct pace exact)
{
	const double cold = COLD_ERRORS * fmax(exact.error - WARM_ERROR, 0);

	for (size_t i = 0; i < profile->mixes.count; i++) {
		if (profile->mixes.items[i].counting != EXG_BY_PROGRESS)
			continue;

		const double slower = log(pace_in(profile, portions, i).seconds / exact.seconds);
		const double off = fmax(fmax(slower, -slower - cold), 0);

		portions[i].error += sqrt(fmax(off * off - pow(2 * exact.scatter, 2), 0));
	}
}

void exg_timing_find(struct exg_live_time *timing, const double slices[EXG_SLICES],
                     const struct exg_run_profile *profile, size_t loop)
{
	EXG_AUTOFREE struct portion *portions = exg_alloc(profile->mixes.count, sizeof *portions);
	struct window_group(*groups)[EXG_SLICES] = exg_alloc(profile->mixes.count, sizeof *groups);
	double seconds = 0;

	for (size_t i = 0; i < profile->mixes.count; i++)
		portions[i] = portion_of(profile, loop, &profile->mixes.items[i]);

	const struct pace looked_up = pace_in(profile, portions, SIZE_MAX);

	doubt_progress(profile, portions, looked_up);
	EXG_EACH (window, &profile->windows) {
		struct window_group *group =
			&groups[window->mix][exg_slice_at(profile, window->at)];

		if (portions[window->mix].passes == 0)
			continue;

		group->seconds += window->seconds;
		/* Look-ups count alike, or those of the loop's easy moments would count for all. */
		group->errors += window->seconds *
		                 (profile->mixes.items[window->mix].counting == EXG_BY_LOOKUP
		                          ? looked_up.error
		                          : window->error);
	}
	*timing = (struct exg_live_time){0};
	for (int i = 0; i < EXG_SLICES; i++) {
		timing->miscount +=
			slices[i] * share_out(groups, portions, profile->mixes.count, i, slices[i]);
		seconds += slices[i];
	}
	timing->miscount /= seconds;
	collect_moments(timing, profile, groups, portions);
	exg_timing_summarize(timing);
	free(groups);
}
