#include "calibrate/kernels.h"

/* Share by which known code may be off, and by which a later choice must beat an earlier one. */
#define TOLERANCE 0.025
/* NOPs that outrun moves by this factor share slots. Moves that need a port lose a third at most.
 */
#define FUSED_NOPS_GAIN 1.6
/* Cycles a unit. Only a core that runs the narrow vector probe faster can tell that dense code is
 * held back: Zen 3 takes 0.5, or 0.65 while it is; Skylake and Ice Lake always take 1. */
#define DENSE_ENOUGH_CYCLES 0.85
/* Cycles for a unit of eight stores. Only a core that can make two a cycle is faster. */
#define PAIRED_STORES_CYCLES 7.25
enum { STORE_UNITS = 200 };
/* Seconds of waiting before the streams are tried again; noise may have picked the wrong one. */
#define RESELECTION_SECONDS (3 * EXG_MOVE_ON_SECONDS)
/* Seconds after which a spell that spoilt a trial has probably ended. */
#define RETRIAL_SECONDS 0.1

enum { GUESSED_WIDTH = 6, TRIES = 3, FILLERS = 8, FAULT_ROUNDS = 3 };

const struct exg_known_code exg_fillers[] = {
	[EXG_FILLER_NOP] = {"\x0f\x1f\x00", 3},
	[EXG_FILLER_LONG_NOP] = {"\x66\x0f\x1f\x44\0\0", 6},
	[EXG_FILLER_MOVE] = {"\x48\x89\xd8", 3},
};

/* The least difference between the ticks of brief chains. A step need not be a whole number of
 * ticks, so readings one apart may be the same. */
static double find_clock_step(struct exg_timer *timer)
{
	double ticks[48], step = INFINITY;

	for (unsigned i = 0; i < EXG_COUNT(ticks); i++)
		ticks[i] = timer->machine->probe(timer->machine,
		                                 i % 2 ? EXG_PROBE_ADDS : EXG_PROBE_MULTIPLIES,
		                                 EXG_CHAIN_UNITS * (1 + i / 2 % 4));
	qsort(ticks, EXG_COUNT(ticks), sizeof *ticks, exg_compare_doubles);
	for (size_t i = 1, first = 0; i < EXG_COUNT(ticks); i++)
		if (ticks[i] - ticks[first] > 1) {
			step = fmin(step, ticks[i] - ticks[first]);
			first = i;
		}
	return isfinite(step) ? step / timer->gauge.last_chain : EXG_USUAL_CLOCK_STEP;
}

/* Takes the first stream that no other clearly beats. Returns its rate. */
static double choose_stream(struct exg_profile *profile, struct exg_gauge *gauge)
{
	double rates[EXG_STREAM_SHAPES] = {0}, nops = 0;

	exg_gauge_refresh(gauge);
	for (unsigned i = 0; i < TRIES * EXG_STREAM_SHAPES; i++) {
		unsigned stream = i % EXG_STREAM_SHAPES;

		rates[stream] = fmax(rates[stream],
		                     1 / exg_gauge_cycles(gauge, stream, exg_gauge_slots(gauge)));
		if (stream != EXG_STREAM_MOVES)
			nops = fmax(nops, rates[stream]);
	}
	bool nops_fuse = nops > FUSED_NOPS_GAIN * rates[EXG_STREAM_MOVES];

	profile->filler = nops_fuse ? EXG_FILLER_MOVE : EXG_FILLER_NOP;
	profile->stream = nops_fuse ? EXG_STREAM_MOVES : 0;
	for (enum exg_stream_shape other = profile->stream; other < EXG_STREAM_SHAPES; other++)
		if (rates[other] > rates[profile->stream] * (1 + TOLERANCE))
			profile->stream = other;
	return rates[profile->stream];
}

/* Waits until a choice that was made on a quiet core stands. */
static bool find_width(struct exg_profile *profile, struct exg_timer *timer)
{
	const struct exg_width *width = &timer->gauge.width;

	choose_stream(profile, &timer->gauge);
	for (int spare_tries = TRIES; spare_tries > 0;
	     spare_tries -= exg_timer_patience(timer) <= 0) {
		bool quiet = exg_timer_await_quiet(timer, RESELECTION_SECONDS);
		enum exg_stream_shape before = profile->stream;
		double rate = choose_stream(profile, &timer->gauge);

		if (quiet && profile->stream == before && exg_timer_await_quiet(timer, 0)) {
			profile->width = round(width->claim.given > 0 ? rate : width->value);
			return true;
		}
	}
	return false;
}

/* What a shape gave for the known bodies, as shares of what they should take. */
struct shape_trial {
	double chain, fillers, long_fillers;
};

/* NAN unless the core was quiet. Code that is only at times slow counts at its slower speed. */
static double time_known(struct exg_timer *timer, struct exg_known_code instruction,
                         double cycles_each)
{
	static const struct exg_setup setup = {.uses = 1u << 0 | 1u << 3}; /* rax and rbx */
	EXG_SCOPED(code) body = {0};
	struct exg_loop_request request = {
		.body = &body, .setup = &setup, .expected_cycles = FILLERS * cycles_each};
	struct exg_timing timing;

	for (int i = 0; i < FILLERS; i++)
		exg_code_add(&body, instruction.bytes, instruction.length);
	bool timed = exg_timer_time(timer, request, &timing) && timing.quiet;

	if (!timed)
		return NAN;
	return (timing.cycles + fmax(timing.spread - EXG_AGREEMENT * timing.cycles, 0)) /
	       request.expected_cycles;
}

/* The long fillers have more bytes a cycle than decoders take, and so need the µop cache. */
static struct shape_trial try_shape(struct exg_timer *timer)
{
	const struct exg_known_code add = {"\x48\x01\xd8", 3}; /* add %rbx, %rax */
	const enum exg_filler filler = timer->profile->filler;
	const double slot = 1 / timer->profile->width;
	struct shape_trial trial;

	trial.chain = time_known(timer, add, 1);
	trial.fillers = time_known(timer, exg_fillers[filler], slot);
	trial.long_fillers = filler == EXG_FILLER_NOP
	                             ? time_known(timer, exg_fillers[EXG_FILLER_LONG_NOP], slot)
	                             : trial.fillers;
	return trial;
}

static double excess(double share)
{
	return fabs(share - 1) > TOLERANCE ? fabs(share - 1) : 0;
}

/* A core without a µop cache fails the long fillers in any shape, so they weigh least. */
static double error_of(struct shape_trial trial)
{
	return 100 * excess(trial.chain) + 10 * excess(trial.fillers) + excess(trial.long_fillers);
}

/* Takes the first shape that times all known code rightly, else the best. False if disturbed. */
static bool choose_shape(struct exg_profile *profile, struct exg_timer *timer,
                         struct shape_trial *best)
{
	const struct exg_loop_shape shapes[] = {
		EXG_USUAL_SHAPE,
		{18, 512, 1024, false},
		/* Last, since some cores replay loops this small from a buffer, in whole cycles. */
		{6.3, 128, 192, true},
	};
	size_t chosen = 0;

	for (size_t i = 0; i < EXG_COUNT(shapes) && (i == 0 || error_of(*best) > 0); i++) {
		profile->shape = shapes[i];
		struct shape_trial trial = try_shape(timer);

		/* A second try keeps one slow timing from deciding. */
		if (error_of(trial) > 0) {
			struct shape_trial again = try_shape(timer);

			trial = error_of(again) < error_of(trial) ? again : trial;
		}
		if (isnan(trial.chain + trial.fillers + trial.long_fillers))
			return false;
		if (i == 0 || error_of(trial) == 0 ||
		    error_of(trial) < error_of(*best) - TOLERANCE) {
			*best = trial;
			chosen = i;
		}
	}
	profile->shape = shapes[chosen];
	return true;
}

/* Short NOPs come first, since more of them fit a µop cache. */
static bool choose_filler(struct exg_profile *profile, struct exg_timer *timer,
                          struct shape_trial *best)
{
	if (!choose_shape(profile, timer, best))
		return false;
	if (profile->filler != EXG_FILLER_NOP || excess(best->fillers) == 0)
		return true;
	const struct exg_profile with_short_nops = *profile;
	struct shape_trial trial = {0};

	profile->filler = EXG_FILLER_LONG_NOP;
	if (!choose_shape(profile, timer, &trial))
		return false;
	if (error_of(trial) == 0)
		*best = trial;
	else
		*profile = with_short_nops;
	return true;
}

static void describe_fault(struct exg_profile *profile, struct shape_trial trial)
{
	profile->mistimes_chains = excess(trial.chain) > 0;
	if (profile->mistimes_chains)
		snprintf(profile->fault, sizeof profile->fault,
		         "exg cannot time known code here: a chain of additions took %.2f cycles a "
		         "link, not 1",
		         trial.chain);
	else if (excess(trial.fillers) > 0)
		snprintf(profile->fault, sizeof profile->fault,
		         "exg cannot time known code here: its loops ran %.2f instructions a "
		         "cycle, not "
		         "%g",
		         profile->width / trial.fillers, profile->width);
}

/* A hindrance can be rare, so no trial rules one out: each is watched for if its probe can show it
 * here. The probe for dense code uses wide vectors, which would change other cores' frequency. */
static unsigned choose_hindrances(struct exg_gauge *gauge)
{
	unsigned kinds = (1u << EXG_HINDRANCE_KINDS) - 1;
	double cycles = INFINITY;
	int paired = 0;

	for (int i = 0; i < TRIES; i++) {
		cycles = fmin(cycles, exg_gauge_cycles(gauge, EXG_PROBE_NARROW_VECTORS,
		                                       25 * EXG_VECTOR_UNITS));
		paired += exg_gauge_cycles(gauge, EXG_PROBE_STORES, STORE_UNITS) <
		          PAIRED_STORES_CYCLES;
	}
	kinds &= ~(1u << (2 * paired > TRIES ? EXG_SLOWED_STORES : EXG_SLOWED_STORE_PAIRS));
	if (cycles <= 0 || cycles > DENSE_ENOUGH_CYCLES)
		kinds &= ~(1u << EXG_THROTTLE_DENSE);
	return kinds;
}

static bool run_trials(struct exg_calibration *calibration)
{
	struct exg_profile *profile = &calibration->profile;
	struct exg_timer *timer = calibration->timer;
	struct shape_trial trial = {0};

	profile->hindrances = 0;
	profile->fault[0] = '\0';
	profile->mistimes_chains = false;
	if (!find_width(profile, timer))
		return false;
	calibration->gauge_width = timer->gauge.width.value;
	unsigned hindrances = choose_hindrances(&timer->gauge);

	profile->complete = true; /* or no trial would be quiet */
	if (!choose_filler(profile, timer, &trial) ||
	    calibration->gauge_width != timer->gauge.width.value)
		return false;
	/* A fault is believed only if it stays. */
	if (excess(trial.chain) + excess(trial.fillers) > 0 &&
	    ++calibration->failed_rounds < FAULT_ROUNDS) {
		exg_timer_pause(timer, exg_timer_now(timer) + RETRIAL_SECONDS);
		return run_trials(calibration);
	}
	describe_fault(profile, trial);
	profile->hindrances = hindrances;
	return true;
}

void exg_calibration_start(struct exg_calibration *calibration, struct exg_timer *timer,
                           struct exg_machine *machine, struct exg_timer_settings settings)
{
	struct exg_profile *profile = &calibration->profile;

	*calibration = (struct exg_calibration){.timer = timer};
	profile->width = settings.width.listed > 0 ? settings.width.listed : GUESSED_WIDTH;
	profile->clock_step = EXG_USUAL_CLOCK_STEP;
	profile->shape = EXG_USUAL_SHAPE;
	exg_timer_start(timer, machine, profile, settings);
	profile->clock_step = find_clock_step(timer);
	choose_stream(profile, &timer->gauge);
	/* An unlisted core is studied even by a run that may not wait. */
	for (double until = exg_timer_now(timer) + RETRIAL_SECONDS;
	     timer->gauge.width.value == 0 && exg_timer_now(timer) < until;) {
		exg_timer_pause(timer, exg_timer_now(timer) + RESELECTION_SECONDS);
		choose_stream(profile, &timer->gauge);
	}
	/* This is usually done before the first row has come down the pipe. */
	profile->complete =
		exg_timer_await_quiet(timer, EXG_MOVE_ON_SECONDS) && run_trials(calibration);
}

bool exg_calibrate(struct exg_calibration *calibration)
{
	struct exg_profile *profile = &calibration->profile;
	struct exg_timer *timer = calibration->timer;

	if (profile->complete && calibration->gauge_width == timer->gauge.width.value)
		return true;
	timer->least_passes = 0;
	do
		profile->complete = run_trials(calibration);
	while (!profile->complete && exg_timer_patience(timer) > 0);
	return profile->complete;
}
