/* The sampling loop, and the choice of when to hold the program for a closer look. */
#include "capture/profile.h"

#include <sched.h>

/* In seconds. Stops come in bursts, a window apart. The bursts start close together, for the sake
 * of short programs, and grow apart: a stop keeps a thread waiting for up to 0.3 ms. */
#define SHORTEST_PAUSE 0.0002
#define USUAL_PERIOD 0.003
#define LONGEST_PERIOD 0.05
enum { BURST = 4 };
/* After a hold, caches are cold for so many seconds, and a share of its time. */
#define COLD_SECONDS 0.002
#define COOLING 0.03

/* The core is read whenever the run has grown by so many seconds, and by that share. */
#define READING_PAUSE 0.02

/* Samples outside the known loops are counted for each region of code. */
enum { FEWEST_SAMPLES = 3 };
/* Shares of the run so far. */
#define WARM 0.01
#define HOT 0.035
#define VERY_HOT 0.1

/* A loop is recorded once it has had some seconds, and studied when it has had more. A large one is
 * dear to record, and a program's first ones often only fill its tables. */
#define WORTH_A_RECORDING 0.004
#define WORTH_A_STUDY 0.025
#define WORTH_A_LARGE_STUDY 0.05
#define MAIN 0.7 /* of the hottest loop's seconds */
/* A main loop that has run this many times as long as the last one had is studied at any cost. */
#define NEW_RECORD 3.5
/* A loop's first moments are not typical, so it is captured again when its seconds have grown by a
 * factor, and when its pace has changed by one. */
#define GROWTH 10.0
#define GROWTH_AFTER_POOR_CAPTURE 2.0
#define NEW_PACE 1.8
enum { MOST_SNAPSHOTS = 7 };
/* A loop without a counter is surveyed whenever its time has grown by a share, and some seconds.
 * A large one takes long to warm its caches again. */
#define SURVEY_GROWTH 0.3
#define LARGE_SURVEY_GROWTH 0.6
#define SURVEY_PAUSE 0.02

/* A hold takes 0.01 to 0.5 s. Each kind may take some seconds at once, some more in the course of
 * the program's first seconds, and a share of its time. */
struct budget {
	double at_once, later, share;
	double spent;
};

/* By a loop's rank: the shares of the budgets up to which it is first captured at that rank,
 * captured again, and surveyed again; and the lab's seconds. */
static const struct {
	double first, again, surveyed, lab_seconds;
} efforts[] = {
	[EXG_BRIEF_LOOP] = {0.25, 0.2, 0.6, 0},
	[EXG_LESSER_LOOP] = {1.15, 0.3, 0.6, 0.05},
	[EXG_MAIN_LOOP] = {0.8, 0.6, 1, 0.4},
};
/* So much more goes to a loop's first survey, and to a very hot one's second and its first study.
 */
#define OVERDRAFT 0.6

struct code_region {
	double seconds;
	unsigned samples, samples_needed;
};

/* All of it lasts until the process ends. */
static struct exg_run_profile profile;
static struct budget surveys = {0.15, 0.7, 0.005, 0}, captures = {0.45, 0.5, 0.005, 0};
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

static bool explore(struct exg_stop *stop, bool wanted)
{
	const struct exg_location *location = &profile.code.locations.items[stop->location];
	const uint64_t key[] = {location->module, location->linked / EXG_REGION_BYTES, wanted};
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

static enum exg_loop_rank rank_of(const struct exg_hot_loop *loop)
{
	for (size_t i = 1; loop->seconds > WORTH_A_STUDY && i < profile.loops.count; i++)
		if (loop->seconds < MAIN * profile.loops.items[i].seconds)
			return EXG_LESSER_LOOP;
	return loop->seconds > WORTH_A_STUDY ? EXG_MAIN_LOOP : EXG_BRIEF_LOOP;
}

static bool is_very_hot(const struct exg_hot_loop *loop)
{
	return loop->seconds > VERY_HOT * profile.seconds;
}

static bool is_due_again(const struct exg_hot_loop *loop, enum exg_loop_rank rank)
{
	bool is_good = rank == EXG_LESSER_LOOP, has_pace = loop->paced < EXG_PACED_WINDOWS;

	EXG_EACH (snapshot, &loop->snapshots) {
		is_good |= snapshot->quality == EXG_REFUSED ||
		           snapshot->work >= (loop->is_large ? 1 : EXG_AMPLE_WORK);
		has_pace |=
			snapshot->rank >= rank &&
			(snapshot->pace == 0 || fabs(snapshot->pace - loop->pace) < log(NEW_PACE));
	}
	return loop->seconds > (is_good ? GROWTH : GROWTH_AFTER_POOR_CAPTURE) * loop->captured_at ||
	       (!has_pace && loop->seconds > loop->captured_at + WORTH_A_STUDY);
}

static bool is_due_for_capture(const struct exg_hot_loop *loop, enum exg_loop_rank rank)
{
	if (loop->snapshots.count >= MOST_SNAPSHOTS || loop->seconds < 1.2 * loop->captured_at)
		return false;
	if (rank <= loop->rank)
		return used(&captures) <= efforts[rank].again && is_due_again(loop, rank);
	return used(&captures) <=
	               efforts[rank].first +
	                       (rank == EXG_LESSER_LOOP && is_very_hot(loop) ? OVERDRAFT : 0) ||
	       (rank == EXG_MAIN_LOOP && loop->seconds > NEW_RECORD * record);
}

/* What an outer counter stands for may change, and is checked now and then. */
static bool is_due_for_survey(const struct exg_hot_loop *loop, enum exg_loop_rank rank)
{
	if (used(&surveys) >
	    efforts[rank].surveyed + (loop->surveys < 1u + is_very_hot(loop) ? OVERDRAFT : 0))
		return false;
	if (exg_has_counter(loop))
		return loop->odometer.weight != 0 &&
		       loop->seconds > 5 * loop->surveyed_at + SURVEY_PAUSE;
	return loop->seconds >
	       (1 + (loop->is_large ? LARGE_SURVEY_GROWTH : SURVEY_GROWTH)) * loop->surveyed_at +
	               (loop->surveys ? SURVEY_PAUSE : loop->surveyed_at);
}

static bool capture(struct exg_stop *stop, struct exg_hot_loop *loop, enum exg_loop_rank rank)
{
	const double before = exg_now();

	if (!is_due_for_capture(loop, rank))
		return false;
	loop->captured_at = loop->seconds; /* also if the trace shows another loop */
	record = rank == EXG_MAIN_LOOP ? loop->seconds : record;
	exg_capture_loop(&profile, stop, rank, efforts[rank].lab_seconds);
	charge(&captures, before);
	return true;
}

/* True if it held the thread. */
static bool look_closer(struct exg_stop *stop)
{
	struct exg_hot_loop *loop = &profile.loops.items[sampled_loop()];
	const bool wanted = profile.request->function &&
	                    exg_code_source(&profile.code, stop->location)->is_wanted;
	const enum exg_loop_rank rank =
		wanted && loop->seconds > WORTH_A_STUDY ? EXG_MAIN_LOOP : rank_of(loop);
	const double least =
		loop->is_large && rank != EXG_LESSER_LOOP ? WORTH_A_LARGE_STUDY : WORTH_A_RECORDING;

	if (!stop->location || stop->sample.will_restart ||
	    exg_module_at(&profile.code, stop->location)->is_vdso)
		return false;
	if (!sampled_loop())
		return explore(stop, wanted);
	if (!wanted && loop->seconds < (rank == EXG_BRIEF_LOOP ? WARM : HOT) * profile.seconds)
		return false;
	if (is_due_for_survey(loop, rank)) {
		loop->surveyed_at = loop->seconds;
		return survey(stop, loop->surveys ? EXG_FOR_SURVEY : EXG_GLANCE);
	}
	return (wanted || loop->seconds >= least) &&
	       (capture(stop, loop, rank) ||
	        (rank == EXG_MAIN_LOOP && loop->rank < EXG_LESSER_LOOP &&
	         capture(stop, loop, EXG_LESSER_LOOP)));
}

/* We are back before the thread goes on, or the kernel would wake it on another core. */
static void read_core(int cpu)
{
	const int ours = sched_getcpu();

	exg_sampler_move_to(cpu);
	*EXG_PUSH(&profile.readings) = exg_core_read();
	exg_sampler_move_to(ours);
}

/* Pauses vary, so that they cannot fall into step with the program. */
static double about(double seconds)
{
	return seconds * (0.7 + 0.6 * drand48());
}

/* From one burst to the next. */
static double period(void)
{
	const double early = fmin(BURST * SHORTEST_PAUSE + profile.seconds / 10, USUAL_PERIOD);

	return fmin(early * (1 + pow(profile.seconds / 2, 2)), LONGEST_PERIOD);
}

/* Returns the pause after it. */
static double sample_burst(struct exg_stop *stop)
{
	double left = period();

	for (int i = 0;; i++) {
		exg_profile_add(&profile, stop);
		/* A look-up in hindsight must not begin with cold caches either. */
		if ((exg_now() >= warm_at || !sampled_loop()) && look_closer(stop))
			return SHORTEST_PAUSE;
		exg_odometers_read(&profile, stop, i > 0 && exg_now() >= warm_at);

		const double window =
			exg_next_window(&profile.loops.items[sampled_loop()], period() / BURST);

		if (i + 1 == BURST || !exg_sampler_again(about(window), &stop->sample))
			return fmax(left, SHORTEST_PAUSE);
		left -= window;
	}
}

bool exg_capture(const struct exg_capture_request *request, struct exg_capture_outcome *outcome,
                 struct exg_error *error)
{
	double pause = SHORTEST_PAUSE, next_reading = 0;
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
		pause = sample_burst(&stop);
		if (profile.seconds >= next_reading) {
			read_core(stop.sample.cpu);
			next_reading = (1 + READING_PAUSE) * profile.seconds + READING_PAUSE;
		}
	}
	exg_sampler_end(&ending);
	exg_bare_stop();
	exg_correct_visits(&profile, &ending);

	*outcome = (struct exg_capture_outcome){.status = ending.status,
	                                        .seconds = fmax(ending.seconds, profile.seconds),
	                                        .obstacle = ending.obstacle};
	exg_profile_write(&profile, outcome);
	return true;
}
