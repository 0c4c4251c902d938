/* The sampling loop, and the choice of when to hold the program for a closer look. */
#include "capture/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/clock.h"

/* In seconds. Samples come in pairs, a window apart. The pairs start close together, for the sake
 * of short programs, and grow apart with the time that the program has had. */
#define SHORTEST_WINDOW 0.00012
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
#define HOT 0.04
#define MAIN 0.15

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
#define TIMING_PAUSE 0.015
/* No core retires more instructions in a second. */
#define FASTEST_WORK 6e10

/* What a hold is for decides how much time all of them may have taken before it: so many seconds,
 * and a share of the time that the program has had. One takes 0.01 to 0.5 s. */
enum urgency { TO_REFINE, FOR_HOT_CODE, FOR_MAIN_CODE };
static const struct {
	double seconds, share, lab_seconds;
} budgets[] = {
	[TO_REFINE] = {0.5, 0.03, 0.05},
	[FOR_HOT_CODE] = {1.2, 0.04, 0.08},
	[FOR_MAIN_CODE] = {2, 0.05, 0.4},
};

struct region {
	double seconds;
	unsigned samples, samples_needed;
};

struct profiler {
	struct exg_profile profile;
	struct exg_map region_numbers;
	EXG_LIST(struct region) regions;
	double started, spent, warm_at; /* by the wall clock */
	double timed_at;                /* in the run's CPU seconds */
	unsigned short seed[3];
};

static const struct exg_visit *last_visit(const struct exg_profile *profile)
{
	return &profile->visits.items[profile->visits.count - 1];
}

/* A call that the kernel is about to restart has no result yet. */
static bool has_result(const struct exg_sample *sample)
{
	return sample->state.general[EXG_RAX] + 516 > 4;
}

void exg_profile_add(struct exg_profile *profile, struct exg_stop *stop)
{
	const struct exg_sample *sample = &stop->sample;
	const long call = sample->system_call;
	struct exg_visit *visit = EXG_PUSH(&profile->visits);
	const size_t below = EXG_RED_ZONE / sizeof *stop->stack;

	stop->location = exg_code_locate(&profile->code, sample, sample->state.rip);
	if (!exg_peek(sample->thread, sample->state.general[EXG_RSP] - EXG_RED_ZONE, stop->stack,
	              sizeof stop->stack))
		memset(stop->stack, 0, sizeof stop->stack);
	*visit = (struct exg_visit){.location = stop->location,
	                            .caller = exg_code_find_caller(&profile->code, sample,
	                                                           stop->stack + below,
	                                                           EXG_STACK_WORDS - below),
	                            .thread = sample->thread,
	                            .kernel = call != EXG_NO_SYSTEM_CALL ? call
	                                      : sample->in_fault         ? EXG_PAGE_FAULT
	                                                                 : EXG_USER_CODE,
	                            .seconds = sample->seconds,
	                            .at = profile->seconds,
	                            .faults = (double)sample->faults};
	visit->loop = exg_loop_of(profile, visit);
	profile->seconds += sample->seconds;
	profile->code.locations.items[stop->location].seconds += sample->seconds;
	profile->loops.items[visit->loop].seconds += sample->seconds;
	/* A futex is waited on in a loop, which would never end if that were pretended. */
	if (call >= 0 && call < EXG_SYSTEM_CALLS && call != SYS_futex && has_result(sample)) {
		profile->answers.known[call] = true;
		profile->answers.results[call] = sample->state.general[EXG_RAX];
	}
}

static bool is_in_wanted_function(struct exg_profile *profile, size_t location)
{
	struct exg_source source = {0};

	if (!profile->request->function)
		return false;
	exg_code_describe(&profile->code, location, false, profile->request->function, &source);

	const bool is_wanted = source.is_wanted;

	exg_source_clear(&source);
	return is_wanted;
}

static bool can_afford(const struct profiler *profiler, enum urgency urgency)
{
	const double had = exg_now() - profiler->started - profiler->spent;

	return profiler->spent <= budgets[urgency].seconds + budgets[urgency].share * had;
}

static enum urgency urgency_of(double share, bool wanted)
{
	return wanted || share >= MAIN ? FOR_MAIN_CODE : share >= HOT ? FOR_HOT_CODE : TO_REFINE;
}

static bool explore(struct profiler *profiler, struct exg_stop *stop, bool wanted)
{
	struct exg_profile *profile = &profiler->profile;
	const struct exg_location *location = &profile->code.locations.items[stop->location];
	const uint64_t key[] = {location->module, location->linked / REGION_BYTES, wanted};
	const size_t number = exg_map_add(&profiler->region_numbers, key, sizeof key);

	if (number == profiler->regions.count)
		*EXG_PUSH(&profiler->regions) =
			(struct region){.samples_needed = wanted ? 1 : FEWEST_SAMPLES};

	struct region *region = &profiler->regions.items[number];
	const double share = (region->seconds += stop->sample.seconds) / profile->seconds;

	if (++region->samples < region->samples_needed || (!wanted && share < WARM) ||
	    !can_afford(profiler, wanted        ? FOR_MAIN_CODE
	                          : share < HOT ? TO_REFINE
	                                        : FOR_HOT_CODE))
		return false;
	/* Each try in a region takes more samples than the last, in case it finds nothing. */
	*region = (struct region){.samples_needed = 2 * region->samples_needed};
	exg_capture_loop(profile, stop, 0);
	return true;
}

static bool is_due_for_capture(const struct exg_loop *loop)
{
	bool is_good = false, is_studied = false, has_pace = loop->paced < PACED_WINDOWS;

	for (size_t i = 0; i < loop->snapshots.count; i++) {
		const struct exg_snapshot *snapshot = &loop->snapshots.items[i];

		is_good |= snapshot->quality == EXG_REFUSED || snapshot->work >= EXG_AMPLE_WORK;
		is_studied |= snapshot->is_studied;
		has_pace |=
			snapshot->is_studied &&
			(snapshot->pace == 0 || fabs(snapshot->pace - loop->pace) < log(NEW_PACE));
	}
	if (loop->snapshots.count >= MOST_SNAPSHOTS)
		return false;
	if (!is_good || (!is_studied && loop->seconds > WORTH_A_STUDY))
		return loop->seconds > GROWTH_AFTER_POOR_CAPTURE * loop->captured_at;
	return is_studied && (loop->seconds > GROWTH * loop->captured_at ||
	                      (!has_pace && loop->seconds > loop->captured_at + WORTH_A_STUDY));
}

/* What an outer counter stands for may change, and is checked now and then. */
static bool is_well_counted(const struct exg_loop *loop)
{
	return exg_has_counter(loop) &&
	       (loop->odometer.weight == 0 || loop->seconds < 4 * loop->surveyed_at);
}

/* True if it held the thread for a closer look. */
static bool look_closer(struct profiler *profiler, struct exg_stop *stop)
{
	struct exg_profile *profile = &profiler->profile;
	const size_t number = last_visit(profile)->loop;
	struct exg_loop *loop = &profile->loops.items[number];
	const struct exg_claim *claim = exg_claim_of(profile, number, stop->location);

	if (!stop->location ||
	    (stop->sample.system_call != EXG_NO_SYSTEM_CALL && !has_result(&stop->sample)))
		return false;

	const bool wanted = is_in_wanted_function(profile, stop->location);
	const double share = loop->seconds / profile->seconds;
	const enum urgency urgency = urgency_of(share, wanted);

	if (!claim || claim->closeness == EXG_IN_GAP)
		return explore(profiler, stop, wanted);
	if ((share >= WARM || wanted) && is_due_for_capture(loop) &&
	    can_afford(profiler, urgency)) {
		loop->captured_at = loop->seconds;
		exg_capture_loop(profile, stop,
		                 loop->seconds > WORTH_A_STUDY ? budgets[urgency].lab_seconds : 0);
		return true;
	}
	if (urgency == TO_REFINE || is_well_counted(loop) || !can_afford(profiler, FOR_HOT_CODE) ||
	    profile->seconds <
	            profiler->timed_at + fmax(TIMING_PAUSE, TIMING_GROWTH * profiler->timed_at))
		return false;
	profiler->timed_at = profile->seconds;
	exg_time_loop(profile, stop, number);
	return true;
}

static void add_window(struct exg_profile *profile, struct exg_loop *loop,
                       const struct exg_stop stops[2], const struct exg_reading readings[2])
{
	const struct exg_mix *mix = &profile->mixes.items[loop->mix];
	struct exg_window window = {.mix = loop->mix,
	                            .seconds = stops[1].sample.clock - stops[0].sample.clock,
	                            .at = profile->seconds,
	                            .weight = stops[0].sample.seconds + stops[1].sample.seconds};

	/* The longer a window is, the less its stops add to it; but it must stay in the nest. */
	loop->window = fmax(0.8 * loop->window, SHORTEST_WINDOW);
	window.amount = exg_odometer_advance(&loop->odometer, stops, readings, &window.steps);
	if (window.amount < 0 || window.seconds <= 0 ||
	    window.amount / mix->amount * mix->work > FASTEST_WORK * window.seconds)
		return;
	*EXG_PUSH(&profile->windows) = window;
	loop->counted_since_survey++;
	loop->window = fmin(1.4 * loop->window, LONGEST_WINDOW);
	if (mix->counting != EXG_BY_COUNTER || window.steps < PACED_WINDOWS)
		return;
	loop->paced += loop->paced < PACED_WINDOWS;
	loop->pace += (log(window.seconds / window.amount) - loop->pace) / loop->paced;
	if (loop->paced == PACED_WINDOWS && loop->snapshots.count &&
	    loop->snapshots.items[loop->snapshots.count - 1].pace == 0)
		loop->snapshots.items[loop->snapshots.count - 1].pace = loop->pace;
}

/* Stops the thread again, and reads the odometers of the loops that it was in at both stops. */
static void time_window(struct profiler *profiler, struct exg_stop stops[2])
{
	enum { MOST_LOOPS = 8 };
	struct exg_profile *profile = &profiler->profile;
	struct {
		size_t loop;
		bool is_read;
		struct exg_reading readings[2];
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

	const bool is_warm = exg_now() >= profiler->warm_at;
	const double window =
		fmax(profile->loops.items[last_visit(profile)->loop].window, SHORTEST_WINDOW);

	stops[1].sample = stops[0].sample;
	if (!exg_sampler_again(window * (0.75 + erand48(profiler->seed) / 2), &stops[1].sample))
		return;
	exg_profile_add(profile, &stops[1]);
	for (size_t i = 0; is_warm && i < count; i++) {
		struct exg_loop *loop = &profile->loops.items[watched[i].loop];
		const struct exg_claim *claim =
			exg_claim_of(profile, watched[i].loop, stops[1].location);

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
	struct exg_profile *profile = &profiler->profile;
	struct exg_stop stops[2];

	profiler->started = exg_now();
	for (;;) {
		const double pause =
			fmin(SHORTEST_PAUSE + PAUSE_GROWTH * profile->seconds, LONGEST_PAUSE);

		/* The pause varies, so that it cannot fall into step with the program. */
		if (!exg_sampler_next(pause * (0.5 + erand48(profiler->seed)), &stops->sample))
			return;
		exg_profile_add(profile, stops);

		const double before = exg_now();

		if (look_closer(profiler, stops)) {
			profiler->spent += exg_now() - before;
			profiler->warm_at = exg_now() + COOLING * (exg_now() - before);
		} else {
			time_window(profiler, stops);
		}
	}
}

static void free_profiler(struct profiler *profiler)
{
	struct exg_profile *profile = &profiler->profile;

	for (struct exg_loop *loop = profile->loops.items;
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
	struct exg_profile *profile = &profiler.profile;
	struct exg_ending ending;
	const bool started =
		profile->target && exg_bare_start(error) &&
		(request->command ? exg_sampler_launch(request->command, error)
	                          : exg_sampler_attach(request->process, request->seconds, error));

	if (started) {
		exg_code_start(&profile->code);
		*EXG_PUSH(&profile->loops) = (struct exg_loop){0};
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
