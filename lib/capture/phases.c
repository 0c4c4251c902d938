/* Sums a loop's moments up: its phases, and the time, spread and error of the main one. */
#include "capture/profile.h"

/* Two speeds are phases if they differ by this factor, each has this share of the loop's time, and
 * the loop stays at one for some moments in a row. Otherwise they are its spread. A busy sibling
 * hardware thread alone can halve a loop's speed. */
#define PHASE_FACTOR 2.5
enum { FEWEST_MOMENTS = 3 };
#define LEAST_PHASE 0.08
#define MOST_MISCOUNT 0.06 /* beyond it, speeds may be the odometer's and not the loop's */
#define MOST_CHANGES 0.5   /* as a share of the moments of the rarer one */
/* A moment that is this many times as fast as nearly all others was miscounted. */
#define MISCOUNT 2.5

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
	return rarer >= FEWEST_MOMENTS && changes <= MOST_CHANGES * (double)rarer;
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

void exg_timing_summarize(struct exg_live_time *timing)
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
