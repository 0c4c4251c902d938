#include "capture/profile.h"

/* A moment is as many windows in a row as it takes to count to within a few per cent. */
enum { FEWEST_STEPS = 24, FEWEST_WINDOWS = 3 };
/* Shares by which a time may be off: that of one millisecond from the next; that of a loop
 * which is counted by the one around it; and for each slice of the run between a window and the
 * time that it is made to stand for. */
#define NOISE_OF_MILLISECOND 0.12
#define INNER_LOOP_ERROR 0.15
#define DRIFT 0.04
/* Windows that stand for less than this share of their own time are left out. */
#define NEGLIGIBLE_WEIGHT 0.1
/* Counts of progress that are further than this factor from exact ones have misled us. */
#define PLAUSIBLE 1.5

/* Two speeds are phases if they differ by this factor, each has this share of the loop's time, and
 * the loop stays at one for some moments in a row. Otherwise they are its spread. A busy sibling
 * hardware thread alone can halve a loop's speed. */
#define PHASE_FACTOR 2.5
#define LEAST_PHASE 0.08
#define MOST_MISCOUNT 0.06 /* beyond it, speeds may be the odometer's and not the loop's */
#define MOST_CHANGES 0.5   /* as a share of the moments of the rarer one */
/* A moment that is this many times as fast as nearly all others was miscounted. */
#define MISCOUNT 2.5

/* Of a mix: the share of its time that is the loop's, with the loop's iterations and instructions.
 */
struct portion {
	double share, passes, work;
	double error; /* the share by which those may be off */
};

/* The windows of one mix in one slice of the run. */
struct window_group {
	double seconds, errors, count, failures;
	double weight; /* what each of their seconds stands for */
};

/* An instruction costs the time of its samples, over the runs of it that all mixes have. */
static struct portion portion_of(const struct exg_run_profile *profile, size_t loop,
                                 const struct exg_mix *mix)
{
	double all = 0, own = 0, passes = 0, work = 0;

	for (const struct exg_run_count *count = mix->counts.items;
	     count < mix->counts.items + mix->counts.count; count++) {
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
		hypot(mix->error, is_foreign ? INNER_LOOP_ERROR + 1 / sqrt(passes) : 0) /
			sqrt(mix->traces)};
}

int exg_slice_at(const struct exg_run_profile *profile, double at)
{
	return (int)fmin(EXG_SLICES * at / profile->seconds, EXG_SLICES - 1);
}

/* An odometer that often fails sees only the loop's longest entries. */
static double error_of_group(const struct window_group *group)
{
	return hypot(group->errors / group->seconds,
	             pow(group->failures / (group->failures + group->count), 2));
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

			if (group->count == 0 || isinf(portion->error))
				continue;

			const double bias = hypot(hypot(error_of_group(group), portion->error),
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
	double steps = FEWEST_STEPS;

	for (const struct exg_window *window = profile->windows.items;
	     window < profile->windows.items + profile->windows.count; window++) {
		const double weight = groups[window->mix][exg_slice_at(profile, window->at)].weight;
		const double mixes = window->amount / profile->mixes.items[window->mix].amount;
		const struct portion portion = portions[window->mix];

		if (weight < NEGLIGIBLE_WEIGHT)
			continue;
		if (steps >= FEWEST_STEPS) {
			*EXG_PUSH(&timing->moments) = (struct exg_moment){.at = window->at};
			steps = 0;
		}

		struct exg_moment *moment = &timing->moments.items[timing->moments.count - 1];

		steps += fmin(window->steps, mixes * portion.passes);
		moment->seconds += weight * window->seconds * portion.share;
		moment->iterations += weight * mixes * portion.passes;
		moment->work += weight * mixes * portion.work;
	}
	if (steps < FEWEST_STEPS && (timing->moments.count > 1 || steps < FEWEST_WINDOWS))
		timing->moments.count--;
}

/* The loop's seconds per instruction in the windows of a mix, or else of all look-ups. */
static double pace_in(const struct exg_run_profile *profile, const struct portion *portions,
                      size_t mix)
{
	double seconds = 0, work = 0;

	for (const struct exg_window *window = profile->windows.items;
	     window < profile->windows.items + profile->windows.count; window++) {
		const struct exg_mix *its = &profile->mixes.items[window->mix];

		if (mix == SIZE_MAX ? its->counting == EXG_BY_LOOKUP : window->mix == mix) {
			seconds += window->seconds * portions[window->mix].share;
			work += window->amount / its->amount * portions[window->mix].work;
		}
	}
	return seconds / work;
}

static double time_of(const struct exg_moment *moment)
{
	return moment->seconds / moment->iterations;
}

static int by_time(const void *a, const void *b)
{
	return EXG_COMPARE(time_of(a), time_of(b));
}

static struct exg_moment sum_of(const struct exg_moment *moments, size_t count)
{
	struct exg_moment sum = {0};

	for (size_t i = 0; i < count; i++) {
		sum.seconds += moments[i].seconds;
		sum.work += moments[i].work;
		sum.iterations += moments[i].iterations;
	}
	return sum;
}

/* The moments are sorted. */
static double percentile(const struct exg_moment *moments, size_t count, double share)
{
	double left = share * sum_of(moments, count).seconds;
	size_t at = 0;

	while (at + 1 < count && (left -= moments[at].seconds) > 0)
		at++;
	return time_of(&moments[at]);
}

/* Otsu's threshold: the split of the sorted moments that sets their logarithms furthest apart. */
static size_t best_split(const struct exg_moment *moments, size_t count)
{
	double seconds = 0, logs = 0, below = 0, logs_below = 0, most = 0;
	size_t best = 0;

	for (size_t i = 0; i < count; i++) {
		seconds += moments[i].seconds;
		logs += moments[i].seconds * log(time_of(&moments[i]));
	}
	for (size_t i = 1; i < count; i++) {
		below += moments[i - 1].seconds;
		logs_below += moments[i - 1].seconds * log(time_of(&moments[i - 1]));

		const double apart = (logs - logs_below) / (seconds - below) - logs_below / below;
		const double variance = below * (seconds - below) * apart * apart;

		if (fmin(below, seconds - below) >= LEAST_PHASE * seconds &&
		    apart >= log(PHASE_FACTOR) && variance > most) {
			most = variance;
			best = i;
		}
	}
	return best;
}

/* Whether the moments seldom cross that time. `rarer` lie on one side of it. */
static bool is_lasting(const struct exg_live_time *timing, double split, size_t rarer)
{
	const struct exg_moment *moments = timing->moments.items;
	unsigned changes = 0;

	for (size_t i = 1; i < timing->moments.count; i++)
		changes += (time_of(&moments[i]) < split) != (time_of(&moments[i - 1]) < split);
	return rarer >= FEWEST_WINDOWS && changes <= MOST_CHANGES * (double)rarer;
}

/* The standard error of a ratio of sums. Moments in a row are alike, so they count in batches. */
static double error_of(const struct exg_live_time *timing, struct exg_moment sum, size_t count)
{
	const size_t batch = 1 + count / 16;
	double squares = 0, residue = 0, batches = 0;

	for (size_t i = 0, seen = 0; i < timing->moments.count; i++) {
		const struct exg_moment *moment = &timing->moments.items[i];

		if (time_of(moment) < timing->fastest || time_of(moment) > timing->slowest)
			continue;
		residue += moment->seconds - timing->time * moment->iterations;
		seen++;
		if (seen % batch == 0 || seen == count) {
			squares += residue * residue;
			residue = 0;
			batches++;
		}
	}
	/* One moment says nothing of the others. */
	return batches > 1 ? sqrt(squares * batches / (batches - 1)) / sum.iterations
	                   : timing->time / 4;
}

/* The moments are sorted. */
static void describe_main_phase(struct exg_live_time *timing, const struct exg_moment *moments,
                                size_t count)
{
	while (time_of(moments) < percentile(moments, count, LEAST_PHASE) / MISCOUNT) {
		moments++;
		count--;
	}

	const struct exg_moment sum = sum_of(moments, count);

	timing->time = time_of(&sum);
	timing->fastest = time_of(moments);
	timing->slowest = time_of(&moments[count - 1]);
	timing->instructions = sum.work / sum.iterations;
	timing->error = hypot(error_of(timing, sum, count), timing->miscount * timing->time);
	timing->spread =
		fmax((percentile(moments, count, 0.9) - percentile(moments, count, 0.1)) / 2,
	             timing->error);
}

static void summarize(struct exg_live_time *timing)
{
	const size_t count = timing->moments.count;

	if (!count)
		return;

	struct exg_moment *sorted = memcpy(exg_alloc(count, sizeof *sorted), timing->moments.items,
	                                   count * sizeof *sorted);

	qsort(sorted, count, sizeof *sorted, by_time);

	const size_t split = best_split(sorted, count);
	const struct exg_moment fast = sum_of(sorted, split),
				slow = sum_of(sorted + split, count - split);
	const struct exg_moment *other = fast.seconds < slow.seconds ? &fast : &slow;

	if (split && timing->miscount < MOST_MISCOUNT &&
	    is_lasting(timing, time_of(&sorted[split]),
	               split < count - split ? split : count - split)) {
		timing->other_time = time_of(other);
		timing->other_share = other->seconds / (fast.seconds + slow.seconds);
		describe_main_phase(timing, other == &fast ? sorted + split : sorted,
		                    other == &fast ? count - split : split);
	} else {
		describe_main_phase(timing, sorted, count);
	}
	free(sorted);
}

void exg_timing_find(struct exg_live_time *timing, const double slices[EXG_SLICES],
                     const struct exg_run_profile *profile, size_t loop)
{
	struct portion *portions = exg_alloc(profile->mixes.count, sizeof *portions);
	struct window_group(*groups)[EXG_SLICES] = exg_alloc(profile->mixes.count, sizeof *groups);
	double seconds = 0;

	for (size_t i = 0; i < profile->mixes.count; i++)
		portions[i] = portion_of(profile, loop, &profile->mixes.items[i]);

	const double exact = pace_in(profile, portions, SIZE_MAX);

	for (size_t i = 0; i < profile->mixes.count; i++)
		if (profile->mixes.items[i].counting == EXG_BY_PROGRESS)
			portions[i].error += fmax(fabs(log(pace_in(profile, portions, i) / exact)) -
			                                  log(PLAUSIBLE),
			                          0);
	for (const struct exg_window *window = profile->windows.items;
	     window < profile->windows.items + profile->windows.count; window++) {
		struct window_group *group =
			&groups[window->mix][exg_slice_at(profile, window->at)];

		if (portions[window->mix].passes == 0)
			continue;

		group->count++;
		group->failures += window->failures;
		group->seconds += window->seconds;
		group->errors += window->seconds * window->error;
	}
	*timing = (struct exg_live_time){0};
	for (int i = 0; i < EXG_SLICES; i++) {
		timing->miscount +=
			slices[i] * share_out(groups, portions, profile->mixes.count, i, slices[i]);
		seconds += slices[i];
	}
	timing->miscount /= seconds;
	collect_moments(timing, profile, groups, portions);
	summarize(timing);
	free(portions);
	free(groups);
}

double exg_timing_between(const struct exg_live_time *timing, double from, double to)
{
	size_t first = 0, end;

	while (first < timing->moments.count && timing->moments.items[first].at < from)
		first++;
	for (end = first; end < timing->moments.count && timing->moments.items[end].at < to;)
		end++;
	if (end == first)
		return 0;

	const struct exg_moment sum = sum_of(timing->moments.items + first, end - first);

	return time_of(&sum);
}
