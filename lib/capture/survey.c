#include <sched.h>
#include <sys/uio.h>

#include "capture/lab/lab.h"
#include "capture/profile.h"
#include "cause/evidence.h"

/* In seconds: the least and the most that a trace is thought to cover of the live program. */
#define SHORTEST_SPAN 0.0002
#define LONGEST_SPAN 0.008
#define TRACE_SLOWDOWN 2.5 /* roughly, against the program */
/* The share by which a thread may still be slow, some time after a hold has left its caches cold;
 * and as much again for each so many pages that it uses, up to so many times. With 10 MiB, it was
 * five times as slow. */
#define COLDNESS 0.15
#define COLD_PAGES 256.0
#define COLDEST 4

/* A fault costs a trace some 40 µs, so a survey takes the pages around it too; unless the loop's
 * lie far apart. One instruction with a rep prefix may run through thousands. */
enum {
	FEW_PAGES = 400,
	SURVEYED_PAGES = 8192,
	MANY_PAGES = 12000,
	SAVED_PAGES = 16,
	FIRST_PAGES = 32
};

/* Thousands of exchanges with the bare process follow, which is brought to that core too. */
static void begin(struct exg_run_profile *profile, struct exg_survey *survey,
                  const struct exg_stop *stop, enum exg_reach reach, int cpu)
{
	*survey = (struct exg_survey){.sample = &stop->sample};
	survey->trace.start = stop->sample.state;
	survey->trace.reach = reach;
	survey->trace.mirror.thread = stop->sample.thread;
	if (reach == EXG_GLANCE || exg_is_repeated_at(&profile->code, stop->location))
		survey->trace.mirror.most_pages = FEW_PAGES;
	survey->trace.translator.emitter.target = profile->target;
	survey->trace.translator.answers = &profile->answers;
	exg_sampler_move_to(cpu);
	exg_bare_reset();
}

static void end(struct exg_survey *survey)
{
	exg_stretch_free(&survey->stretch);
	exg_flow_graph_free(&survey->graph);
	exg_trace_free(&survey->trace);
	free(survey->locations);
}

/* False unless the thread is in a loop. */
static bool take(struct exg_run_profile *profile, struct exg_survey *survey)
{
	if (exg_trace_take(&survey->trace))
		exg_survey_loops(profile, survey);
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

	return exg_is_own(of->profile, of->loop,
	                  exg_code_locate(&of->profile->code, of->sample, address));
}

/* The answer gives their lines, whether or not a sample falls on them. */
static void locate_suspects(struct exg_snapshot *snapshot, const struct ownership *of)
{
	struct exg_evidence evidence;
	struct exg_error unused;

	exg_evidence_read(&evidence, snapshot->cells, &unused);
	for (enum exg_cause cause = 0; cause < EXG_CAUSE_COUNT; cause++) {
		const struct exg_suspect *suspect = &evidence.suspects[cause];

		if (suspect->at)
			*EXG_PUSH(&snapshot->suspects) =
				exg_code_locate(&of->profile->code, of->sample, suspect->at);
		if (suspect->with && cause <= EXG_CAUSE_ALIASING)
			*EXG_PUSH(&snapshot->suspects) =
				exg_code_locate(&of->profile->code, of->sample, suspect->with);
	}
}

/* What the lab is told of the moment of a hold. */
struct hold {
	struct exg_thread_samples others;
	struct exg_recorded_page first_pages[FIRST_PAGES];
	size_t first_page_count;
};

static void save_first_pages(struct hold *hold, const struct exg_mirror *mirror)
{
	hold->first_page_count = MIN(mirror->pages.count, FIRST_PAGES);
	for (size_t i = 0; i < hold->first_page_count; i++) {
		hold->first_pages[i].address = mirror->pages.items[i].address;
		memcpy(hold->first_pages[i].bytes, mirror->pages.items[i].original,
		       EXG_RECORDED_PAGE);
	}
}

static void study(struct exg_snapshot *snapshot, const struct ownership *of,
                  const struct hold *hold, enum exg_loop_rank rank, double seconds)
{
	struct exg_run_profile *profile = of->profile;
	const struct exg_thread_samples *others = &hold->others;
	EXG_AUTOFREE struct exg_lab_thread *threads = exg_alloc(others->count, sizeof *threads);
	EXG_AUTOFREE uint64_t *path = exg_alloc(snapshot->path.count, sizeof *path);
	unsigned system_calls = 0;

	for (size_t i = 0; i < others->count; i++)
		threads[i] =
			(struct exg_lab_thread){others->items[i].thread, others->items[i].state};
	for (size_t i = 0; i < snapshot->path.count; i++) {
		const size_t location = snapshot->path.items[i];

		path[i] = exg_code_address(&profile->code, location, snapshot->image);
		system_calls += memcmp(profile->code.locations.items[location].bytes, "\x0f\x05",
		                       2) == 0; /* syscall */
	}

	struct exg_row *found =
		exg_lab_study(&(struct exg_lab_subject){.target = profile->target,
	                                                .thread = of->sample->thread,
	                                                .state = &of->sample->state,
	                                                .others = threads,
	                                                .other_count = others->count,
	                                                .first_pages = hold->first_pages,
	                                                .first_page_count = hold->first_page_count,
	                                                .head = path[0],
	                                                .owns = owns,
	                                                .loop = of,
	                                                .path = path,
	                                                .path_count = snapshot->path.count,
	                                                .system_calls = system_calls,
	                                                .cycle_seconds = exg_core_read().cycle,
	                                                .seconds = seconds});

	exg_row_merge(snapshot->cells, found);
	locate_suspects(snapshot, of);
	snapshot->rank = exg_row_width(found) ? rank : EXG_UNRANKED;
	exg_row_free(found);
}

void exg_capture_loop(struct exg_run_profile *profile, struct exg_stop *stop,
                      enum exg_loop_rank rank, double lab_seconds)
{
	static struct hold hold;
	struct exg_snapshot snapshot = {0};
	struct exg_survey survey;

	if (!exg_sampler_hold(&stop->sample, &hold.others))
		return;
	/* On the thread's own core, whose clock and kind may differ from the others'. */
	begin(profile, &survey, stop, rank == EXG_LESSER_LOOP ? EXG_GLANCE : EXG_FOR_RECORDING,
	      stop->sample.cpu);
	/* A pretended read may bring the same data again, which a recording must not take for new.
	 */
	if (stop->sample.system_call == EXG_NO_SYSTEM_CALL)
		survey.trace.translator.answers = NULL;
	if (take(profile, &survey)) {
		save_first_pages(&hold, &survey.trace.mirror);
		exg_snapshot_take(&snapshot, profile, &survey,
		                  rank != EXG_LESSER_LOOP ||
		                          survey.trace.ending != EXG_OUT_OF_PAGES);
	}
	end(&survey);
	if (snapshot.path.count)
		study(&snapshot, &(struct ownership){profile, &stop->sample, survey.loop}, &hold,
		      rank, lab_seconds);
	if (survey.loop) {
		struct exg_hot_loop *loop = &profile->loops.items[survey.loop];

		snapshot.has_company = hold.others.count;
		snapshot.pace = loop->paced == EXG_PACED_WINDOWS ? loop->pace : 0;
		*EXG_PUSH(&loop->snapshots) = snapshot;
		loop->is_large |= survey.trace.ending == EXG_OUT_OF_PAGES;
		loop->rank = snapshot.rank > loop->rank ? snapshot.rank : loop->rank;
		loop->captured_at = loop->seconds;
		loop->pace = loop->paced = 0;
	}
}

static void sight(struct exg_sighting *sighting, const struct exg_stop *stop,
                  const struct exg_odometer *odometer, const struct exg_stop *start)
{
	struct iovec words[EXG_MOST_RESTLESS];

	*sighting = (struct exg_sighting){
		stop->sample, .bytes_read = (uint32_t)(stop->bytes_read - start->bytes_read)};
	for (size_t i = 0; i < odometer->restless_count; i++)
		words[i] =
			(struct iovec){(void *)(uintptr_t)odometer->restless[i], sizeof(uint32_t)};
	process_vm_readv(stop->sample.thread,
	                 &(struct iovec){sighting->restless, sizeof sighting->restless}, 1, words,
	                 odometer->restless_count, 0);
}

/* Lets the thread run for that part of what the loop's trace covers. */
static bool run_on(struct exg_run_profile *profile, struct exg_stop *stop,
                   struct exg_hot_loop *loop, double part)
{
	if (loop->span == 0)
		loop->span = 4 * SHORTEST_SPAN;
	if (!exg_sampler_again(part * fmin(fmax(loop->span, SHORTEST_SPAN), LONGEST_SPAN),
	                       &stop->sample))
		return false;
	exg_profile_add(profile, stop);
	return true;
}

/* Adds the window from the first sighting to the last that was found, and learns the trace's span.
 */
static bool add_sighted(struct exg_run_profile *profile, const struct exg_survey *survey,
                        struct exg_hot_loop *loop, const struct exg_sighting *sightings,
                        size_t count, double error)
{
	const struct exg_sighting *from = sightings, *to = sightings + count - 1;

	while (from < to && to->position == SIZE_MAX)
		to--;
	while (from < to && from->position == SIZE_MAX)
		from++;

	from += to - from > 1 && from[1].position < to->position; /* for a longer warming up */

	const double seconds = to->sample.clock - from->sample.clock;

	if (to->position <= from->position || seconds <= exg_stop_cost()) {
		loop->span /= to->position == from->position && from < to ? 1 : 2;
		return false;
	}
	exg_window_add_sighted(profile, survey, from, to, error);
	loop->span = sqrt(loop->span * seconds * (double)survey->trace.length /
	                  (double)(to->position - from->position));
	return true;
}

/* The copy runs first, and then the thread, which is given the first part of the way to warm up. */
static void look_ahead(struct exg_run_profile *profile, struct exg_survey *survey,
                       struct exg_stop *stop)
{
	struct exg_hot_loop *loop = &profile->loops.items[survey->loop];
	struct exg_sighting sightings[EXG_MOST_SIGHTINGS];
	const struct exg_stop start = *stop;
	size_t count = 0;

	while (count < EXG_MOST_SIGHTINGS &&
	       run_on(profile, stop, loop, 1.0 / (EXG_MOST_SIGHTINGS + 1)))
		sight(&sightings[count++], stop, &loop->odometer, &start);
	if (count < 2)
		return;
	exg_trace_look_up(&survey->trace, &loop->odometer, sightings, count);
	add_sighted(profile, survey, loop, sightings, count,
	            COLDNESS * fmin(1 + (double)survey->trace.mirror.pages.count / COLD_PAGES,
	                            COLDEST));
}

/* Returns how many there are. */
static size_t save_written_pages(const struct exg_odometer *odometer, pid_t thread,
                                 struct exg_recorded_page pages[SAVED_PAGES])
{
	size_t count = 0;

	for (size_t i = 0; i < odometer->restless_count && count < SAVED_PAGES; i++) {
		const uint64_t address =
			odometer->restless[i] - odometer->restless[i] % EXG_RECORDED_PAGE;

		pages[count].address = address;
		count += (!count || pages[count - 1].address != address) &&
		         exg_peek(thread, address, pages[count].bytes, EXG_RECORDED_PAGE);
	}
	return count;
}

/* The thread runs first, undisturbed. The copy then starts from the earlier registers, stack and
 * pages that the loop is known to write, and arrives if it changes no other memory that it reads.
 */
static void look_back(struct exg_run_profile *profile, struct exg_stop *stop, size_t number)
{
	struct exg_hot_loop *loop = &profile->loops.items[number];
	const struct exg_odometer odometer = loop->odometer;
	const struct exg_stop start = *stop;
	struct exg_sighting sightings[2];
	struct exg_survey survey;
	struct exg_recorded_page pages[SAVED_PAGES];
	const size_t saved = save_written_pages(&odometer, stop->sample.thread, pages);

	sight(sightings, stop, &odometer, &start);
	if (!run_on(profile, stop, loop, 0.6))
		return;
	sight(sightings + 1, stop, &odometer, &start);
	begin(profile, &survey, &start, EXG_FOR_SURVEY, sched_getcpu());
	survey.trace.mirror.most_pages = loop->needs_many_pages ? MANY_PAGES : 0;
	exg_mirror_turn_back(&survey.trace.mirror,
	                     start.sample.state.general[EXG_RSP] - EXG_RED_ZONE, start.stack,
	                     sizeof start.stack);
	for (size_t i = 0; i < saved; i++)
		exg_mirror_turn_back(&survey.trace.mirror, pages[i].address, pages[i].bytes,
		                     sizeof pages[i].bytes);
	if (take(profile, &survey)) {
		exg_trace_look_up(&survey.trace, &odometer, sightings + 1, 1);
		loop = &profile->loops.items[number];
		if (!add_sighted(profile, &survey, loop, sightings, 2, 0) &&
		    loop->span < SHORTEST_SPAN) {
			loop->looks_back =
				survey.trace.ending == EXG_OUT_OF_PAGES && !loop->needs_many_pages;
			loop->needs_many_pages |= loop->looks_back;
		}
	}
	end(&survey);
}

static void survey_ahead(struct exg_run_profile *profile, struct exg_stop *stop,
                         enum exg_reach reach, bool has_many_pages)
{
	struct exg_survey survey;

	/* Not on the thread's core, if we are not there already, or its caches would be lost. */
	begin(profile, &survey, stop, reach, sched_getcpu());
	if (!survey.trace.mirror.most_pages) {
		survey.trace.mirror.most_pages = has_many_pages ? MANY_PAGES : SURVEYED_PAGES;
		survey.trace.mirror.takes_clusters = !has_many_pages;
	}
	if (take(profile, &survey)) {
		struct exg_hot_loop *loop = &profile->loops.items[survey.loop];
		const bool was_tried = loop->surveys && !exg_has_counter(loop),
			   is_full = survey.trace.ending == EXG_OUT_OF_PAGES;

		exg_odometer_renew(profile, &survey);
		loop->surveys++;
		loop->surveyed_at = loop->seconds;
		loop->is_large |= is_full;
		loop->looks_back = !loop->odometer.writes_more ||
		                   (is_full && reach != EXG_GLANCE && !loop->odometer.counting);
		if (loop->span == 0 && reach != EXG_GLANCE)
			loop->span = survey.trace.seconds / TRACE_SLOWDOWN;
		if (!loop->snapshots.count)
			exg_snapshot_take(EXG_PUSH(&loop->snapshots), profile, &survey, false);
		/* A copy that runs ahead would fetch a large loop's data for it. */
		if (reach != EXG_GLANCE && !is_full && !loop->looks_back &&
		    (was_tried || loop->odometer.counting != EXG_BY_COUNTER))
			look_ahead(profile, &survey, stop);
	}
	end(&survey);
}

void exg_time_loop(struct exg_run_profile *profile, struct exg_stop *stop, size_t expected,
                   enum exg_reach reach)
{
	struct exg_hot_loop *loop = &profile->loops.items[expected];
	const bool has_only_inner_counter = loop->odometer.step && loop->odometer.weight == 0;
	EXG_AUTOFREE struct exg_thread_samples others = {0};

	if (!exg_sampler_hold(&stop->sample, &others))
		return;
	/* The outer counter comes into view only if the copy gets through a whole entry. */
	if (loop->is_large && has_only_inner_counter && loop->surveys > 1 &&
	    !loop->needs_many_pages)
		survey_ahead(profile, stop, reach, loop->needs_many_pages = true);
	else if (loop->looks_back && !exg_has_counter(loop) &&
	         !(loop->has_worked && loop->odometer.step) &&
	         loop->surveys > (loop->odometer.counting ? 2 : 0))
		look_back(profile, stop, expected);
	else
		survey_ahead(profile, stop, reach, false);
}
