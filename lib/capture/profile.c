/* The sampling loop, and the choice of when to hold the program for a closer look. */
#include "capture/profile.h"

#include "capture/cycle.h"

/* In seconds. Stops come in bursts, a window apart. The bursts start close together, for the sake
 * of short programs, and grow apart with the time that the program has had. */
#define SHORTEST_PAUSE 0.0002
#define LONGEST_PAUSE 0.025
#define PAUSE_GROWTH 0.001
enum { BURST = 4 };
/* After a hold, caches are cold for so many seconds, and a share of its time. */
#define COLD_SECONDS 0.002
#define COOLING 0.03

/* Samples outside the known loops are counted for each region of this many bytes of code. */
enum { REGION_BYTES = 1024, FEWEST_SAMPLES = 3 };
/* Shares of the run so far. */
#define WARM 0.01
#define HOT 0.03

/* A loop is recorded once it has had some seconds, and studied when it has had more. It is studied
 * again when it becomes a main loop, when its seconds have grown by a factor, and when its pace has
 * changed, since a program's first moments, with tables still empty, are not typical. */
#define WORTH_A_RECORDING 0.004
#define WORTH_A_STUDY 0.025
#define MAIN 0.7 /* of the hottest loop's seconds */
#define GROWTH 10.0
/* A main loop that has run this many times as long as the last one had is studied at any cost. */
#define NEW_RECORD 3.5
#define GROWTH_AFTER_POOR_CAPTURE 2.0
#define NEW_PACE 1.8
enum { MOST_SNAPSHOTS = 7 };
/* A loop without a counter is surveyed whenever its time has grown by a share, and some seconds. */
#define SURVEY_GROWTH 0.3
#define SURVEY_PAUSE 0.02

/* A hold takes 0.01 to 0.5 s. Each kind may take some seconds at once, some more in the course of
 * the program's first seconds, and a share of its time. */
struct budget {
	double at_once, later, share;
	double spent;
};

/* By rank: the share of the budget up to which a loop is first captured as such, and again; and the
 * lab's seconds. */
static const struct {
	double first, again, lab_seconds;
} efforts[] = {
	[EXG_BRIEF_LOOP] = {0.4, 0.3, 0},
	[EXG_LESSER_LOOP] = {1.25, 0.3, 0.05},
	[EXG_MAIN_LOOP] = {0.8, 0.6, 0.4},
};

struct code_region {
	double seconds;
	unsigned samples, samples_needed;
};

/* All of it lasts until the process ends. */
static struct exg_run_profile profile;
static struct budget surveys = {0.15, 0.7, 0.005, 0}, captures = {0.5, 0.6, 0.005, 0};
static struct exg_map region_numbers;
static EXG_LIST(struct code_region) regions;
static double started, warm_at; /* by the wall clock */
static double record;           /* the seconds that the last main loop had when it was studied */

static size_t sampled_loop(void)
{
	return profile.visits.items[profile.visits.count - 1].loop;
}

/* The share of the budget that has been used. */
static double used(const struct budget *budget)
{
	const double had = exg_now() - started - surveys.spent - captures.spent;

	return budget->spent /
	       (budget->at_once + budget->later * had / (had + 0.5) + budget->share * had);
}

static void charge(struct budget *budget, double since)
{
	const double now = exg_now();

	budget->spent += now - since;
	warm_at = now + COLD_SECONDS + COOLING * (now - since);
}

static bool survey(struct exg_stop *stop, enum exg_reach reach)
{
	const double before = exg_now();

	exg_time_loop(&profile, stop, sampled_loop(), reach);
	charge(&surveys, before);
	return true;
}

static bool is_in_wanted_function(size_t location)
{
	return profile.request->function && exg_code_source(&profile.code, location)->is_wanted;
}

static bool explore(struct exg_stop *stop, bool wanted)
{
	const struct exg_location *location = &profile.code.locations.items[stop->location];
	const uint64_t key[] = {location->module, location->linked / REGION_BYTES, wanted};
	const size_t number = exg_map_add(&region_numbers, key, sizeof key);

	if (number == regions.count)
		*EXG_PUSH(&regions) =
			(struct code_region){.samples_needed = wanted ? 1 : FEWEST_SAMPLES};

	struct code_region *region = &regions.items[number];
	const double share =
		wanted ? 1 : (region->seconds += stop->sample.seconds) / profile.seconds;

	if (++region->samples < region->samples_needed || share < WARM ||
	    used(&surveys) > 0.8 + 2 * sqrt(share))
		return false;
	/* Each try in a region takes more samples than the last, in case it finds nothing. */
	*region = (struct code_region){.samples_needed = 2 * region->samples_needed};
	return survey(stop,
	              region->samples_needed > 4 * FEWEST_SAMPLES ? EXG_FOR_SURVEY : EXG_GLANCE);
}

static enum exg_rank rank_of(const struct exg_hot_loop *loop)
{
	for (size_t i = 1; loop->seconds > WORTH_A_STUDY && i < profile.loops.count; i++)
		if (loop->seconds < MAIN * profile.loops.items[i].seconds)
			return EXG_LESSER_LOOP;
	return loop->seconds > WORTH_A_STUDY ? EXG_MAIN_LOOP : EXG_BRIEF_LOOP;
}

/* The share of the budget up to which the loop is captured now; -1 if it is not due. */
static double urgency(const struct exg_hot_loop *loop, enum exg_rank rank)
{
	bool is_first = true, is_good = rank == EXG_LESSER_LOOP,
	     has_pace = loop->paced < EXG_PACED_WINDOWS;

	for (size_t i = 0; i < loop->snapshots.count; i++) {
		const struct exg_snapshot *snapshot = &loop->snapshots.items[i];

		is_first &= snapshot->rank < rank;
		is_good |= (loop->is_large && snapshot->work) || snapshot->quality == EXG_REFUSED ||
		           snapshot->work >= EXG_AMPLE_WORK;
		has_pace |=
			snapshot->rank >= rank &&
			(snapshot->pace == 0 || fabs(snapshot->pace - loop->pace) < log(NEW_PACE));
	}
	if (loop->snapshots.count >= MOST_SNAPSHOTS)
		return -1;
	if (is_first && loop->seconds > 1.2 * loop->captured_at)
		return rank == EXG_MAIN_LOOP && loop->seconds > NEW_RECORD * record
		               ? INFINITY
		               : efforts[rank].first;
	if (loop->seconds > (is_good ? GROWTH : GROWTH_AFTER_POOR_CAPTURE) * loop->captured_at ||
	    (!has_pace && loop->seconds > loop->captured_at + WORTH_A_STUDY))
		return efforts[rank].again;
	return -1;
}

/* What an outer counter stands for may change, and is checked now and then. */
static bool is_due_for_survey(const struct exg_hot_loop *loop)
{
	if (exg_has_counter(loop))
		return loop->odometer.weight != 0 &&
		       loop->seconds > 5 * loop->surveyed_at + SURVEY_PAUSE;
	return loop->seconds > (1 + SURVEY_GROWTH) * loop->surveyed_at +
	                               (loop->surveys ? SURVEY_PAUSE : loop->surveyed_at);
}

/* True if it held the thread. */
static bool look_closer(struct exg_stop *stop)
{
	struct exg_hot_loop *loop = &profile.loops.items[sampled_loop()];
	const bool wanted = is_in_wanted_function(stop->location);

	if (!stop->location || stop->sample.will_restart ||
	    exg_is_in_vdso(&profile.code, stop->location))
		return false;
	if (!sampled_loop())
		return explore(stop, wanted);

	const double share = wanted ? 1 : loop->seconds / profile.seconds, before = exg_now();
	enum exg_rank rank =
		wanted && loop->seconds > WORTH_A_STUDY ? EXG_MAIN_LOOP : rank_of(loop);

	if (share >= HOT && is_due_for_survey(loop) &&
	    used(&surveys) <= (!loop->surveys         ? 1.3
	                       : rank < EXG_MAIN_LOOP ? 0.6
	                       : loop->surveys == 1   ? 1.6
	                                              : 1)) {
		loop->surveyed_at = loop->seconds; /* also if the trace shows another loop */
		return survey(stop, loop->surveys ? EXG_FOR_SURVEY : EXG_GLANCE);
	}
	if (rank == EXG_MAIN_LOOP && !wanted && loop->seconds > 2 * WORTH_A_STUDY &&
	    used(&captures) > urgency(loop, rank))
		rank = EXG_LESSER_LOOP;
	/* A large loop is dear to record, and the first ones of a program often only fill its
	 * tables. */
	if (share < (rank == EXG_BRIEF_LOOP ? WARM : HOT) ||
	    used(&captures) > urgency(loop, rank) ||
	    (!wanted &&
	     loop->seconds < (loop->is_large && rank != EXG_LESSER_LOOP ? 2 * WORTH_A_STUDY
	                                                                : WORTH_A_RECORDING)))
		return false;
	loop->captured_at = loop->seconds;
	record = rank == EXG_MAIN_LOOP ? loop->seconds : record;
	exg_capture_loop(&profile, stop, rank, efforts[rank].lab_seconds);
	charge(&captures, before);
	return true;
}

/* Pauses vary, so that they cannot fall into step with the program. */
static double about(double seconds)
{
	return seconds * (0.7 + 0.6 * drand48());
}

static void sample_burst(struct exg_stop *stop)
{
	for (int i = 0;; i++) {
		exg_profile_add(&profile, stop);
		/* A window that is looked at in hindsight must not begin with cold caches either.
		 */
		if ((exg_now() >= warm_at || !sampled_loop()) && look_closer(stop))
			return;
		exg_odometers_read(&profile, stop, i > 0 && exg_now() >= warm_at);

		const double window = sampled_loop() ? profile.loops.items[sampled_loop()].window
		                                     : SHORTEST_PAUSE;

		if (i + 1 == BURST || !exg_sampler_again(about(window), &stop->sample))
			return;
	}
}

bool exg_capture(const struct exg_capture_request *request, struct exg_capture_outcome *outcome,
                 struct exg_error *error)
{
	double pause = SHORTEST_PAUSE;
	struct exg_ending ending;
	struct exg_stop stop;

	profile = (struct exg_run_profile){request, .target = exg_target_open(NULL, NULL, error)};
	if (!profile.target || !exg_bare_start(error) ||
	    !exg_sampler_start(request->command, request->process, request->seconds, error))
		return false;
	exg_code_start(&profile.code, request->function);
	*EXG_PUSH(&profile.loops) = (struct exg_hot_loop){0};
	*EXG_PUSH(&profile.claims) = (struct exg_claim){0};
	for (started = exg_now(); exg_sampler_next(about(pause), &stop.sample);) {
		sample_burst(&stop);
		pause = fmin(SHORTEST_PAUSE + PAUSE_GROWTH * pow(profile.seconds, 1.5),
		             LONGEST_PAUSE);
	}
	exg_sampler_end(&ending);
	exg_bare_stop();
	*EXG_PUSH(&profile.cycles) = exg_cycle_seconds();
	*outcome = (struct exg_capture_outcome){.status = ending.status,
	                                        .seconds = fmax(ending.seconds, profile.seconds),
	                                        .obstacle = ending.obstacle};
	exg_profile_write(&profile, outcome);
	return true;
}
