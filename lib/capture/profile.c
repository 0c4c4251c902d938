#include "capture/profile.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "capture/process.h"

/* Samples outside the known loops are counted for each region of this many bytes of code. */
enum { REGION_BYTES = 1024, FEWEST_SAMPLES = 4 };

/* Shares of the samples. */
#define WARM_REGION 0.01
#define HOT_REGION 0.04
#define WORTH_A_ROW 0.01
#define WORTH_A_MISSED_ROW 0.05

/* A loop is captured again when its time has grown by a factor, and to at least some seconds, since
 * a program's first moments, with tables still empty, are not typical. */
#define GROWTH 12.0
#define SECONDS_TO_BE_TYPICAL 0.15
#define GROWTH_AFTER_POOR_CAPTURE 2.0

/* What a capture is for decides how much time all of them may have taken before it: so many
 * seconds, and a share of the time that the program has had. One takes 0.02 to 0.3 s. */
enum urgency { TO_REFINE, FOR_HOT_CODE, FOR_WANTED_CODE };
static const struct {
	double seconds, share;
} budgets[] = {[TO_REFINE] = {0.4, 0.3}, [FOR_HOT_CODE] = {1, 0.4}, [FOR_WANTED_CODE] = {2, 1}};

/* Instructions in a recording that there is no need to better. */
#define AMPLE_WORK 20000

struct region {
	double seconds;
	unsigned samples, samples_needed;
};

struct sampled_place {
	uint64_t image;
	uint64_t address;
	double seconds;
};

struct profiler {
	struct exg_profile *profile;
	struct exg_map region_numbers;
	struct {
		struct region *items;
		size_t count, capacity;
	} regions;
	struct {
		struct sampled_place *items;
		size_t count, capacity;
	} visits;
	size_t last_loop; /* plus 1: the one whose own code was last sampled */
	double started, spent;
};

static bool is_closer(const struct profiler *profiler, size_t loop, size_t than,
                      enum exg_closeness closeness)
{
	const struct exg_hot_loop *loops = profiler->profile->loops.items;

	/* Of two loops that call one function, the one last seen is the likelier caller. */
	if (closeness != EXG_OWN &&
	    (profiler->last_loop == loop + 1 || profiler->last_loop == than + 1))
		return profiler->last_loop == loop + 1;
	return closeness == EXG_OWN
	               ? loops[loop].snapshot.own_bytes < loops[than].snapshot.own_bytes
	               : loops[loop].seconds > loops[than].seconds;
}

/* Adds the visit's time to the innermost loop that it belongs to, if there is one. */
static struct exg_hot_loop *credit(struct profiler *profiler, struct sampled_place visit,
                                   enum exg_closeness *closest)
{
	struct exg_hot_loop *loops = profiler->profile->loops.items;
	size_t best = 0;

	*closest = EXG_UNRELATED;
	for (size_t i = 0; i < profiler->profile->loops.count; i++) {
		enum exg_closeness closeness =
			exg_snapshot_closeness(&loops[i].snapshot, visit.address);

		if (loops[i].image == visit.image && closeness &&
		    (closeness > *closest ||
		     (closeness == *closest && is_closer(profiler, i, best, closeness)))) {
			*closest = closeness;
			best = i;
		}
	}
	if (!*closest)
		return NULL;
	if (*closest == EXG_OWN)
		profiler->last_loop = best + 1;
	loops[best].seconds += visit.seconds;
	return &loops[best];
}

static bool is_due_again(const struct exg_hot_loop *loop)
{
	if (loop->snapshot.quality > EXG_SNAPSHOT_REFUSED && loop->snapshot.work < AMPLE_WORK)
		return loop->seconds > GROWTH_AFTER_POOR_CAPTURE * loop->captured_at;
	return loop->seconds > GROWTH * loop->captured_at && loop->seconds > SECONDS_TO_BE_TYPICAL;
}

/* The later one is the more typical, unless it came at an unlucky moment. */
static bool should_replace(const struct exg_snapshot *old, const struct exg_snapshot *new)
{
	if (new->quality != old->quality)
		return new->quality > old->quality;
	return new->work >= old->work || new->work >= AMPLE_WORK;
}

static void keep(struct profiler *profiler, struct exg_snapshot *snapshot,
                 const struct exg_sample *sample, double seconds)
{
	struct exg_profile *profile = profiler->profile;
	struct exg_hot_loop *loop = NULL;

	for (size_t i = 0; i < profile->loops.count; i++)
		if (profile->loops.items[i].image == sample->image &&
		    profile->loops.items[i].snapshot.head == snapshot->head)
			loop = &profile->loops.items[i];
	if (!loop) {
		loop = EXG_PUSH(&profile->loops);
		*loop = (struct exg_hot_loop){.image = sample->image, .seconds = seconds};
	}
	loop->captured_at = loop->seconds;
	if (!should_replace(&loop->snapshot, snapshot)) {
		exg_snapshot_free(snapshot);
		return;
	}
	exg_snapshot_free(&loop->snapshot);
	exg_place_free(&loop->place);
	loop->snapshot = *snapshot;
	exg_place_find(&loop->place, sample->thread, snapshot->head, snapshot->closing,
	               profile->function);
}

/* `seconds` is the time that the sampled code has had so far. */
static bool capture(struct profiler *profiler, const struct exg_sample *sample, double seconds,
                    enum urgency urgency)
{
	const double started = exg_now();
	const double had = started - profiler->started - profiler->spent;
	struct exg_sample held = *sample;
	struct exg_samples others = {0};
	struct exg_snapshot snapshot;

	if ((sample->system_call != EXG_NO_SYSTEM_CALL && (int64_t)sample->state.general[0] < 0) ||
	    profiler->spent > budgets[urgency].seconds + budgets[urgency].share * had ||
	    !exg_sampler_hold(&held, &others))
		return false;
	free(others.items);
	exg_snapshot_take(&snapshot, profiler->profile->target, sample->thread, &held.state);
	keep(profiler, &snapshot, sample, seconds);
	profiler->spent += exg_now() - started;
	return true;
}

static bool is_in_wanted_function(const struct profiler *profiler, const struct exg_sample *sample)
{
	struct exg_code_place place = {0};

	exg_place_find(&place, sample->thread, sample->state.rip, sample->state.rip,
	               profiler->profile->function);
	exg_place_free(&place);
	return place.is_wanted;
}

static void visit_unknown_code(struct profiler *profiler, const struct exg_sample *sample)
{
	const bool wanted = profiler->profile->function && is_in_wanted_function(profiler, sample);
	const uint64_t key[] = {sample->image, sample->state.rip / REGION_BYTES, wanted};
	const size_t number = exg_map_add(&profiler->region_numbers, key, sizeof key);

	if (number == profiler->regions.count)
		*EXG_PUSH(&profiler->regions) =
			(struct region){.samples_needed = wanted ? 1 : FEWEST_SAMPLES};

	struct region *region = &profiler->regions.items[number];

	region->seconds += sample->seconds;

	const double share = region->seconds / profiler->profile->seconds;
	const enum urgency urgency = wanted               ? FOR_WANTED_CODE
	                             : share < HOT_REGION ? TO_REFINE
	                                                  : FOR_HOT_CODE;

	if (++region->samples < region->samples_needed || (!wanted && share < WARM_REGION) ||
	    !capture(profiler, sample, region->seconds, urgency))
		return;
	/* Each try in a region takes more samples than the last, in case it finds nothing. */
	*region = (struct region){.samples_needed = region->samples_needed * 3 / 2 + 1};
}

static void take_sample(struct profiler *profiler, const struct exg_sample *sample)
{
	const struct sampled_place visit = {sample->image, sample->state.rip, sample->seconds};
	enum exg_closeness closeness;

	profiler->profile->seconds += sample->seconds;
	*EXG_PUSH(&profiler->visits) = visit;

	struct exg_hot_loop *loop = credit(profiler, visit, &closeness);

	if (closeness <= EXG_NEARBY) {
		visit_unknown_code(profiler, sample);
		return;
	}
	const size_t number = (size_t)(loop - profiler->profile->loops.items);

	/* A sample in a function that it calls may show another caller to be the hot one. */
	if ((closeness == EXG_CALLED || (closeness == EXG_OWN && loop->place.is_wanted)) &&
	    is_due_again(loop) && capture(profiler, sample, sample->seconds, TO_REFINE)) {
		loop = &profiler->profile->loops.items[number];
		loop->captured_at = loop->seconds;
	}
}

static int by_falling_share(const void *a, const void *b)
{
	double first = ((const struct exg_hot_loop *)a)->share;
	double second = ((const struct exg_hot_loop *)b)->share;

	return (first < second) - (first > second);
}

static void free_loop(struct exg_hot_loop *loop)
{
	exg_snapshot_free(&loop->snapshot);
	exg_place_free(&loop->place);
}

/* Goes through the samples again, now that all the loops are known. */
static void rank(struct profiler *profiler)
{
	struct exg_profile *profile = profiler->profile;
	struct exg_hot_loop *loops = profile->loops.items;
	enum exg_closeness closeness;
	size_t kept = 0;

	if (!profile->loops.count)
		return;
	for (size_t i = 0; i < profile->loops.count; i++)
		loops[i].seconds = 0;
	for (size_t i = 0; i < profiler->visits.count; i++)
		credit(profiler, profiler->visits.items[i], &closeness);
	for (size_t i = 0; i < profile->loops.count; i++)
		loops[i].share = loops[i].seconds / profile->seconds;
	qsort(loops, profile->loops.count, sizeof *loops, by_falling_share);
	for (size_t i = 0; i < profile->loops.count; i++) {
		const bool missed = loops[i].snapshot.quality == EXG_SNAPSHOT_MISSED;
		const double least = missed              ? WORTH_A_MISSED_ROW
		                     : profile->function ? 0
		                                         : WORTH_A_ROW;

		if (!loops[i].place.is_wanted && !profile->hottest_unwanted.length)
			exg_buffer_puts(&profile->hottest_unwanted, loops[i].place.name.data);
		if (loops[i].place.is_wanted && loops[i].share >= least)
			loops[kept++] = loops[i];
		else
			free_loop(&loops[i]);
	}
	profile->loops.count = kept;
}

bool exg_profile_run(struct exg_profile *profile, char *const *command, struct exg_error *error)
{
	struct profiler profiler = {.profile = profile};
	struct exg_sample sample;

	if (!exg_bare_start(error) || !exg_sampler_launch(command, error)) {
		exg_bare_stop();
		return false;
	}
	profiler.started = exg_now();
	while (exg_sampler_next(0.0002 + 0.002 * (exg_now() - profiler.started), &sample))
		take_sample(&profiler, &sample);
	exg_sampler_end(&profile->ending);
	exg_bare_stop();
	rank(&profiler);
	exg_map_free(&profiler.region_numbers);
	free(profiler.regions.items);
	free(profiler.visits.items);
	return true;
}

void exg_profile_free(struct exg_profile *profile)
{
	for (size_t i = 0; i < profile->loops.count; i++)
		free_loop(&profile->loops.items[i]);
	free(profile->loops.items);
	exg_buffer_free(&profile->hottest_unwanted);
}
