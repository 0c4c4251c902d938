#include "measure/timer.h"

#include "measure/samples.h"

/* What one timing has gathered. */
struct sampling {
	struct exg_run_pair pair;
	double to_beat;
	struct exg_samples quiet, shared;
	unsigned spoilt, descheduled;
	double quiet_seconds, shared_seconds;
};

double exg_timer_now(const struct exg_timer *timer)
{
	return timer->machine->now(timer->machine);
}

static void read_gauge(struct exg_timer *timer)
{
	timer->conditions = exg_gauge_read(&timer->gauge);
}

void exg_timer_pause(struct exg_timer *timer, double until)
{
	while (exg_timer_now(timer) < until)
		read_gauge(timer);
}

void exg_timer_start(struct exg_timer *timer, struct exg_machine *machine,
                     const struct exg_profile *profile, struct exg_timer_settings settings)
{
	*timer = (struct exg_timer){
		.machine = machine,
		.profile = profile,
		.settings = settings,
		.gauge = {machine, profile, exg_width_start(settings.width),
	                  .least_add_ratio = INFINITY},
	};
	exg_gauge_zero(&timer->gauge);
	timer->conditions.ticks_per_cycle = timer->gauge.last_chain;
}

static bool is_long_run(const struct exg_timer *timer)
{
	return timer->settings.waiting && timer->settings.waiting->is_long_run;
}

static double longest_wait(const struct exg_timer *timer)
{
	return is_long_run(timer) ? timer->settings.long_wait : timer->settings.wait;
}

double exg_timer_patience(const struct exg_timer *timer)
{
	return longest_wait(timer) - timer->waited;
}

/* Seconds below 0 are earned back. */
static void spend_patience(struct exg_timer *timer, double seconds)
{
	timer->waited = fmax(fmin(timer->waited + seconds, longest_wait(timer)), 0);
}

bool exg_timer_gives_up(const struct exg_timer *timer, struct exg_error *message)
{
	if (!is_long_run(timer) || longest_wait(timer) == 0 || exg_timer_patience(timer) > 0 ||
	    timer->gauge.noise < 0.5)
		return false;
	EXG_SCOPED(buffer) cause = {0};

	if (!exg_width_doubt(&timer->gauge.width, &cause))
		exg_buffer_puts(&cause, "another thread kept using the core");
	exg_fail(message, "no quiet core after %g s (--wait): %s", longest_wait(timer), cause.data);
	return true;
}

static void show_wait(const struct exg_timer *timer, double seconds)
{
	if (timer->settings.waiting)
		timer->settings.waiting->seconds = seconds;
}

/* Returns whether it moved to another core. A streak of quiet readings is followed to its end even
 * without patience, or a core that has become quiet might never be seen to be. */
static bool wait_for_quiet(struct exg_timer *timer, double most_seconds)
{
	double started = exg_timer_now(timer), waited = 0, moved_at = 0;

	for (unsigned late = 0; !timer->conditions.quiet && late <= EXG_LONGEST_STREAK;) {
		if (waited - moved_at > EXG_MOVE_ON_SECONDS && timer->gauge.quiet_streak == 0) {
			timer->machine->move(timer->machine);
			/* A wrong overhead looks like noise, and must not last. */
			exg_gauge_zero(&timer->gauge);
			show_wait(timer, timer->waited + (moved_at = waited));
		}
		read_gauge(timer);
		waited = exg_timer_now(timer) - started;
		if (waited >= fmin(most_seconds, exg_timer_patience(timer)))
			late += timer->gauge.quiet_streak ? 1 : EXG_LONGEST_STREAK + 1;
	}
	spend_patience(timer, waited);
	show_wait(timer, 0);
	return moved_at > 0;
}

bool exg_timer_await_quiet(struct exg_timer *timer, double seconds)
{
	read_gauge(timer);
	wait_for_quiet(timer, seconds);
	return timer->conditions.quiet;
}

/* The runs of each length that make a sample, added up. */
struct sample {
	double ticks[2], counted[2];
	bool descheduled;
};

static bool run_pairs(struct exg_machine *machine, uint64_t repeats, struct sample *sample)
{
	*sample = (struct sample){0};
	for (uint64_t i = 0; i < 2 * repeats; i++) {
		enum exg_length length = i % 2 ? EXG_LONG : EXG_SHORT;
		struct exg_run_time time;

		if (!machine->run(machine, length, &time))
			return false;
		sample->ticks[length] += time.ticks;
		sample->counted[length] += time.counted;
		sample->descheduled |= time.absent > EXG_MOST_ABSENCE;
	}
	return true;
}

/* One loop may fall into a slower way of running than the other. Their difference is then the time
 * of neither, and shows as an overhead that cannot be. This is that overhead's excess, in cycles.
 */
static double impossible_overhead(const struct exg_run_pair *pair, const double cycles[2])
{
	const double *passes = pair->passes;

	if (isnan(pair->most_overhead))
		return 0;
	double overhead =
		(passes[EXG_LONG] * cycles[EXG_SHORT] - passes[EXG_SHORT] * cycles[EXG_LONG]) /
		((passes[EXG_LONG] - passes[EXG_SHORT]) * (double)pair->repeats);

	return overhead - fmin(fmax(overhead, 0), pair->most_overhead);
}

static struct exg_timed_sample in_cycles(const struct exg_run_pair *pair,
                                         const struct sample *sample, double ticks_per_cycle)
{
	double timed[2] = {sample->ticks[0] / ticks_per_cycle, sample->ticks[1] / ticks_per_cycle};
	const double *cycles = pair->counted ? sample->counted : timed;
	double extra_passes =
		(pair->passes[EXG_LONG] - pair->passes[EXG_SHORT]) * (double)pair->repeats;

	return (struct exg_timed_sample){
		(cycles[EXG_LONG] - cycles[EXG_SHORT]) / extra_passes +
			impossible_overhead(pair, timed) / pair->passes[EXG_LONG],
		{cycles[0], cycles[1]},
	};
}

/* A sibling that slips between two readings spoils only some of the samples there, and those are
 * outvoted. So on a core that has long been quiet, the first few brief ones share their readings.
 */
static size_t samples_per_reading(const struct exg_timer *timer, const struct sampling *sampling)
{
	const struct exg_run_pair *pair = &sampling->pair;
	double cycles = pair->rough_cycles * pair->passes[EXG_LONG] * (double)pair->repeats;

	if (timer->gauge.noise > EXG_CALM_NOISE || cycles > EXG_BRIEF_RUN_CYCLES ||
	    sampling->quiet.count + sampling->spoilt > 0)
		return 1;
	return sampling->to_beat > 0 ? EXG_SAMPLES_TO_LOSE : EXG_FEWEST_SAMPLES;
}

static void add_sample(struct sampling *sampling, const struct sample *sample,
                       struct exg_conditions before, struct exg_conditions after)
{
	bool quiet = before.quiet && after.quiet && !sample->descheduled;
	struct exg_timed_sample cycles =
		in_cycles(&sampling->pair, sample,
	                  quiet ? (before.ticks_per_cycle + after.ticks_per_cycle) / 2
	                        : fmin(before.ticks_per_cycle, after.ticks_per_cycle));

	if (!isnan(cycles.value))
		exg_samples_add(quiet ? &sampling->quiet : &sampling->shared, cycles);
	sampling->spoilt += !quiet || isnan(cycles.value);
	sampling->descheduled += sample->descheduled;
}

static bool sample_between_readings(struct exg_timer *timer, struct sampling *sampling)
{
	struct exg_conditions before = timer->conditions;
	double started = exg_timer_now(timer);
	struct sample samples[EXG_FEWEST_SAMPLES];
	size_t count = samples_per_reading(timer, sampling);

	for (size_t i = 0; i < count; i++)
		if (!run_pairs(timer->machine, sampling->pair.repeats, &samples[i]))
			return false;
	if (exg_timer_now(timer) - started > EXG_LONG_SAMPLE_SECONDS)
		exg_gauge_refresh(&timer->gauge);
	read_gauge(timer);
	for (size_t i = 0; i < count; i++)
		add_sample(sampling, &samples[i], before, timer->conditions);
	*(before.quiet && timer->conditions.quiet && !samples[0].descheduled
	          ? &sampling->quiet_seconds
	          : &sampling->shared_seconds) += exg_timer_now(timer) - started;
	return true;
}

static bool has_lost(const struct sampling *sampling)
{
	return sampling->to_beat > 0 && sampling->quiet.count >= EXG_SAMPLES_TO_LOSE &&
	       sampling->quiet.items[0].value >= sampling->to_beat;
}

static bool has_enough(const struct exg_timer *timer, const struct sampling *sampling)
{
	size_t quiet = sampling->quiet.count;

	if (exg_samples_suffice(&sampling->quiet) || has_lost(sampling) ||
	    quiet == EXG_MOST_SAMPLES || sampling->spoilt == EXG_MOST_SPOILT_SAMPLES ||
	    (quiet >= EXG_FEWEST_SAMPLES && sampling->quiet_seconds > EXG_SAMPLING_SECONDS))
		return true;
	/* Spoilt samples count as waiting, beyond the few that any interrupt can cause. */
	return sampling->shared.count >= EXG_FEWEST_SAMPLES + quiet &&
	       sampling->shared_seconds >= exg_timer_patience(timer);
}

static bool take_samples(struct exg_timer *timer, struct sampling *sampling)
{
	struct sample unused;

	*sampling = (struct sampling){.pair = sampling->pair, .to_beat = sampling->to_beat};
	sampling->quiet.clock_step = sampling->shared.clock_step =
		exg_gauge_length(&timer->gauge, EXG_USUAL_CLOCK_STEP);
	do {
		/* Another core has none of the code and data in its caches. */
		if (wait_for_quiet(timer, INFINITY) && !run_pairs(timer->machine, 1, &unused))
			return false;
		if (!sample_between_readings(timer, sampling))
			return false;
	} while (!has_enough(timer, sampling));
	spend_patience(timer, sampling->shared_seconds);
	if (is_long_run(timer))
		spend_patience(timer, -EXG_PATIENCE_EARNED * sampling->quiet_seconds);
	return true;
}

static struct exg_timing conclude(const struct sampling *sampling)
{
	bool quiet = sampling->quiet.count >= EXG_FEWEST_SAMPLES || sampling->shared.count == 0 ||
	             has_lost(sampling);
	const struct exg_samples *samples = quiet ? &sampling->quiet : &sampling->shared;

	if (samples->count == 0)
		return (struct exg_timing){.cycles = NAN, .spread = NAN};
	struct exg_sample_summary summary = exg_samples_summarize(samples);

	return (struct exg_timing){
		.cycles = summary.value,
		.spread = fmax(summary.spread,
	                       EXG_UNCANCELLED_CYCLES / (sampling->pair.passes[EXG_LONG] -
	                                                 sampling->pair.passes[EXG_SHORT])),
		.gross = samples->items[samples->count / 2].runs[EXG_LONG] /
	                 (sampling->pair.passes[EXG_LONG] * (double)sampling->pair.repeats),
		.settled = summary.settled,
		.quiet = quiet,
		.includes_loop = sampling->pair.includes_loop,
		.few_passes = sampling->pair.repeats > 1,
		.disturbance = !quiet && 2 * sampling->descheduled > sampling->spoilt
	                               ? "other programs kept interrupting the passes"
	                               : NULL,
	};
}

/* Returns whether one of those kinds was slowing the core; if so, it should no longer be. */
static bool outlast_hindrance(struct exg_timer *timer, unsigned kinds)
{
	double started = exg_timer_now(timer);

	if (!kinds || !timer->conditions.quiet ||
	    !exg_hindrance_outlast(&timer->hindrances, &timer->gauge, kinds,
	                           fmax(exg_timer_patience(timer), EXG_SAMPLING_SECONDS)))
		return false;
	spend_patience(timer, exg_timer_now(timer) - started);
	read_gauge(timer);
	return true;
}

struct exg_loop_request exg_timer_complete(const struct exg_timer *timer,
                                           struct exg_loop_request request)
{
	request.least_passes = timer->least_passes;
	request.least_cycles = (uint64_t)fmax((double)request.least_cycles,
	                                      exg_gauge_length(&timer->gauge, EXG_SAMPLE_CYCLES));
	request.ticks_per_cycle = timer->conditions.ticks_per_cycle;
	request.shape = timer->profile->shape;
	return request;
}

bool exg_timer_time(struct exg_timer *timer, struct exg_loop_request request,
                    struct exg_timing *timing)
{
	struct sampling sampling;
	bool hindered = true;

	sampling.to_beat = request.to_beat;
	wait_for_quiet(timer, INFINITY);
	request = exg_timer_complete(timer, request);
	if (!timer->machine->load(timer->machine, &request, &sampling.pair))
		return false;
	read_gauge(timer);
	unsigned kinds = request.to_beat > 0 ? 0
	                                     : exg_hindrances_of(timer->profile, &request,
	                                                         sampling.pair.rough_cycles);

	/* These are so brief that they could end between the samples and the probe. */
	wait_for_quiet(timer, INFINITY);
	outlast_hindrance(timer, kinds & (1u << EXG_THROTTLE_ZMM | 1u << EXG_THROTTLE_YMM));
	for (int round = 0; hindered && round < EXG_MOST_HINDERED_ROUNDS; round++) {
		if (!take_samples(timer, &sampling))
			return false;
		hindered = outlast_hindrance(timer, kinds);
	}
	*timing = conclude(&sampling);
	if (hindered)
		timing->disturbance = "the core kept slowing code of this kind";
	timing->quiet &= !hindered && timer->profile->complete;
	timing->waited_in_vain = !timing->quiet && exg_timer_patience(timer) <= 0;
	return true;
}
