/* The sampling loop, and the choice of when to hold the program for a closer look. */
#include "capture/profile.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"

/* In seconds. Samples come in pairs, a window apart. The pairs start close together, for the sake
 * of short programs, and grow apart with the time that the program has had. */
#define SHORTEST_WINDOW 0.00006 /* the stops add some 3 µs to one */
#define LONGEST_WINDOW 0.001
#define SHORTEST_PAUSE 0.0002
#define LONGEST_PAUSE 0.006
#define PAUSE_GROWTH 0.0015
/* After a hold, caches are cold for this share of its time. */
#define COOLING 0.05

/* Samples outside the known loops are counted for each region of this many bytes of code. */
enum { REGION_BYTES = 1024, FEWEST_SAMPLES = 4 };
/* Shares of the run so far. */
#define WARM 0.01
#define HOT 0.03
#define MAIN 0.15
#define SOLE 0.4

/* A loop is first captured in passing. It is studied once it has had some seconds, and again when
 * those have grown by a factor or its pace has changed, since a program's first moments, with
 * tables still empty, are not typical. */
#define WORTH_A_STUDY 0.02
#define GROWTH 12.0
#define GROWTH_AFTER_POOR_CAPTURE 2.0
#define NEW_PACE 1.4
enum { MOST_SNAPSHOTS = 6, PACED_WINDOWS = 8 };
/* Loops without a counter are timed whenever the run has grown by a share, and by some seconds. */
#define TIMING_GROWTH 0.12
#define TIMING_PAUSE 0.03
/* What a pair of stops counts as if the odometer cannot be read at them. */
#define UNREAD_PAIR 0.15
/* No core retires more instructions in a second. */
#define FASTEST_WORK 6e10

/* A hold takes 0.01 to 0.5 s. What it is for decides how much time such holds may have taken before
 * it: some seconds at once, some more in the course of the program's first second, and a share of
 * its time. Holds for timing are reckoned apart from the others. */
enum purpose { TO_REFINE, FOR_HOT_CODE, FOR_MAIN_CODE, FOR_HOTTEST_CODE, FOR_TIMING };
static const struct {
	double at_once, in_first_second, share, lab_seconds;
} budgets[] = {
	[TO_REFINE] = {0.12, 0.2, 0.01, 0.05},   [FOR_HOT_CODE] = {0.25, 0.6, 0.01, 0.08},
	[FOR_MAIN_CODE] = {0.6, 0.5, 0.02, 0.4}, [FOR_HOTTEST_CODE] = {1.4, 0.3, 0.02, 0.4},
	[FOR_TIMING] = {0.1, 0.6, 0.02, 0},
};

struct code_region {
	double seconds;
	unsigned samples, samples_needed;
};

struct profiler {
	struct exg_run_profile profile;
	struct exg_map region_numbers;
	EXG_LIST(struct code_region) regions;
	double started, warm_at; /* by the wall clock */
	double spent[2];         /* on other holds, and on those for timing */
	double timed_at;         /* in the run's CPU seconds */
	unsigned short seed[3];
};

static const struct exg_visit *last_visit(const struct exg_run_profile *profile)
{
	return &profile->visits.items[profile->visits.count - 1];
}

static bool is_in_wanted_function(struct exg_run_profile *profile, size_t location)
{
	struct exg_source_line source = {0};

	if (!profile->request->function)
		return false;
	exg_code_describe(&profile->code, location, false, profile->request->function, &source);

	const bool is_wanted = source.is_wanted;

	exg_source_clear(&source);
	return is_wanted;
}

/* Holds the thread for that purpose, if there is time for it. */
static bool hold(struct profiler *profiler, struct exg_stop *stop, enum purpose purpose,
                 bool with_lab)
{
	struct exg_run_profile *profile = &profiler->profile;
	const double before = exg_now();
	const double had = before - profiler->started - profiler->spent[0] - profiler->spent[1];
	double *spent = &profiler->spent[purpose == FOR_TIMING];

	if (*spent > budgets[purpose].at_once + budgets[purpose].in_first_second * fmin(had, 1) +
	                     budgets[purpose].share * had)
		return false;
	if (purpose == FOR_TIMING) {
		profiler->timed_at = profile->seconds;
		exg_time_loop(profile, stop, last_visit(profile)->loop);
	} else {
		struct exg_hot_loop *loop = &profile->loops.items[last_visit(profile)->loop];

		loop->captured_at = loop->seconds; /* also if the trace shows another */
		exg_capture_loop(profile, stop, with_lab ? budgets[purpose].lab_seconds : 0);
	}
	*spent += exg_now() - before;
	profiler->warm_at = exg_now() + COOLING * (exg_now() - before);
	return true;
}

static bool explore(struct profiler *profiler, struct exg_stop *stop, bool wanted)
{
	struct exg_run_profile *profile = &profiler->profile;
	const struct exg_location *location = &profile->code.locations.items[stop->location];
	const uint64_t key[] = {location->module, location->linked / REGION_BYTES, wanted};
	const size_t number = exg_map_add(&profiler->region_numbers, key, sizeof key);

	if (number == profiler->regions.count)
		*EXG_PUSH(&profiler->regions) =
			(struct code_region){.samples_needed = wanted ? 1 : FEWEST_SAMPLES};

	struct code_region *region = &profiler->regions.items[number];
	const double share = (region->seconds += stop->sample.seconds) / profile->seconds;

	if (++region->samples < region->samples_needed || (!wanted && share < WARM) ||
	    !(hold(profiler, stop, wanted ? FOR_MAIN_CODE : TO_REFINE, false) ||
	      hold(profiler, stop, FOR_TIMING, false)))
		return false;
	/* Each try in a region takes more samples than the last, in case it finds nothing. */
	*region = (struct code_region){.samples_needed = 2 * region->samples_needed};
	return true;
}

static bool is_studied(const struct exg_hot_loop *loop)
{
	for (size_t i = 0; i < loop->snapshots.count; i++)
		if (loop->snapshots.items[i].is_studied)
			return true;
	return false;
}

static bool is_due_for_capture(const struct exg_hot_loop *loop)
{
	bool is_good = false, has_pace = loop->paced < PACED_WINDOWS;

	for (size_t i = 0; i < loop->snapshots.count; i++) {
		const struct exg_snapshot *snapshot = &loop->snapshots.items[i];

		is_good |= (loop->is_large && snapshot->work) || snapshot->quality == EXG_REFUSED ||
		           snapshot->work >= EXG_AMPLE_WORK;
		has_pace |=
			snapshot->is_studied &&
			(snapshot->pace == 0 || fabs(snapshot->pace - loop->pace) < log(NEW_PACE));
	}
	if (loop->snapshots.count >= MOST_SNAPSHOTS)
		return false;
	if (!is_good || (!is_studied(loop) && loop->seconds > WORTH_A_STUDY))
		return loop->seconds > GROWTH_AFTER_POOR_CAPTURE * loop->captured_at;
	return is_studied(loop) &&
	       (loop->seconds > GROWTH * loop->captured_at ||
	        (!has_pace && loop->seconds > loop->captured_at + WORTH_A_STUDY));
}

/* What an outer counter stands for may change, and is checked now and then. */
static bool is_well_counted(const struct exg_hot_loop *loop)
{
	return exg_has_counter(loop) &&
	       (loop->odometer.weight == 0 || loop->seconds < 4 * loop->surveyed_at);
}

/* True if it held the thread for a closer look. */
static bool look_closer(struct profiler *profiler, struct exg_stop *stop)
{
	struct exg_run_profile *profile = &profiler->profile;
	const size_t number = last_visit(profile)->loop;
	struct exg_hot_loop *loop = &profile->loops.items[number];
	const struct exg_claim *claim = exg_claim_of(profile, number, stop->location);

	if (!stop->location || stop->sample.will_restart)
		return false;

	const bool wanted = is_in_wanted_function(profile, stop->location);
	const double share = loop->seconds / profile->seconds;
	const bool with_lab = loop->seconds > WORTH_A_STUDY;
	const bool is_urgent = with_lab ? share >= (is_studied(loop) ? SOLE : MAIN)
	                                : share >= SOLE && loop->captured_at == 0;
	const enum purpose purpose = with_lab && share >= SOLE && !is_studied(loop)
	                                     ? FOR_HOTTEST_CODE
	                             : wanted || is_urgent                           ? FOR_MAIN_CODE
	                             : with_lab && share >= HOT && !is_studied(loop) ? FOR_HOT_CODE
	                                                                             : TO_REFINE;

	if (!claim || claim->closeness == EXG_IN_GAP)
		return explore(profiler, stop, wanted);
	if ((share >= WARM || wanted) && is_due_for_capture(loop) &&
	    hold(profiler, stop, purpose, with_lab))
		return true;
	return (share >= HOT || wanted) && !is_well_counted(loop) &&
	       profile->seconds >= profiler->timed_at +
	                                   (loop->surveys ? fmax(TIMING_PAUSE,
	                                                         TIMING_GROWTH * profiler->timed_at)
	                                                  : 0) &&
	       hold(profiler, stop, FOR_TIMING, false);
}

static void add_window(struct exg_run_profile *profile, struct exg_hot_loop *loop,
                       const struct exg_stop stops[2],
                       const struct exg_odometer_reading readings[2])
{
	const struct exg_mix *mix = &profile->mixes.items[loop->mix];
	struct exg_window window = {.mix = loop->mix,
	                            .seconds = stops[1].sample.clock - stops[0].sample.clock,
	                            .at = profile->seconds,
	                            .weight = stops[0].sample.seconds + stops[1].sample.seconds};

	window.amount = exg_odometer_advance(&loop->odometer, stops, readings, &window.steps);
	if (window.amount < 0 || window.seconds <= 0 ||
	    window.amount / mix->amount * mix->work > FASTEST_WORK * window.seconds)
		return;
	*EXG_PUSH(&profile->windows) = window;
	loop->counted_since_survey++;
	loop->window = fmin(1.25 * loop->window, LONGEST_WINDOW);
	if (mix->error >= EXG_STEADY_PROGRESS || window.steps < PACED_WINDOWS)
		return;
	loop->paced += loop->paced < PACED_WINDOWS;
	loop->pace +=
		(log(window.seconds / window.amount * mix->amount / mix->passes) - loop->pace) /
		loop->paced;
	if (loop->paced == PACED_WINDOWS && loop->snapshots.count &&
	    loop->snapshots.items[loop->snapshots.count - 1].pace == 0)
		loop->snapshots.items[loop->snapshots.count - 1].pace = loop->pace;
}

/* Stops the thread again, and reads the odometers of the loops that it was in at both stops. */
static void time_window(struct profiler *profiler, struct exg_stop stops[2])
{
	enum { MOST_LOOPS = 8 };
	struct exg_run_profile *profile = &profiler->profile;
	struct {
		size_t loop;
		bool is_read;
		struct exg_odometer_reading readings[2];
	} watched[MOST_LOOPS];
	size_t count = 0;

	for (size_t i = profile->code.locations.items[stops->location].first_claim;
	     i && count < MOST_LOOPS; i = profile->claims.items[i].next) {
		const struct exg_claim *claim = &profile->claims.items[i];

		watched[count].loop = claim->loop;
		watched[count].is_read =
			exg_odometer_read(&profile->loops.items[claim->loop].odometer, stops,
		                          claim->closeness == EXG_OWN, watched[count].readings);
		count += profile->loops.items[claim->loop].surveys > 0;
	}

	const size_t sampled = last_visit(profile)->loop;
	const bool is_warm = exg_now() >= profiler->warm_at;
	const double window = fmax(profile->loops.items[sampled].window, SHORTEST_WINDOW);

	stops[1].sample = stops[0].sample;
	if (!exg_sampler_again(window * (0.75 + erand48(profiler->seed) / 2), &stops[1].sample))
		return;
	exg_profile_add(profile, &stops[1]);
	for (size_t i = 0; is_warm && i < count; i++) {
		struct exg_hot_loop *loop = &profile->loops.items[watched[i].loop];
		const struct exg_claim *claim =
			exg_claim_of(profile, watched[i].loop, stops[1].location);

		/* The longer a window is, the less its stops add to it; but it must stay in the
		 * nest. */
		if (watched[i].is_read && watched[i].loop == sampled &&
		    (claim || loop->odometer.weight == 0))
			loop->window = fmax(0.9 * loop->window, SHORTEST_WINDOW);
		loop->pairs_since_survey += claim ? UNREAD_PAIR : 0;
		if (!claim || !watched[i].is_read ||
		    !exg_odometer_read(&loop->odometer, &stops[1], claim->closeness == EXG_OWN,
		                       &watched[i].readings[1]))
			continue;
		loop->pairs++;
		loop->pairs_since_survey++;
		add_window(profile, loop, stops, watched[i].readings);
	}
}

static void sample_to_the_end(struct profiler *profiler)
{
	struct exg_run_profile *profile = &profiler->profile;
	struct exg_stop stops[2];

	profiler->started = exg_now();
	for (;;) {
		const double pause =
			fmin(SHORTEST_PAUSE + PAUSE_GROWTH * profile->seconds, LONGEST_PAUSE);

		/* The pause varies, so that it cannot fall into step with the program. */
		if (!exg_sampler_next(pause * (0.5 + erand48(profiler->seed)), &stops->sample))
			return;
		exg_profile_add(profile, stops);
		if (!look_closer(profiler, stops))
			time_window(profiler, stops);
	}
}

static void free_profiler(struct profiler *profiler)
{
	struct exg_run_profile *profile = &profiler->profile;

	for (struct exg_hot_loop *loop = profile->loops.items;
	     loop < profile->loops.items + profile->loops.count; loop++) {
		for (size_t i = 0; i < loop->snapshots.count; i++)
			exg_snapshot_free(&loop->snapshots.items[i]);
		free(loop->snapshots.items);
	}
	for (size_t i = 0; i < profile->mixes.count; i++)
		free(profile->mixes.items[i].counts.items);
	free(profile->loops.items);
	free(profile->claims.items);
	free(profile->visits.items);
	free(profile->mixes.items);
	free(profile->windows.items);
	free(profile->cycles.items);
	free(profiler->regions.items);
	exg_map_free(&profiler->region_numbers);
	exg_code_end(&profile->code);
	exg_target_close(profile->target);
	exg_bare_stop();
}

bool exg_capture(const struct exg_capture_request *request, struct exg_capture_outcome *outcome,
                 struct exg_error *error)
{
	struct profiler profiler = {
		.profile = {request, .target = exg_target_open(NULL, NULL, error)}};
	struct exg_run_profile *profile = &profiler.profile;
	struct exg_ending ending;
	const bool started =
		profile->target && exg_bare_start(error) &&
		(request->command ? exg_sampler_launch(request->command, error)
	                          : exg_sampler_attach(request->process, request->seconds, error));

	if (started) {
		exg_code_start(&profile->code);
		*EXG_PUSH(&profile->loops) = (struct exg_hot_loop){0};
		*EXG_PUSH(&profile->claims) = (struct exg_claim){0};
		sample_to_the_end(&profiler);
		exg_sampler_end(&ending);
		*outcome = (struct exg_capture_outcome){
			.status = ending.status,
			.seconds = fmax(ending.seconds, profile->seconds),
			.obstacle = ending.obstacle};
		exg_profile_write(profile, outcome);
	}
	free_profiler(&profiler);
	return started;
}
