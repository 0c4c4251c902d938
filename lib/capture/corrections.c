/* A request to stop reaches a thread in user code by an interrupt, which takes microseconds in a
 * VM. If the thread enters the kernel meanwhile, it stops on its way out. So frequent system calls
 * and page faults draw samples from the code before them, and so does a thread that has been woken
 * and waits for a core. The kernel's own tick is coarser, but fair. */
#include "capture/profile.h"

/* In seconds. A part of the run is judged by itself, if it has enough ticks. */
#define PART 0.4
#define RESOLUTION 0.005 /* of the times in /proc, either way */
#define SIGNIFICANT 1.5  /* standard errors */
/* The user code that a thread ran at most so many samples before is taken to have lost the sample.
 */
enum { NEARBY = 16 };

/* The share of the kernel's samples among those that the ticks do not bear out. */
static double false_share(const struct exg_visit *first, const struct exg_visit *end)
{
	double seconds = 0, sampled = 0, ticked = 0;
	struct timespec tick = {0};

	for (const struct exg_visit *visit = first; visit < end; visit++) {
		seconds += visit->seconds;
		sampled += visit->kernel == EXG_USER_CODE ? 0 : visit->seconds;
		ticked += visit->system_seconds;
	}
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);

	const double ticks = seconds * 1e9 / (double)tick.tv_nsec;
	const double share = (fmin(ticked / seconds, 1) * ticks + 1) / (ticks + 2);
	const double error = seconds * sqrt(share * (1 - share) / ticks);

	return sampled > ticked + SIGNIFICANT * error + RESOLUTION
	               ? 1 - (ticked + RESOLUTION) / sampled
	               : 0;
}

/* The thread's last sample in user code, if that was not long before; else the visit itself. */
static const struct exg_visit *loser(const struct exg_visit *first, const struct exg_visit *visit)
{
	int nearby = NEARBY;

	for (const struct exg_visit *earlier = visit; earlier-- > first && nearby;) {
		if (earlier->thread == visit->thread && earlier->kernel == EXG_USER_CODE)
			return earlier;
		nearby -= earlier->thread == visit->thread;
	}
	return visit;
}

/* From the last to the first, so that no sample is given to one that was itself given back. */
static void give_back(struct exg_visit *first, struct exg_visit *end, double share)
{
	double owed = 0;

	for (struct exg_visit *visit = end; visit-- > first;) {
		if (visit->kernel == EXG_USER_CODE ||
		    (owed += share * visit->seconds) <= visit->seconds / 2)
			continue;
		owed -= visit->seconds;
		visit->stack = loser(first, visit)->stack;
		visit->kernel = EXG_USER_CODE;
	}
}

/* What a thread does after its last sample is taken to be like the rest, unless the kernel did it.
 */
static void add_unseen(struct exg_run_profile *profile, const struct exg_ending *ending)
{
	double seen = 0;

	EXG_EACH (visit, &profile->visits)
		seen += visit->kernel == EXG_USER_CODE ? visit->seconds : 0;

	const double unseen = fmin(ending->user_seconds - seen, ending->seconds - profile->seconds);

	for (size_t i = 0; unseen > 0 && seen > 0 && i < profile->visits.count; i++)
		if (profile->visits.items[i].kernel == EXG_USER_CODE)
			profile->visits.items[i].seconds *= 1 + unseen / seen;
}

void exg_correct_visits(struct exg_run_profile *profile, const struct exg_ending *ending)
{
	const struct exg_visit *last = profile->visits.items + profile->visits.count;

	for (struct exg_visit *first = profile->visits.items, *end; first < last; first = end) {
		for (end = first; end < last && (end->at < first->at + PART ||
		                                 end->at > profile->seconds - PART / 2);)
			end++;
		give_back(first, end, false_share(first, end));
	}
	add_unseen(profile, ending);
}
