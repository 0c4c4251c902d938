/* The kernel's time is taken out first. The rest is filled from the core outwards, each part being
 * the difference between two experiments. What the live program takes beyond the last of them goes
 * to the suspects that no experiment has priced, as far as they can account for it. */
#include "cause/evidence.h"

/* Shares of a time: a smaller difference is within the experiments' noise. */
#define NOISE 0.04
#define MEMORY_NOISE 0.08
/* A suspect is given at most this many times its weight. */
#define MOST_OVER_WEIGHT 2.5
/* The same for a line from beyond L2; and where the lab cannot know the price: other guests may
 * push a set out of L3, and threads run at speeds of their own. */
#define MOST_OVER_FAR_WEIGHT 5
#define MOST_OVER_VAGUE_WEIGHT 20
/* A busy sibling thread can double the core's time, and the simulator errs too. */
#define MOST_OVER_SIMULATED 3
/* So many times another time is clearly more. */
#define CLEARLY 1.4
/* A part with this share of a time, or of all the weights, dominates it. */
#define DOMINANT 0.7

static const char EXPERIMENT[] = "experiment", SIMULATOR[] = "simulator", SAMPLED[] = "sampled";

struct split {
	const struct exg_evidence *evidence;
	const struct exg_core_time *core; /* the limit that names the core's part */
	double left;                      /* of the time, which no part has yet */
	double scale;                     /* from one moment's iterations to the run's */
	double replayed;                  /* the replay's time, on a quiet core; or 0 */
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
	const double noise = from == EXG_RUN_ADDRESSES ? MEMORY_NOISE : NOISE;

	return runs[to] > 0 && runs[to] < (1 - noise) * runs[from] ? runs[from] - runs[to] : 0;
}

/* The kernel's shares are of the whole run, but the parts are of its first phase. Few samples fall
 * outside a kernel that takes most of the time, so the loop keeps what its straight code took. */
static void give_kernel(struct split *split)
{
	const struct exg_evidence *evidence = split->evidence;
	const double all = evidence->fault_share + evidence->call_share, time = split->left;
	const double share = (all - evidence->slower_phases_excess) / (1 - evidence->other_phases);
	const double most = fmax(split->left / 2, split->left - evidence->cycles[EXG_RUN_STRAIGHT]);
	const double cycles = all > 0 ? fmin(share * split->left, most) / all : 0;

	give(split, EXG_CAUSE_PAGE_FAULTS, evidence->fault_share * cycles, SAMPLED);
	give(split, EXG_CAUSE_SYSTEM_CALLS, evidence->call_share * cycles, SAMPLED);
	/* Samples count the ways into and out of the kernel, and the cold core after it, as the
	 * loop's. Calls that do nothing show the former; both matter where the loop does little
	 * else. */
	if (evidence->call_share > 0)
		give(split, EXG_CAUSE_SYSTEM_CALLS,
		     evidence->suspects[EXG_CAUSE_SYSTEM_CALLS].weight -
		             split->cycles[EXG_CAUSE_SYSTEM_CALLS],
		     EXPERIMENT);

	const double kernel = fmax(all, 1 - split->left / time);

	for (enum exg_cause cause = EXG_CAUSE_PAGE_FAULTS; cause <= EXG_CAUSE_SYSTEM_CALLS; cause++)
		split->weights[cause] = kernel > 0.5 ? kernel * split->cycles[cause] : 0;
}

/* Jumps and calls are all that the program's own code has, and straight code lacks. They are one
 * part, which is named for the heavier. Each call and its return are among the taken jumps. */
static enum exg_cause flow_cause(const struct exg_evidence *evidence)
{
	const struct exg_suspect *calls = &evidence->suspects[EXG_CAUSE_CALLS];

	return calls->rate > 0 && calls->weight + 2 * calls->rate >=
	                                  evidence->suspects[EXG_CAUSE_FETCH].weight
	               ? EXG_CAUSE_CALLS
	               : EXG_CAUSE_FETCH;
}

static enum exg_cause limit_of(const struct split *split)
{
	if (isnan(split->core->cycles))
		return EXG_CAUSE_UNEXPLAINED;
	return split->core->cause == EXG_CAUSE_FETCH ? flow_cause(split->evidence)
	                                             : split->core->cause;
}

/* Returns the share of straight code's time that they take. Two changes may remove the same stall,
 * so together they only get the larger saving, and the commoner stall gets more of it. */
static double give_hazards(struct split *split, double straight)
{
	const double *runs = split->evidence->cycles;
	double savings[EXG_CAUSE_COUNT] = {0}, largest = 0;

	for (enum exg_cause cause = EXG_CAUSE_DENORMALS; cause <= EXG_CAUSE_ALIASING; cause++) {
		savings[cause] = saving(runs, EXG_RUN_STRAIGHT, exg_run_without(cause));
		/* A stall may cost straight code more than it does the loop. */
		if (savings[cause] > 0)
			largest = fmax(largest, 1 - runs[exg_run_without(cause)] / straight);
		savings[cause] *= fmin(1, split->evidence->suspects[cause].rate);
		split->weights[cause] = 0;
	}
	for (enum exg_cause cause = EXG_CAUSE_DENORMALS; cause <= EXG_CAUSE_ALIASING; cause++)
		if (savings[cause] > 0)
			give(split, cause,
			     straight * largest * savings[cause] /
			             exg_sum_of(savings, EXG_CAUSE_DENORMALS, EXG_CAUSE_ALIASING),
			     EXPERIMENT);
	return largest;
}

/* Jumps overlap with the core's other work, so their part is what they take beyond it. `own` is the
 * time of the program's own code when it waits for no data and no branch, or 0. */
static void give_flow(struct split *split, const struct exg_core_time *simulated, double own,
                      double straight)
{
	const enum exg_cause flow = flow_cause(split->evidence);
	const double weight = split->weights[flow], most = MOST_OVER_WEIGHT * weight;
	const double branches = split->weights[EXG_CAUSE_MISPREDICTIONS];
	const double stalls =
		branches + exg_sum_of(split->weights, EXG_CAUSE_CACHE_MISSES, EXG_CAUSE_SHARING);

	if (own > 0) {
		/* A predictor may not learn even a short stretch by heart, above all of indirect
		 * jumps. So beyond their weight, jumps only get what mispredictions cannot take. */
		own = fmin(own, fmax(weight, own - CLEARLY * branches));
		give(split, flow, fmin(own, most) - straight, EXPERIMENT);
	} else if (stalls < NOISE * split->replayed) {
		/* The loop is too short to carry a counter, but nothing else slows its replay. */
		give(split, flow, fmin(split->replayed, most) - straight, EXPERIMENT);
	} else if (simulated->cause == EXG_CAUSE_FETCH || simulated->cause == EXG_CAUSE_CALLS) {
		give(split, flow, split->scale * simulated->cycles - straight, SIMULATOR);
	}
	/* The copy's code lies on huge pages, which spares large code some of its misses. */
	split->weights[flow] =
		own > 0 && !split->evidence->suspects[flow].bytes ? 0 : fmax(0, weight - straight);
}

/* Time in which the loop waits for both a branch and memory is halved between them. */
static void give_mispredictions(struct split *split, double core)
{
	const double *runs = split->evidence->cycles;
	const double wrong = fmin(fmin(runs[EXG_RUN_FRESH] - core, split->left),
	                          MOST_OVER_WEIGHT * split->weights[EXG_CAUSE_MISPREDICTIONS]);
	const double memory = fmin(runs[EXG_RUN_ADDRESSES] - core, split->left);

	give(split, EXG_CAUSE_MISPREDICTIONS, wrong - fmax(0, wrong + memory - split->left) / 2,
	     EXPERIMENT);
	split->weights[EXG_CAUSE_MISPREDICTIONS] = 0;
}

static void give_timed_core(struct split *split)
{
	const struct exg_core_time *simulated = split->core;
	const double *runs = split->evidence->cycles, before = split->left;
	const double own = runs[EXG_RUN_FRESH] > 0 ? fmin(runs[EXG_RUN_LEARNT], runs[EXG_RUN_FRESH])
	                                           : runs[EXG_RUN_LEARNT];
	/* Straight code can be the slower: a core only learns to rename a loop's reloads. */
	const double straight = fmin(fmin(runs[EXG_RUN_STRAIGHT], before), own > 0 ? own : before);
	const double hazards = give_hazards(split, straight);

	if (simulated->straight)
		split->core = simulated->straight;
	/* The simulator names the limit, so it must account for the time in the main. It does not
	 * see all of large code. */
	const double clean = straight * (1 - hazards);
	const double named =
		split->evidence->suspects[EXG_CAUSE_FETCH].bytes
			? clean
			: fmin(clean, MOST_OVER_SIMULATED * split->scale * split->core->cycles);

	give(split, limit_of(split), named,
	     named < clean || runs[EXG_RUN_STRAIGHT] > CLEARLY * before ? SIMULATOR : EXPERIMENT);
	give_flow(split, simulated, own, straight);
	if (runs[EXG_RUN_FRESH] > 0)
		give_mispredictions(split, before - split->left);
}

/* As much as the bare loop of loads stalled is shared out as its placements show. */
static void give_memory(struct split *split)
{
	const double *runs = split->evidence->cycles, *weights = split->weights;
	const double stall = saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_CACHED);
	const double conflicts = fmin(stall, saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_SPREAD));
	const double pages =
		fmin(stall - conflicts,
	             fmax(saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_HUGE_PAGES),
	                  saving(runs, EXG_RUN_ADDRESSES, EXG_RUN_PACKED) - conflicts));
	const double misses = weights[EXG_CAUSE_CACHE_MISSES] + weights[EXG_CAUSE_BANDWIDTH];

	if (stall == 0)
		return;

	const double scale = fmin(1, split->left / stall);
	const double each = misses > 0 ? scale * (stall - conflicts - pages) / misses : 0;

	give(split, EXG_CAUSE_CACHE_CONFLICTS, scale * conflicts, EXPERIMENT);
	give(split, EXG_CAUSE_TLB_MISSES, scale * pages, EXPERIMENT);
	give(split, EXG_CAUSE_CACHE_MISSES, each * weights[EXG_CAUSE_CACHE_MISSES], EXPERIMENT);
	give(split, EXG_CAUSE_BANDWIDTH, each * weights[EXG_CAUSE_BANDWIDTH], EXPERIMENT);
}

static double most_over_weight(enum exg_cause cause, uint64_t level)
{
	if (cause == EXG_CAUSE_SHARING ||
	    (level == 3 && (cause == EXG_CAUSE_CACHE_MISSES || cause == EXG_CAUSE_TLB_MISSES)))
		return MOST_OVER_VAGUE_WEIGHT;
	return level >= 3 ? MOST_OVER_FAR_WEIGHT : MOST_OVER_WEIGHT;
}

/* The suspects take their shares in turn, and what one cannot account for is left to the others. */
static void give_rest(struct split *split, double time)
{
	static const enum exg_cause turns[] = {
		EXG_CAUSE_FETCH,
		EXG_CAUSE_CALLS,
		EXG_CAUSE_MISPREDICTIONS,
		EXG_CAUSE_DENORMALS,
		EXG_CAUSE_STORE_FORWARDING,
		EXG_CAUSE_SPLIT_ACCESSES,
		EXG_CAUSE_ALIASING,
		EXG_CAUSE_PAGE_FAULTS,
		EXG_CAUSE_SYSTEM_CALLS,
		EXG_CAUSE_SHARING,
		EXG_CAUSE_CACHE_CONFLICTS,
		EXG_CAUSE_TLB_MISSES,
		EXG_CAUSE_BANDWIDTH,
		EXG_CAUSE_CACHE_MISSES,
	};
	const double sum = exg_sum_of(split->weights, 0, EXG_CAUSE_UNEXPLAINED);
	const double explained = time - split->left;
	/* Experiments prove a suspect if they lacked little else, and were clearly faster. */
	const bool is_shown =
		split->evidence->cycles[EXG_RUN_STRAIGHT] > 0 && time >= CLEARLY * explained;
	/* What a busy machine may have added takes no suspect beyond its weight. */
	const double noise = fmax(0, fmin(EXG_MACHINE_NOISE * explained, split->left - sum));
	double claims = sum;

	split->left -= noise;
	for (const enum exg_cause *cause = turns; cause < turns + EXG_COUNT(turns); cause++) {
		const double weight = split->weights[*cause];
		const double most =
			weight * most_over_weight(*cause, split->evidence->suspects[*cause].level);

		if (*cause == EXG_CAUSE_CACHE_CONFLICTS)
			give_memory(split);
		if (weight > 0)
			give(split, *cause,
			     fmin(split->left * weight / fmax(claims, weight),
			          most - (*cause < EXG_CAUSE_PAGE_FAULTS ? split->cycles[*cause]
			                                                 : 0)),
			     is_shown && weight >= DOMINANT * sum ? EXPERIMENT : SIMULATOR);
		claims -= weight;
	}
	split->left += noise;
}

/* Where jumps clearly bind the loop, the core's other work is hidden behind them. */
static void merge_into_flow(struct split *split, const struct exg_core_time *simulated, double time)
{
	const enum exg_cause flow = flow_cause(split->evidence), limit = limit_of(split);
	const double both = split->cycles[flow] + split->cycles[limit];

	if (limit >= EXG_CAUSE_FETCH || both < CLEARLY * split->cycles[limit] ||
	    both < DOMINANT * (time - split->left))
		return;
	split->cycles[flow] = both;
	split->cycles[limit] = 0;
	split->core = simulated;
}

/* An outer loop's iterations differ in length, and the evidence is of one moment's. Returns by how
 * much it has scaled that. */
static double scale_to_run(struct exg_evidence *evidence, const struct exg_row *row)
{
	double live, typical;

	if (!exg_row_number(row, EXG_COL_INSTRUCTIONS, &live) || !(live > 0) ||
	    evidence->cycles[EXG_RUN_INSTRUCTIONS] <= 0 ||
	    (exg_row_number(row, EXG_COL_TYPICAL, &typical) && typical > 1 - NOISE))
		return 1;

	const double scale = live / evidence->cycles[EXG_RUN_INSTRUCTIONS];

	for (size_t i = 0; i < EXG_EXPERIMENT_COUNT; i++)
		evidence->cycles[i] *= scale;
	for (size_t i = 0; i < EXG_CAUSE_COUNT; i++) {
		evidence->suspects[i].rate *= scale;
		evidence->suspects[i].weight *= scale;
	}
	return scale;
}

/* Cores differ too much on denormals for the lab's rough weight. Rows of release 0.2.0 have no
 * suspects, but their blocks have mispredictions. */
static void weigh(struct split *split, struct exg_evidence *evidence)
{
	struct exg_suspect *branches = &evidence->suspects[EXG_CAUSE_MISPREDICTIONS];

	if (!branches->rate && split->core->misprediction > 0)
		*branches = (struct exg_suspect){.rate = evidence->block_misses,
		                                 .weight = evidence->block_misses *
		                                           split->core->misprediction};
	for (enum exg_cause cause = EXG_CAUSE_MISPREDICTIONS; cause <= EXG_CAUSE_SHARING; cause++)
		split->weights[cause] = evidence->suspects[cause].weight;
	split->weights[EXG_CAUSE_DENORMALS] = split->core->denormals;
	split->weights[flow_cause(evidence)] = evidence->suspects[EXG_CAUSE_FETCH].weight +
	                                       evidence->suspects[EXG_CAUSE_CALLS].weight;
}

/* The row's value if that is the time of its replay, and no mere bound; else 0. */
static double replay_time(const struct exg_row *row)
{
	double value;

	return exg_equal(exg_row_get(row, EXG_COL_STATUS), "ok") &&
	                       !exg_equal(exg_row_get(row, EXG_COL_BOUND), "upper") &&
	                       exg_row_number(row, EXG_COL_VALUE, &value)
	               ? value
	               : 0;
}

static int by_falling_cycles(const void *a, const void *b)
{
	return EXG_COMPARE(((const struct exg_cause_part *)b)->cycles,
	                   ((const struct exg_cause_part *)a)->cycles);
}

/* Stalls that are too small to tell from noise are not named. */
static void list(struct exg_cause_parts *parts, struct split *split, const struct exg_row *row)
{
	double *cycles = split->cycles;

	cycles[EXG_CAUSE_UNEXPLAINED] += split->left;
	for (enum exg_cause cause = EXG_CAUSE_FETCH; cause < EXG_CAUSE_UNEXPLAINED; cause++) {
		if (cycles[cause] >= NOISE * parts->cycles)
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
	/* The parts must account for half of the time, or a third on a shared core. */
	if (parts->unexplained <=
	    (1 + split->evidence->crowded) * (parts->cycles - parts->unexplained))
		parts->cause = parts->items[0].cause;
}

/* Of a program's loop without a live time, the simulator knows only the core. So does a replay that
 * finds the data near for which the program waits. */
static bool misses_the_program(const struct exg_cause_parts *parts,
                               const struct exg_evidence *evidence, const struct exg_row *row)
{
	double waiting = 0;

	for (enum exg_cause cause = EXG_CAUSE_CACHE_MISSES; cause <= EXG_CAUSE_SHARING; cause++)
		waiting += evidence->suspects[cause].weight;
	return *exg_row_get(row, EXG_COL_SECONDS) &&
	       (!*exg_row_get(row, EXG_COL_VALUE) ||
	        (parts->cause <= EXG_CAUSE_CALLS && waiting > parts->cycles));
}

bool exg_cause_parts_find(struct exg_cause_parts *parts, const struct exg_row *row, double measured,
                          const struct exg_core_time *core, struct exg_error *error)
{
	struct exg_evidence evidence;
	struct split split = {.evidence = &evidence, .core = core};
	const bool is_live = exg_row_number(row, EXG_COL_OBSERVED, &split.left);

	if (!is_live)
		split.left = isnan(measured) ? core->cycles : measured;
	*parts = (struct exg_cause_parts){.cycles = split.left, .cause = EXG_CAUSE_UNEXPLAINED};
	if (!exg_evidence_read(&evidence, row, error))
		return false;

	/* The bare loads on the copy wait for memory as the program does, which a replay may not.
	 */
	const bool by_copy =
		!is_live && evidence.cycles[EXG_RUN_ADDRESSES] > CLEARLY * fmax(split.left, 0);

	if (by_copy)
		parts->cycles = split.left = evidence.cycles[EXG_RUN_ADDRESSES];
	/* Only a live time includes the kernel's. */
	if (!is_live && evidence.fault_share + evidence.call_share > 0.5)
		parts->cause = evidence.fault_share > evidence.call_share ? EXG_CAUSE_PAGE_FAULTS
		                                                          : EXG_CAUSE_SYSTEM_CALLS;
	/* A thread that spins may never count an iteration. */
	if (!is_live && evidence.suspects[EXG_CAUSE_SHARING].spins)
		parts->cause = EXG_CAUSE_SHARING;
	if (!(parts->cycles > 0) || parts->cause != EXG_CAUSE_UNEXPLAINED)
		return true;
	split.scale = is_live ? scale_to_run(&evidence, row) : 1;
	split.replayed = split.scale * replay_time(row);
	weigh(&split, &evidence);
	if (is_live)
		give_kernel(&split);
	if (evidence.suspects[EXG_CAUSE_SHARING].spins)
		give(&split, EXG_CAUSE_SHARING, split.left, SIMULATOR);
	if (evidence.cycles[EXG_RUN_STRAIGHT] > 0) {
		give_timed_core(&split);
	} else if (!isnan(core->cycles)) {
		give(&split, limit_of(&split), split.scale * core->cycles, SIMULATOR);
		split.weights[flow_cause(&evidence)] =
			fmax(0, split.weights[flow_cause(&evidence)] - split.scale * core->cycles);
	}
	give_rest(&split, parts->cycles);
	merge_into_flow(&split, core, parts->cycles);
	list(parts, &split, row);
	if (!is_live && !by_copy && misses_the_program(parts, &evidence, row))
		*parts = (struct exg_cause_parts){.cycles = parts->cycles,
		                                  .cause = EXG_CAUSE_UNEXPLAINED};
	return true;
}
