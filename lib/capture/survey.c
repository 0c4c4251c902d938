#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "capture/cycle.h"
#include "capture/lab/lab.h"
#include "capture/profile.h"
#include "cause/evidence.h"

/* In seconds. A thread that was held finds its caches cold at first. A trace lasts about as long
 * as these windows do together. */
#define MOMENT 0.00002
#define WARMING 0.00012
#define LOOKUP_WINDOW 0.00022
/* A loop that waits on memory touches a new page each time, and a copy has room for so many. */
#define HINDSIGHT_WINDOW 0.0001
enum {
	FIRST_HINDSIGHT_PAGES = 1500,
	MOST_HINDSIGHT_PAGES = 12000,
	REPEATED_PAGES = 256,
	MOST_TRIES = 100
};

/* An outer counter that stands for this many times more iterations than before has misled us. */
#define SAME_WEIGHT 1.1

static cpu_set_t allowed_cpus;

/* Thousands of exchanges with the bare process follow, and waking another core is slow. */
static void bind_to(int cpu)
{
	cpu_set_t one;

	sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus);
	CPU_ZERO(&one);
	CPU_SET((size_t)cpu, &one);
	sched_setaffinity(0, sizeof one, &one);
}

static void unbind(void)
{
	sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
}

bool exg_has_counter(const struct exg_hot_loop *loop)
{
	return loop->odometer.counting && loop->odometer.error < EXG_STEADY_PROGRESS &&
	       3 * loop->counted_since_survey + 6 >= loop->pairs_since_survey;
}

/* A copy cannot run the kernel's library, so the thread is given some moments to leave that. */
static bool hold(struct exg_run_profile *profile, struct exg_stop *stop,
                 struct exg_thread_samples *others)
{
	const struct exg_code_map *code = &profile->code;

	for (int tries = 0;
	     exg_equal(code->modules.items[code->locations.items[stop->location].module].path,
	               "[vdso]");
	     tries++) {
		if (tries == MOST_TRIES || !exg_sampler_again(MOMENT, &stop->sample))
			return false;
		exg_profile_add(profile, stop);
	}
	return exg_sampler_hold(&stop->sample, others);
}

static void begin(struct exg_run_profile *profile, struct exg_survey *survey,
                  const struct exg_thread_sample *sample)
{
	*survey = (struct exg_survey){.sample = sample};
	survey->trace.start = sample->state;
	survey->trace.mirror.thread = sample->thread;
	survey->trace.translator.emitter.target = profile->target;
	/* One instruction with a rep prefix may run through more pages than there is time for. */
	if (exg_is_repeated_at(&profile->code,
	                       exg_code_locate(&profile->code, sample, sample->state.rip)))
		survey->trace.mirror.most_pages = REPEATED_PAGES;
	survey->trace.translator.answers = &profile->answers;
	exg_bare_reset();
}

static void end(struct exg_survey *survey)
{
	exg_stretch_free(&survey->stretch);
	exg_flow_graph_free(&survey->graph);
	exg_trace_free(&survey->trace);
	free(survey->locations);
}

static size_t new_mix(struct exg_run_profile *profile, enum exg_counting counting, size_t loop)
{
	*EXG_PUSH(&profile->mixes) = (struct exg_mix){
		.counting = counting, .loop = loop, .begun_at = profile->loops.items[loop].seconds};
	return profile->mixes.count - 1;
}

static void renew_odometer(struct exg_run_profile *profile, struct exg_survey *survey)
{
	struct exg_hot_loop *loop = &profile->loops.items[survey->loop];
	struct exg_odometer *new = &loop->odometer;
	const struct exg_odometer old = *new;

	exg_odometer_find(new, &survey->trace, &survey->graph, &survey->stretch);
	loop->surveys++;
	loop->surveyed_at = loop->seconds;
	loop->is_large = survey->trace.ending == EXG_OUT_OF_PAGES;
	loop->pairs_since_survey = loop->counted_since_survey = 0;
	if (!new->counting) { /* the trace may have begun just before the loop's end */
		memcpy(new, &old, offsetof(struct exg_odometer, restless));
		return;
	}

	const bool same_outer =
		old.weight != 0 && new->weight != 0 && old.gauges[1] == new->gauges[1];

	if (same_outer && old.counting == EXG_BY_COUNTER && new->counting == EXG_BY_COUNTER &&
	    fabs(log(fabs(new->weight / old.weight))) > log(SAME_WEIGHT))
		profile->mixes.items[loop->mix].counting = EXG_UNCOUNTED;
	/* Rough counts of progress are pooled, for as long as the run is much the same. */
	if (!same_outer || old.error < EXG_STEADY_PROGRESS || new->error < EXG_STEADY_PROGRESS ||
	    loop->seconds > 2 * profile->mixes.items[loop->mix].begun_at)
		loop->mix = new_mix(profile, new->counting, survey->loop);

	struct exg_mix *mix = &profile->mixes.items[loop->mix];

	exg_mix_add(profile, mix, survey, new->first, new->last);
	mix->amount += new->amount;
	mix->passes += new->passes;
	mix->error += (new->error - mix->error) / mix->traces;
}

static bool take(struct exg_run_profile *profile, struct exg_survey *survey)
{
	if (!exg_trace_take(&survey->trace))
		return false;
	exg_survey_loops(profile, survey);
	if (survey->loop)
		renew_odometer(profile, survey);
	return survey->loop;
}

struct ownership {
	struct exg_run_profile *profile;
	const struct exg_thread_sample *sample;
	size_t loop;
};

static bool owns(const void *context, uint64_t address)
{
	const struct ownership *of = context;
	const struct exg_claim *claim = exg_claim_of(
		of->profile, of->loop, exg_code_locate(&of->profile->code, of->sample, address));

	return claim && claim->closeness == EXG_OWN;
}

static void name_shared_line(struct exg_row *row, pid_t thread)
{
	struct exg_evidence evidence;
	struct exg_buffer name = {0};
	struct exg_error unused;

	if (exg_evidence_read(&evidence, row, &unused) && evidence.suspects[EXG_CAUSE_SHARING].with)
		exg_name_data(thread, evidence.suspects[EXG_CAUSE_SHARING].with, &name);
	exg_row_take(row, EXG_COL_SHARED, &name);
}

static void study(struct exg_snapshot *snapshot, const struct ownership *of,
                  const struct exg_thread_samples *others, double seconds)
{
	struct exg_run_profile *profile = of->profile;
	struct exg_lab_thread *threads = exg_alloc(others->count, sizeof *threads);
	uint64_t *path = exg_alloc(snapshot->path.count, sizeof *path);

	for (size_t i = 0; i < others->count; i++)
		threads[i] =
			(struct exg_lab_thread){others->items[i].thread, others->items[i].state};
	for (size_t i = 0; i < snapshot->path.count; i++)
		path[i] =
			exg_code_address(&profile->code, snapshot->path.items[i], snapshot->image);

	struct exg_row *found = exg_lab_study(&(struct exg_lab_subject){
		.target = profile->target,
		.thread = of->sample->thread,
		.state = &of->sample->state,
		.others = threads,
		.other_count = others->count,
		.head = path[0],
		.owns = owns,
		.loop = of,
		.path = path,
		.path_count = snapshot->path.count,
		.cycle_seconds = profile->cycles.items[profile->cycles.count - 1],
		.seconds = seconds});

	for (size_t i = 0; i < exg_row_width(found); i++)
		exg_row_set(snapshot->cells, exg_row_column(found, i), exg_row_cell(found, i));
	name_shared_line(snapshot->cells, of->sample->thread);
	snapshot->is_studied = seconds > 0 && exg_row_width(found);
	exg_row_free(found);
	free(threads);
	free(path);
}

void exg_capture_loop(struct exg_run_profile *profile, struct exg_stop *stop, double lab_seconds)
{
	struct exg_thread_samples others = {0};
	struct exg_snapshot snapshot = {0};
	struct exg_survey survey;

	if (!hold(profile, stop, &others))
		return;
	/* On the thread's own core, whose clock and kind may differ from the others'. */
	bind_to(stop->sample.cpu);
	begin(profile, &survey, &stop->sample);
	/* A pretended read brings the same data again, which a recording must not take for new. */
	if (stop->sample.system_call == EXG_NO_SYSTEM_CALL)
		survey.trace.translator.answers = NULL;
	if (take(profile, &survey))
		exg_snapshot_take(&snapshot, profile, &survey, true);
	end(&survey);
	*EXG_PUSH(&profile->cycles) = exg_cycle_seconds();
	if (snapshot.path.count)
		study(&snapshot, &(struct ownership){profile, &stop->sample, survey.loop}, &others,
		      lab_seconds);
	if (survey.loop) {
		struct exg_hot_loop *loop = &profile->loops.items[survey.loop];

		*EXG_PUSH(&loop->snapshots) = snapshot;
		loop->captured_at = loop->seconds;
		loop->pace = loop->paced = 0;
	}
	unbind();
	free(others.items);
}

/* The windows share the run's time since the last look-up. */
static void add_windows(struct exg_run_profile *profile, const struct exg_survey *survey,
                        const struct exg_sighting *sightings, size_t count)
{
	const size_t first = profile->windows.count;
	const struct exg_sighting *last = NULL;

	for (const struct exg_sighting *next = sightings; next < sightings + count; next++) {
		if (next->position == SIZE_MAX || (last && next->position <= last->position))
			continue;
		if (last) {
			const size_t mix = new_mix(profile, EXG_BY_LOOKUP, 0);

			exg_mix_add(profile, &profile->mixes.items[mix], survey, last->position,
			            next->position);
			profile->mixes.items[mix].amount = 1;
			*EXG_PUSH(&profile->windows) =
				(struct exg_window){mix,
			                            1,
			                            INFINITY,
			                            next->sample.clock - last->sample.clock,
			                            profile->seconds,
			                            0};
		}
		last = next;
	}
	for (size_t i = first; i < profile->windows.count; i++)
		profile->windows.items[i].weight = (profile->seconds - profile->looked_up_at) /
		                                   (double)(profile->windows.count - first);
	profile->looked_up_at = profile->seconds;
}

/* The copy runs first, and then the thread. */
static void look_ahead(struct exg_run_profile *profile, struct exg_survey *survey,
                       struct exg_stop *stop)
{
	const struct exg_odometer *odometer = &profile->loops.items[survey->loop].odometer;
	struct exg_sighting sightings[EXG_MOST_SIGHTINGS] = {0};
	size_t count = 0;

	for (; count < EXG_MOST_SIGHTINGS &&
	       exg_sampler_again(count ? LOOKUP_WINDOW : WARMING, &stop->sample);
	     count++) {
		exg_profile_add(profile, stop);
		sightings[count].sample = stop->sample;
		for (size_t i = 0; i < odometer->restless_count; i++)
			exg_peek(stop->sample.thread, odometer->restless[i],
			         &sightings[count].restless[i], sizeof(uint32_t));
	}
	exg_trace_look_up(&survey->trace, odometer, sightings, count);
	add_windows(profile, survey, sightings, count);
}

/* The thread runs first, so that the copy cannot fetch its data for it. The copy then starts from
 * the earlier registers and stack, and arrives if the loop changes no other memory that it reads.
 */
static void look_back(struct exg_run_profile *profile, struct exg_survey *survey, size_t loop,
                      struct exg_stop *stop)
{
	struct exg_sighting sightings[2] = {{.sample = stop->sample}};
	const struct exg_stop before = *stop;
	const size_t pages = (size_t)fmax((double)profile->loops.items[loop].hindsight_pages,
	                                  FIRST_HINDSIGHT_PAGES);

	if (!exg_sampler_again(HINDSIGHT_WINDOW, &stop->sample))
		return;
	exg_profile_add(profile, stop);
	sightings[1].sample = stop->sample;
	survey->trace.mirror.most_pages = pages;
	exg_mirror_turn_back(&survey->trace.mirror,
	                     before.sample.state.general[EXG_RSP] - EXG_RED_ZONE, before.stack,
	                     sizeof before.stack);
	if (!exg_trace_take(&survey->trace))
		return;
	exg_survey_loops(profile, survey);
	exg_trace_look_up(&survey->trace, &(struct exg_odometer){0}, sightings + 1, 1);
	add_windows(profile, survey, sightings, 2);
	if (sightings[1].position == SIZE_MAX && 2 * pages <= MOST_HINDSIGHT_PAGES)
		profile->loops.items[loop].hindsight_pages = 2 * pages;
}

void exg_time_loop(struct exg_run_profile *profile, struct exg_stop *stop, size_t expected)
{
	const struct exg_hot_loop *loop = &profile->loops.items[expected];
	const bool in_hindsight = loop->is_large && !loop->odometer.counting;
	struct exg_thread_samples others = {0};
	struct exg_survey survey;

	if (!hold(profile, stop, &others))
		return;
	/* Not on the thread's core, if we are not there already, or its caches would be lost. */
	bind_to(sched_getcpu());
	begin(profile, &survey, &stop->sample);
	survey.trace.is_thorough = !exg_has_counter(loop);
	if (in_hindsight)
		look_back(profile, &survey, expected, stop);
	else if (take(profile, &survey) && survey.trace.is_thorough &&
	         !profile->loops.items[survey.loop].is_large)
		look_ahead(profile, &survey, stop);
	if (!in_hindsight && survey.loop && !profile->loops.items[survey.loop].snapshots.count)
		exg_snapshot_take(EXG_PUSH(&profile->loops.items[survey.loop].snapshots), profile,
		                  &survey, false);
	end(&survey);
	unbind();
	free(others.items);
}
