/* The kernel's time is taken out first. The rest is filled from the core outwards, each part being
 * the difference between two experiments, or between the last of them and the live program. */

#include "cause/evidence.h"

/* Shares of a time: a smaller difference is within the experiments' noise. */
#define NOISE 0.04
/* A suspect is given at most this many times its weight. */
#define MOST_OVER_WEIGHT 2.5
/* The weight of a cause that has been priced, as a share of its price. */
#define DOUBT 0.1
/* So many times another time is clearly more. */
#define CLEARLY 1.4
/* One that has this share of all the weights is not in doubt. */
#define DOMINANT 0.75

static const char EXPERIMENT[] = "experiment", SIMULATOR[] = "simulator", SAMPLED[] = "sampled";

struct split {
	const struct exg_evidence *evidence;
	const struct exg_core_time *core;
	double left;   /* of the time, which no part has yet */
	double unsure; /* what straight code took beyond the core's part */
	double cycles[EXG_CAUSE_COUNT];
	const char *bases[EXG_CAUSE_COUNT];
	double weights[EXG_CAUSE_COUNT]; /* each cause's claim to what is left in the end */
};

static void give(struct split *split, enum exg_cause cause, double cycles, const char *basis)
{
	cycles = fmax(0, fmin(cycles, split->left));
	if (cycles > split->cycles[cause])
		split->bases[cause] = basis;
	split->cycles[cause] += cycles;
	split->left -= cycles;
}

/* What a variant saved, unless that is within the noise. */
static double saving(const double *runs, enum exg_experiment from, enum exg_experiment to)
{
	return runs[to] > 0 && runs[from] - runs[to] > NOISE * runs[from] ? runs[from] - runs[to]
	                                                                  : 0;
}

/* Few samples fall outside a kernel that takes most of the time, so the loop keeps at least what
 * its straight code took. */
static void give_kernel(struct split *split)
{
	const struct exg_evidence *evidence = split->evidence;
	const double share = evidence->fault_share + evidence->call_share;
	const double most = share > 0.5 ? fmax(split->left / 2,
	                                       split->left - evidence->cycles[EXG_RUN_STRAIGHT])
	                                : split->left;
	const double cycles = fmin(split->left, most / share);

	give(split, EXG_CAUSE_PAGE_FAULTS, evidence->fault_share * cycles, SAMPLED);
	give(split, EXG_CAUSE_SYSTEM_CALLS, evidence->call_share * cycles, SAMPLED);
}

/* Jumps and calls are all that the program's own code has, and straight code lacks. */
static enum exg_cause flow_cause(const struct exg_evidence *evidence)
{
	return evidence->suspects[EXG_CAUSE_CALLS].weight >
	                       evidence->suspects[EXG_CAUSE_FETCH].weight
	               ? EXG_CAUSE_CALLS
	               : EXG_CAUSE_FETCH;
}

/* The simulator's limit. Its fetch also stands for the jumps that calls and returns are. */
static enum exg_cause limit_of(const struct split *split)
{
	if (isnan(split->core->cycles))
		return EXG_CAUSE_UNEXPLAINED;
	return split->core->cause == EXG_CAUSE_FETCH ? flow_cause(split->evidence)
	                                             : split->core->cause;
}

/* A predictor may not learn even a short stretch by heart, above all of indirect jumps. So beyond
 * their own weight, jumps only get what mispredictions cannot account for. */
static double time_of_jumps(const struct exg_evidence *evidence)
{
	const double beyond = saving(evidence->cycles, EXG_RUN_LEARNT, EXG_RUN_STRAIGHT);

	return fmin(beyond,
	            fmax(evidence->suspects[flow_cause(evidence)].weight,
	                 beyond - CLEARLY * evidence->suspects[EXG_CAUSE_MISPREDICTIONS].weight));
}

/* Returns what they take together. Two changes may remove the same stall, so that is the larger. */
static double give_hazards(struct split *split, double scale, double most)
{
	static const struct {
		enum exg_cause cause;
		enum exg_experiment without;
	} hazards[] = {{EXG_CAUSE_DENORMALS, EXG_RUN_FLUSHED},
	               {EXG_CAUSE_STORE_FORWARDING, EXG_RUN_FORWARDED},
	               {EXG_CAUSE_SPLIT_ACCESSES, EXG_RUN_ALIGNED},
	               {EXG_CAUSE_ALIASING, EXG_RUN_UNALIASED}};
	double savings[EXG_COUNT(hazards)], sum = 0, largest = 0;

	for (size_t i = 0; i < EXG_COUNT(hazards); i++) {
		sum += savings[i] =
			saving(split->evidence->cycles, EXG_RUN_STRAIGHT, hazards[i].without);
		largest = fmax(largest, fmin(scale * savings[i], most));
	}
	for (size_t i = 0; i < EXG_COUNT(hazards); i++) {
		give(split, hazards[i].cause, sum > 0 ? largest * savings[i] / sum : 0, EXPERIMENT);
		split->weights[hazards[i].cause] = DOUBT * split->cycles[hazards[i].cause];
	}
	return largest;
}

static void give_timed_core(struct split *split)
{
	const double *runs = split->evidence->cycles, straight = runs[EXG_RUN_STRAIGHT];
	const double scale = fmin(1, split->left / straight), blind = split->core->cycles;
	const enum exg_cause flow = flow_cause(split->evidence), limit = limit_of(split);
	/* A loop that is too short to carry a counter has only the simulator's word for its jumps.
	 * Straight code is spared them, and shows stalls that they would hide. */
	const bool by_jumps = limit == flow && runs[EXG_RUN_LEARNT] == 0;
	const double clean = scale * straight -
	                     give_hazards(split, scale, by_jumps ? split->left - blind : INFINITY);
	/* A core learns to rename a loop's stores and reloads, but not those of straight code. */
	const double sure = split->evidence->reloads && !isnan(blind)
	                            ? fmin(clean, fmax(blind, runs[EXG_RUN_LEARNT]))
	                            : clean;

	give(split, limit, sure, sure < clean && sure == blind ? SIMULATOR : EXPERIMENT);
	give(split, flow, by_jumps ? blind - straight : time_of_jumps(split->evidence),
	     by_jumps ? SIMULATOR : EXPERIMENT);
	split->weights[flow] *= runs[EXG_RUN_LEARNT] == 0;
	split->unsure = clean - sure;
}

static void give_core(struct split *split)
{
	const struct exg_evidence *evidence = split->evidence;
	const double *runs = evidence->cycles, before = split->left;

	if (runs[EXG_RUN_STRAIGHT] > 0) {
		give_timed_core(split);
	} else if (!isnan(split->core->cycles)) {
		give(split, limit_of(split), split->core->cycles, SIMULATOR);
		give(split, EXG_CAUSE_DENORMALS, split->core->denormals, SIMULATOR);
	}
	if (runs[EXG_RUN_FRESH] > 0 && evidence->suspects[EXG_CAUSE_MISPREDICTIONS].rate > 0)
		give(split, EXG_CAUSE_MISPREDICTIONS,
		     fmin(runs[EXG_RUN_FRESH] - (before - split->left),
		          MOST_OVER_WEIGHT * evidence->suspects[EXG_CAUSE_MISPREDICTIONS].weight),
		     EXPERIMENT);
	else if (!evidence->suspects[EXG_CAUSE_MISPREDICTIONS].rate &&
	         split->core->misprediction > 0)
		give(split, EXG_CAUSE_MISPREDICTIONS,
		     evidence->block_misses * split->core->misprediction, SIMULATOR);
}

/* Shares the weights of memory's causes out anew, as the bare loop of loads lost its time. */
static bool reweigh_memory(const struct exg_evidence *evidence, double *weights)
{
	const double *runs = evidence->cycles,
		     stall = saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_CACHED);
	const double conflicts = fmin(stall, saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_SPREAD));
	const double pages =
		fmin(stall - conflicts,
	             fmax(saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_HUGE_PAGES),
	                  saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_PACKED) - conflicts));
	const double misses = weights[EXG_CAUSE_CACHE_MISSES] + weights[EXG_CAUSE_BANDWIDTH];
	const double all = fmax(stall, misses + weights[EXG_CAUSE_CACHE_CONFLICTS] +
	                                       weights[EXG_CAUSE_TLB_MISSES]);

	if (stall <= 0)
		return false;
	weights[EXG_CAUSE_CACHE_CONFLICTS] = all * conflicts / stall;
	weights[EXG_CAUSE_TLB_MISSES] = all * pages / stall;
	if (misses > 0) {
		weights[EXG_CAUSE_CACHE_MISSES] *=
			all * (stall - conflicts - pages) / stall / misses;
		weights[EXG_CAUSE_BANDWIDTH] *= all * (stall - conflicts - pages) / stall / misses;
	}
	return true;
}

/* What the live program takes beyond the copy goes to the suspects that the copy was spared. */
static void give_rest(struct split *split)
{
	const struct exg_evidence *evidence = split->evidence;
	const double rest = split->left;
	const enum exg_cause flow = flow_cause(evidence);
	double *weights = split->weights, sum = 0;

	/* The core's other work hides as many jumps as it takes cycles. */
	weights[flow] = fmax(0, weights[flow] - split->cycles[limit_of(split)]);
	weights[flow == EXG_CAUSE_CALLS ? EXG_CAUSE_FETCH : EXG_CAUSE_CALLS] = 0;
	/* The copy's predictor was tried on a short stretch, so it may have missed some. */
	weights[EXG_CAUSE_MISPREDICTIONS] =
		fmax(DOUBT * split->cycles[EXG_CAUSE_MISPREDICTIONS],
	             weights[EXG_CAUSE_MISPREDICTIONS] - split->cycles[EXG_CAUSE_MISPREDICTIONS]);
	/* The kernel also leaves caches and predictors cold. */
	weights[EXG_CAUSE_PAGE_FAULTS] = split->cycles[EXG_CAUSE_PAGE_FAULTS] / 2;
	weights[EXG_CAUSE_SYSTEM_CALLS] = split->cycles[EXG_CAUSE_SYSTEM_CALLS] / 2;

	const bool reweighed = reweigh_memory(evidence, weights);

	for (enum exg_cause cause = 0; cause < EXG_CAUSE_COUNT; cause++)
		sum += weights[cause];
	for (enum exg_cause cause = 0; sum > 0 && cause < EXG_CAUSE_COUNT; cause++) {
		const bool is_memory =
			cause >= EXG_CAUSE_CACHE_MISSES && cause <= EXG_CAUSE_BANDWIDTH;
		const bool shown = evidence->cycles[EXG_RUN_STRAIGHT] > 0 &&
		                   (weights[cause] >= DOMINANT * sum || (is_memory && reweighed));

		give(split, cause, weights[cause] * fmin(rest / sum, MOST_OVER_WEIGHT),
		     shown ? EXPERIMENT : SIMULATOR);
	}
	give(split, limit_of(split), split->unsure, EXPERIMENT);
}

/* The loop's jumps only name the core's part if they clearly bind it, and little else does.
 * A stall that the simulator knows of never does: the experiments have priced it. */
static const struct exg_core_time *choose_core(const struct split *split)
{
	const struct exg_core_time *core = split->core;
	const double straight = split->evidence->cycles[EXG_RUN_STRAIGHT];

	return core->straight && straight > 0 &&
	                       (core->cause > EXG_CAUSE_CALLS ||
	                        core->cycles < CLEARLY * straight ||
	                        split->left > CLEARLY * core->cycles)
	               ? core->straight
	               : core;
}

/* An outer loop's iterations differ in length, and the evidence is of one moment's. */
static void scale_to_run(struct exg_evidence *evidence, struct exg_core_time cores[2],
                         const struct exg_row *row)
{
	double live, typical;

	if (!exg_row_number(row, exg_column_named("instructions"), &live) || !(live > 0) ||
	    evidence->cycles[EXG_RUN_INSTRUCTIONS] <= 0 ||
	    (exg_row_number(row, EXG_COL_TYPICAL, &typical) && typical > 1 - NOISE))
		return;

	const double scale = live / evidence->cycles[EXG_RUN_INSTRUCTIONS];

	for (size_t i = 0; i < EXG_EXPERIMENT_COUNT; i++)
		evidence->cycles[i] *= scale;
	for (size_t i = 0; i < EXG_CAUSE_COUNT; i++) {
		evidence->suspects[i].rate *= scale;
		evidence->suspects[i].weight *= scale;
	}
	for (size_t i = 0; i < 2; i++) {
		cores[i].cycles *= scale;
		cores[i].worth *= scale;
	}
}

static int by_falling_cycles(const void *a, const void *b)
{
	const double first = ((const struct exg_cause_part *)a)->cycles;
	const double second = ((const struct exg_cause_part *)b)->cycles;

	return (first < second) - (first > second);
}

/* Parts that are too small to tell from noise are not named. */
static void list(struct exg_cause_parts *parts, struct split *split, const struct exg_row *row)
{
	double *cycles = split->cycles;

	cycles[EXG_CAUSE_UNEXPLAINED] += split->left;
	for (enum exg_cause cause = EXG_CAUSE_MISPREDICTIONS; cause < EXG_CAUSE_UNEXPLAINED;
	     cause++) {
		if (cycles[cause] >= NOISE / 2 * parts->cycles)
			continue;
		cycles[EXG_CAUSE_UNEXPLAINED] += cycles[cause];
		cycles[cause] = 0;
	}
	parts->unexplained = cycles[EXG_CAUSE_UNEXPLAINED];
	split->bases[EXG_CAUSE_UNEXPLAINED] = "";
	for (enum exg_cause cause = 0; cause < EXG_CAUSE_COUNT; cause++) {
		struct exg_cause_part *part = &parts->items[parts->count];

		if (cause == EXG_CAUSE_UNEXPLAINED)
			qsort(parts->items, parts->count, sizeof *part, by_falling_cycles);
		if (cycles[cause] <= 1e-9 * parts->cycles)
			continue;
		*part = (struct exg_cause_part){
			.cause = cause, .cycles = cycles[cause], .basis = split->bases[cause]};
		exg_part_word(part, row, split->evidence, split->core, cycles);
		parts->count++;
	}
	if (parts->count && parts->items[0].cycles >= parts->unexplained)
		parts->cause = parts->items[0].cause;
}

bool exg_cause_parts_find(struct exg_cause_parts *parts, const struct exg_row *row, double measured,
                          const struct exg_core_time *core, struct exg_error *error)
{
	struct exg_evidence evidence;
	struct exg_core_time cores[] = {*core, core->straight ? *core->straight : *core};
	struct split split = {.evidence = &evidence, .core = cores};
	const bool is_live = exg_row_number(row, EXG_COL_OBSERVED, &split.left);

	if (!is_live)
		split.left = isnan(measured) ? core->cycles : measured;
	*parts = (struct exg_cause_parts){.cycles = split.left, .cause = EXG_CAUSE_UNEXPLAINED};
	if (!exg_evidence_read(&evidence, row, error))
		return false;
	if (!(parts->cycles > 0))
		return true;
	cores[0].straight = core->straight ? &cores[1] : NULL;
	if (is_live)
		scale_to_run(&evidence, cores, row);
	for (enum exg_cause cause = 0; cause < EXG_CAUSE_COUNT; cause++)
		split.weights[cause] = evidence.suspects[cause].weight;
	if (is_live)
		give_kernel(&split);
	if (evidence.suspects[EXG_CAUSE_SHARING].spins)
		give(&split, EXG_CAUSE_SHARING, split.left, SIMULATOR);
	split.core = choose_core(&split);
	give_core(&split);
	give_rest(&split);
	list(parts, &split, row);
	return true;
}
