/* A loop's live time, from windows that were counted in ways that disagree. */
#include "check.h"

#include "capture/profile.h"

enum { LOOP = 1, HEAD = 1 };

static struct exg_run_profile profile;

/* A run of a second, all of it in a loop of one instruction. */
static void start_run(void)
{
	static struct exg_location locations[] = {
		[HEAD] = {.first_claim = 1, .seconds = 1, .runs = 1}};
	static struct exg_claim claims[] = {[1] = {LOOP, .closeness = EXG_OWN}};
	static struct exg_hot_loop loops[LOOP + 1];

	loops[LOOP] = (struct exg_hot_loop){.head = HEAD};
	profile.code.locations.items = locations;
	profile.claims.items = claims;
	profile.loops.items = loops;
	profile.mixes.count = profile.windows.count = 0;
	profile.seconds = 1;
}

/* So many windows of 0.5 ms, all over the run, in which an iteration seems to take that long. */
static void add_windows(enum exg_counting counting, int count, double nanoseconds, double error)
{
	static struct exg_run_count once = {HEAD, 1};

	for (int i = 0; i < count; i++) {
		if (!i || counting == EXG_BY_LOOKUP)
			*EXG_PUSH(&profile.mixes) =
				(struct exg_mix){counting, counting == EXG_BY_LOOKUP ? 0 : LOOP,
			                         .amount = 1, .traces = 1, .counts = {&once, 1}};
		*EXG_PUSH(&profile.windows) = (struct exg_window){
			profile.mixes.count - 1, 5e5 / nanoseconds, INFINITY, 5e-4, error,
			(i + 0.5) / count};
	}
}

static struct exg_live_time live_time(void)
{
	double slices[EXG_SLICES];
	struct exg_live_time timing;

	for (int i = 0; i < EXG_SLICES; i++)
		slices[i] = 1.0 / EXG_SLICES;
	exg_timing_find(&timing, slices, &profile, LOOP);
	free(timing.moments.items);
	return timing;
}

static void look_ups_on_cold_caches_do_not_overrule_progress(void)
{
	start_run();
	add_windows(EXG_BY_PROGRESS, 400, 12, 0.02);
	add_windows(EXG_BY_LOOKUP, 3, 60, 0.6);
	CHECK_NEAR(1e9 * live_time().time, 12, 0.3);
}

static void warm_look_ups_that_agree_overrule_progress(void)
{
	start_run();
	add_windows(EXG_BY_PROGRESS, 400, 7, 0.02);
	add_windows(EXG_BY_LOOKUP, 5, 10, 0.05);
	CHECK_NEAR(1e9 * live_time().time, 10, 0.5);
}

static void a_counter_that_mostly_fails_gives_no_firm_time(void)
{
	start_run();
	add_windows(EXG_BY_COUNTER, 40, 60, 0.02);
	CHECK(live_time().error < 0.1 * 60e-9);
	profile.loops.items[LOOP].tries = 200;
	profile.loops.items[LOOP].failures = 160;
	CHECK(live_time().error > 0.5 * 60e-9);
}

/* As when one of two threads that fight over a line has ended. */
static void a_snapshot_at_an_unusual_speed_does_not_stand_for_the_loop(void)
{
	struct exg_snapshot snapshots[] = {
		{.pace = log(19e-9)}, {.pace = log(17e-9)}, {.pace = log(8e-9)}};
	const struct exg_hot_loop loop = {.snapshots = {snapshots, EXG_COUNT(snapshots)}};

	CHECK(exg_snapshot_choose(&loop, 18e-9) == &snapshots[1]);
	CHECK(exg_snapshot_choose(&loop, 7e-9) == &snapshots[2]);
}

int main(void)
{
	RUN(look_ups_on_cold_caches_do_not_overrule_progress);
	RUN(warm_look_ups_that_agree_overrule_progress);
	RUN(a_counter_that_mostly_fails_gives_no_firm_time);
	RUN(a_snapshot_at_an_unusual_speed_does_not_stand_for_the_loop);
	return finish();
}
