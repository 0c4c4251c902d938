#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "capture/profile.h"

/* A moment is as many windows in a row as it takes to count to within a few per cent. */
enum { FEWEST_STEPS = 24, FEWEST_WINDOWS = 3 };
/* Counters that serve in fewer of a loop's windows than this share see only its longest entries. */
#define FAIR_COVERAGE 0.25
/* What is not seen of a loop is taken to differ by this share. */
#define UNSEEN_ERROR 0.2

/* Two speeds are phases if they differ by this factor, each has this share of the loop's time, and
 * the loop stays at one for some moments in a row. Otherwise they are its spread. */
#define PHASE_FACTOR 1.4
#define LEAST_PHASE 0.08
#define MOST_CHANGES 0.5 /* as a share of the moments of the rarer one */
/* A moment that is this many times as fast as nearly all others was miscounted. */
#define MISCOUNT 2.5

struct portion {
	double share, passes, work; /* of the mix's time that is the loop's, and its iterations and
	                               instructions */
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
	return (struct portion){all > 0 ? own / all : 0, passes, work};
}

static void collect_moments(struct exg_live_time *timing, const struct exg_run_profile *profile,
                            size_t loop, enum exg_counting counting, const struct portion *portions)
{
	double steps = FEWEST_STEPS, windows = 0;

	for (size_t i = 0; i < profile->windows.count; i++) {
		const struct exg_window *window = &profile->windows.items[i];
		const struct exg_mix *mix = &profile->mixes.items[window->mix];
		const struct portion portion = portions[window->mix];

		if (mix->counting != counting || (mix->loop && mix->loop != loop) ||
		    portion.passes == 0 || portion.share == 0)
			continue;
		if (steps >= FEWEST_STEPS) {
			*EXG_PUSH(&timing->moments) = (struct exg_moment){.at = window->at};
			steps = 0;
		}

		struct exg_moment *moment = &timing->moments.items[timing->moments.count - 1];
		const double passes = portion.passes * window->amount / mix->amount;

		steps += fmin(window->steps, passes);
		moment->seconds += window->weight * portion.share;
		moment->work +=
			window->weight * passes / window->seconds * portion.work / portion.passes;
		moment->iterations += window->weight * passes / window->seconds;
		timing->miscount += mix->error / sqrt(mix->traces);
		windows++;
	}
	if (steps < FEWEST_STEPS && (timing->moments.count > 1 || steps < FEWEST_WINDOWS))
		timing->moments.count--;
	timing->miscount /= fmax(windows, 1);
	if (counting == EXG_BY_COUNTER &&
	    windows < FAIR_COVERAGE * profile->loops.items[loop].pairs)
		timing->miscount = UNSEEN_ERROR;
}

/* The share of the loop's time that lies far from any moment. */
static double unseen_share(const struct exg_live_time *timing, const double slices[EXG_SLICES],
                           double seconds)
{
	const double slice = seconds / EXG_SLICES;
	double all = 0, unseen = 0;

	for (int i = 0; i < EXG_SLICES; i++) {
		all += slices[i];
		unseen += exg_timing_between(timing, (i - 2) * slice, (i + 3) * slice) > 0
		                  ? 0
		                  : slices[i];
	}
	return unseen / all;
}

/* Each way of counting gives a time, and the surest is kept. */
void exg_timing_find(struct exg_live_time *timing, const double slices[EXG_SLICES],
                     const struct exg_run_profile *profile, size_t loop)
{
	struct portion *portions = exg_alloc(profile->mixes.count, sizeof *portions);
	double least = INFINITY;

	*timing = (struct exg_live_time){0};
	for (size_t i = 0; i < profile->mixes.count; i++)
		portions[i] = portion_of(profile, loop, &profile->mixes.items[i]);
	/* Without a survey, it is not known what the loop calls. */
	for (int counting = EXG_BY_PROGRESS;
	     profile->loops.items[loop].surveys && counting <= EXG_BY_COUNTER; counting++) {
		struct exg_live_time tried = {0};

		collect_moments(&tried, profile, loop, (enum exg_counting)counting, portions);
		exg_timing_summarize(&tried);

		const double time = tried.phases.count ? tried.phases.items->time : NAN;
		const double error =
			hypot(hypot(tried.error / time, tried.miscount),
		              UNSEEN_ERROR * unseen_share(&tried, slices, profile->seconds));

		tried.error = error * time;
		tried.spread = fmax(tried.spread, tried.error);
		exg_timing_free(error < least ? timing : &tried);
		if (error < least) {
			*timing = tried;
			least = error;
		}
	}
	free(portions);
}

static double time_of(const struct exg_moment *moment)
{
	return moment->seconds / moment->iterations;
}

static int by_time(const void *a, const void *b)
{
	return (time_of(a) > time_of(b)) - (time_of(a) < time_of(b));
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
static size_t best_split(const struct exg_moment *moments, size_t count, double least_seconds)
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

		if (fmin(below, seconds - below) >= least_seconds && apart >= log(PHASE_FACTOR) &&
		    variance > most) {
			most = variance;
			best = i;
		}
	}
	return best;
}

static bool is_lasting(const struct exg_live_time *timing, const struct exg_moment *moments,
                       size_t split, size_t count)
{
	const size_t rarer = split < count - split ? split : count - split;
	int side = 0, changes = -1;

	for (size_t i = 0; i < timing->moments.count; i++) {
		const double time = time_of(&timing->moments.items[i]);
		const int now = time < time_of(&moments[split]) ? -1 : 1;

		if (time >= time_of(moments) && time <= time_of(&moments[count - 1]) &&
		    now != side) {
			changes++;
			side = now;
		}
	}
	return rarer >= FEWEST_WINDOWS && changes <= MOST_CHANGES * (double)rarer;
}

/* The standard error of a ratio of sums. Moments in a row are alike, so they count in batches. */
static double error_of(const struct exg_live_time *timing, const struct exg_phase *phase,
                       struct exg_moment sum, size_t count)
{
	const size_t batch = 1 + count / 16;
	double squares = 0, residue = 0, batches = 0;

	for (size_t i = 0, seen = 0; i < timing->moments.count; i++) {
		const struct exg_moment *moment = &timing->moments.items[i];

		if (time_of(moment) < phase->fastest || time_of(moment) > phase->slowest)
			continue;
		residue += moment->seconds - phase->time * moment->iterations;
		if (++seen % batch == 0 || seen == count) {
			squares += residue * residue;
			residue = 0;
			batches++;
		}
	}
	/* One moment says nothing of the others. */
	return batches > 1 ? sqrt(squares * batches / (batches - 1)) / sum.iterations
	                   : phase->time / 4;
}

static void add_phase(struct exg_live_time *timing, const struct exg_moment *moments, size_t count,
                      double all)
{
	while (time_of(moments) < percentile(moments, count, LEAST_PHASE) / MISCOUNT) {
		moments++;
		count--;
	}

	const struct exg_moment sum = sum_of(moments, count);
	const struct exg_phase phase = {time_of(&sum), sum.seconds / all, time_of(moments),
	                                time_of(&moments[count - 1])};
	size_t at = timing->phases.count;

	*EXG_PUSH(&timing->phases) = phase;

	for (; at && timing->phases.items[at - 1].share < phase.share; at--)
		timing->phases.items[at] = timing->phases.items[at - 1];
	timing->phases.items[at] = phase;
	if (at)
		return;
	timing->instructions = sum.work / sum.iterations;
	timing->error = error_of(timing, &phase, sum, count);
	timing->spread =
		fmax((percentile(moments, count, 0.9) - percentile(moments, count, 0.1)) / 2,
	             timing->error);
}

void exg_timing_summarize(struct exg_live_time *timing)
{
	const size_t count = timing->moments.count;
	struct exg_moment *sorted = exg_alloc(count, sizeof *sorted);

	for (size_t i = 0; i < count; i++)
		sorted[i] = timing->moments.items[i];
	qsort(sorted, count, sizeof *sorted, by_time);

	const double all = sum_of(sorted, count).seconds;

	/* Each round splits off the fastest phase of those that are left. */
	for (size_t first = 0, length; first < count; first += length) {
		size_t split;

		length = count - first;
		while (timing->miscount < 2 * EXG_STEADY_PROGRESS &&
		       (split = best_split(sorted + first, length, LEAST_PHASE * all)) &&
		       is_lasting(timing, sorted + first, split, length))
			length = split;
		add_phase(timing, sorted + first, length, all);
	}
	free(sorted);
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

bool exg_timing_is_main_phase(const struct exg_live_time *timing, double at)
{
	unsigned seen = 0, within = 0;

	for (size_t i = 0;
	     timing->phases.count > 1 && i < timing->moments.count && seen < FEWEST_WINDOWS; i++) {
		const struct exg_moment *moment = &timing->moments.items[i];

		seen += moment->at >= at;
		within += moment->at >= at && time_of(moment) >= timing->phases.items->fastest &&
		          time_of(moment) <= timing->phases.items->slowest;
	}
	return 2 * within > seen;
}

void exg_timing_free(struct exg_live_time *timing)
{
	free(timing->moments.items);
	free(timing->phases.items);
}
