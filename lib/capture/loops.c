#include <sys/syscall.h>

#include "capture/profile.h"

/* A cycle with fewer passes for each entry is a part of the loop around it. */
enum { FEWEST_PASSES = 4 };
/* A loop that the thread is not in is only noted if it has this share of the trace's work. */
#define WORTH_NOTING 0.005
/* The least rank of a loop whose own code is running, or is on the stack. */
enum { SHOWN_BY_STACK = 4 };
enum { LARGEST_VDSO_FRAME = 256 }; /* bytes */

struct exg_claim *exg_claim_of(const struct exg_run_profile *profile, size_t loop, size_t location)
{
	size_t number = profile->code.locations.items[location].first_claim;

	while (number && profile->claims.items[number].loop != loop)
		number = profile->claims.items[number].next;
	return number ? &profile->claims.items[number] : NULL;
}

bool exg_is_own(const struct exg_run_profile *profile, size_t loop, size_t location)
{
	const struct exg_claim *claim = exg_claim_of(profile, loop, location);

	return claim && claim->closeness == EXG_OWN;
}

static void claim_block(struct exg_run_profile *profile, const struct exg_survey *survey,
                        size_t number, struct exg_claim wanted)
{
	const struct exg_basic_block *block = &survey->trace.translator.blocks.items[number];

	for (size_t i = 0; i < block->count; i++) {
		const size_t location = survey->locations[block->first + i];
		struct exg_claim *claim = exg_claim_of(profile, wanted.loop, location);

		if (!claim) {
			size_t *first = &profile->code.locations.items[location].first_claim;

			claim = EXG_PUSH(&profile->claims);
			*claim = (struct exg_claim){.loop = wanted.loop, .next = *first};
			*first = profile->claims.count - 1;
		}
		if (wanted.closeness > claim->closeness) {
			claim->closeness = wanted.closeness;
			profile->loops.items[wanted.loop].own_count += wanted.closeness == EXG_OWN;
		}
		claim->runs += wanted.runs;
		claim->runs_for_loop += wanted.runs_for_loop;
	}
}

static void claim_callees(struct exg_run_profile *profile, const struct exg_survey *survey)
{
	const size_t count = survey->trace.translator.blocks.count;
	EXG_AUTOFREE double *runs_for_loop = exg_alloc(count, sizeof *runs_for_loop);

	for (size_t at = 0; at < survey->trace.length; at++)
		runs_for_loop[survey->trace.numbers[at]] += survey->stretch.inside[at];
	for (size_t i = 0; i < count; i++)
		if (runs_for_loop[i] > 0)
			claim_block(profile, survey, i,
			            (struct exg_claim){survey->loop, .closeness = EXG_CALLED,
			                               .runs = survey->graph.runs[i],
			                               .runs_for_loop = runs_for_loop[i]});
}

static void locate_instructions(struct exg_run_profile *profile, struct exg_survey *survey)
{
	const struct exg_translator *translator = &survey->trace.translator;

	survey->locations = exg_alloc(translator->instructions.count, sizeof *survey->locations);
	for (size_t i = 0; i < translator->instructions.count; i++)
		survey->locations[i] = exg_code_locate(&profile->code, survey->sample,
		                                       translator->instructions.items[i].address);
	for (uint32_t number = 0; number < translator->blocks.count; number++) {
		const struct exg_basic_block *block = &translator->blocks.items[number];
		const struct exg_flow_edge *edges = survey->graph.edges.items, *commonest = edges;

		for (uint32_t i = survey->graph.first_in[number]; i; i = edges[i].next_in)
			commonest = edges[i].runs > commonest->runs ? &edges[i] : commonest;

		const struct exg_basic_block *from = &translator->blocks.items[commonest->from];
		size_t previous =
			commonest->runs ? survey->locations[from->first + from->count - 1] : 0;

		for (size_t i = block->first; i < block->first + block->count; i++) {
			profile->code.locations.items[survey->locations[i]].previous = previous;
			previous = survey->locations[i];
		}
	}
}

static bool find_member(const struct exg_survey *survey, const bool *members, size_t location,
                        uint32_t *number)
{
	const struct exg_translator *translator = &survey->trace.translator;

	for (*number = 0; *number < translator->blocks.count; ++*number) {
		const struct exg_basic_block *block = &translator->blocks.items[*number];

		for (size_t i = 0; members[*number] && i < block->count; i++)
			if (survey->locations[block->first + i] == location)
				return true;
	}
	return false;
}

static size_t loop_with_head(const struct exg_run_profile *profile, size_t head)
{
	size_t loop = profile->loops.count - 1;

	while (loop && profile->loops.items[loop].head != head)
		loop--;
	return loop;
}

/* The loop that the cycles with that top are, or belong to; 0 if they are not worth one.
 * `owners` has the innermost loop of each block so far. */
static size_t identify(struct exg_run_profile *profile, struct exg_survey *survey, uint32_t top,
                       const size_t *owners, struct exg_stretch *cycles)
{
	const struct exg_basic_block *blocks = survey->trace.translator.blocks.items;
	size_t *known =
		&profile->code.locations.items[survey->locations[blocks[top].first]].loop_of_top;

	if (*known &&
	    find_member(survey, cycles->members, profile->loops.items[*known].head, &cycles->head))
		return *known;
	cycles->head = exg_loop_head(&survey->trace, &survey->graph, top, cycles->members);

	const size_t head = survey->locations[blocks[cycles->head].first];
	size_t loop = owners[cycles->head] ? owners[cycles->head] : loop_with_head(profile, head);

	if (!loop && survey->graph.runs[cycles->head] >=
	                     FEWEST_PASSES * exg_loop_entries(&survey->graph, cycles->members)) {
		loop = profile->loops.count;
		*EXG_PUSH(&profile->loops) =
			(struct exg_hot_loop){.head = head,
		                              .top = survey->locations[blocks[top].first],
		                              .window = EXG_FIRST_WINDOW};
	}
	if (!loop ||
	    !find_member(survey, cycles->members, profile->loops.items[loop].head, &cycles->head))
		return 0;
	/* Its head has moved, as an interpreter's does with the script. */
	profile->loops.items[*known].is_dropped |=
		*known && profile->loops.items[*known].top == survey->locations[blocks[top].first];
	profile->loops.items[loop].is_dropped = false;
	return *known = loop;
}

/* How many calls lie between the thread and those blocks; SIZE_MAX if it is not in them. */
static size_t depth_in(const struct exg_flow_graph *graph, const bool *members)
{
	for (size_t i = 0; i < graph->frames.count; i++)
		if (members[graph->frames.items[i]] && graph->runs[graph->frames.items[i]] > 1)
			return i;
	return SIZE_MAX;
}

static double work_of(const struct exg_survey *survey, const bool *members)
{
	double work = 0;

	for (size_t i = 0; i < survey->trace.translator.blocks.count; i++)
		work += !members || members[i]
		                ? (double)survey->graph.runs[i] * survey->trace.work[i]
		                : 0;
	return work;
}

void exg_survey_loops(struct exg_run_profile *profile, struct exg_survey *survey)
{
	const size_t count = survey->trace.translator.blocks.count;
	size_t *owners = exg_alloc(count, sizeof *owners), nearest = SIZE_MAX;

	exg_flow_graph_build(&survey->graph, &survey->trace);
	locate_instructions(profile, survey);

	const double least_work = WORTH_NOTING * work_of(survey, NULL);

	for (size_t t = 0; t < survey->graph.tops.count; t++) {
		const uint32_t top = survey->graph.tops.items[t];
		struct exg_stretch cycles = {.members = exg_loop_members(&survey->graph, top)};
		const bool matters = depth_in(&survey->graph, cycles.members) < SIZE_MAX ||
		                     work_of(survey, cycles.members) > least_work;
		const size_t loop = matters ? identify(profile, survey, top, owners, &cycles) : 0;
		/* Outer cycles that only serve an inner loop add nothing of other inner loops to
		 * it. */
		const bool serves = loop && owners[cycles.head];

		for (size_t i = 0; loop && i < count; i++) {
			cycles.members[i] &= !serves || !owners[i] || owners[i] == loop;
			if (cycles.members[i])
				claim_block(profile, survey, i,
				            (struct exg_claim){loop, .closeness = EXG_OWN});
			if (cycles.members[i] && !owners[i])
				owners[i] = loop;
		}
		if (loop && depth_in(&survey->graph, cycles.members) < nearest) {
			nearest = depth_in(&survey->graph, cycles.members);
			exg_stretch_free(&survey->stretch);
			survey->stretch = cycles;
			survey->loop = loop;
		} else {
			exg_stretch_free(&cycles);
		}
	}
	free(owners);
	if (!survey->loop)
		return;
	exg_stretch_choose(&survey->stretch, &survey->trace);
	claim_callees(profile, survey);
}

/* Larger is closer, and 0 is not close at all: a function that the loop calls has other callers
 * too. Of two loops that call it, the stack may show which it was, or else the one that was last
 * seen is the likelier. */
static double rank(const struct exg_run_profile *profile, const struct exg_claim *claim,
                   const struct exg_call_stack *stack)
{
	const double smallness = 1 / (double)profile->loops.items[claim->loop].own_count;
	bool is_under_loop = !stack->returns[0];

	if (claim->closeness == EXG_OWN)
		return SHOWN_BY_STACK * (EXG_FRAMES + 1) + smallness;
	for (int i = 0; i < EXG_FRAMES && stack->returns[i]; i++) {
		if (exg_is_own(profile, claim->loop, stack->returns[i]))
			return SHOWN_BY_STACK * (EXG_FRAMES - i) + smallness;
		is_under_loop |= exg_claim_of(profile, claim->loop, stack->returns[i]) != NULL;
	}
	return is_under_loop ? (claim->loop == profile->last_loop) + smallness / 2 : 0;
}

size_t exg_loop_of(struct exg_run_profile *profile, const struct exg_visit *visit)
{
	const struct exg_claim *claims = profile->claims.items, *best = claims;
	double closest = 0;

	for (size_t i = profile->code.locations.items[visit->stack.location].first_claim; i;
	     i = claims[i].next) {
		const double closeness = rank(profile, &claims[i], &visit->stack);

		if (closeness > closest && !profile->loops.items[claims[i].loop].is_dropped) {
			best = &claims[i];
			closest = closeness;
		}
	}
	if (closest >= SHOWN_BY_STACK)
		profile->last_loop = best->loop;
	return best->loop;
}

/* Time in the kernel's library counts at the call of it, which has a name. That code keeps a frame
 * pointer, which leads past the stale return addresses in its frame. */
static struct exg_call_stack unwind(struct exg_code_map *code, const struct exg_stop *stop)
{
	struct exg_call_stack stack = {.location = stop->location};
	size_t word = EXG_RED_ZONE / sizeof *stop->stack, frames = 0;
	const uint64_t *general = stop->sample.state.general;
	const uint64_t frame_bytes = general[EXG_RBP] - general[EXG_RSP];

	if (exg_module_at(code, stop->location)->is_vdso && frame_bytes < LARGEST_VDSO_FRAME)
		word += frame_bytes / sizeof *stop->stack;
	if (exg_module_at(code, stop->location)->is_program)
		stack.caller = stop->location;
	for (uint64_t address; (!stack.caller || frames < EXG_FRAMES) &&
	                       (address = exg_code_next_return(code, stop, &word));) {
		const size_t location = exg_code_locate(code, &stop->sample, address);

		if (exg_module_at(code, stack.location)->is_vdso)
			stack.location = location;
		else if (frames < EXG_FRAMES)
			stack.returns[frames++] = location;
		if (!stack.caller && exg_module_at(code, location)->is_program)
			stack.caller = exg_code_locate(code, &stop->sample, address - 1);
	}
	return stack;
}

void exg_profile_add(struct exg_run_profile *profile, struct exg_stop *stop)
{
	const struct exg_thread_sample *sample = &stop->sample;
	const long call = sample->system_call;
	struct exg_visit *visit = EXG_PUSH(&profile->visits);

	stop->location = exg_code_locate(&profile->code, sample, sample->state.rip);
	if (!exg_peek(sample->thread, sample->state.general[EXG_RSP] - EXG_RED_ZONE, stop->stack,
	              sizeof stop->stack))
		memset(stop->stack, 0, sizeof stop->stack);
	*visit = (struct exg_visit){unwind(&profile->code, stop),
	                            .thread = sample->thread,
	                            .kernel = call != EXG_NO_SYSTEM_CALL ? call
	                                      : sample->in_fault         ? EXG_PAGE_FAULT
	                                                                 : EXG_USER_CODE,
	                            .seconds = sample->seconds,
	                            .system_seconds = sample->system_seconds,
	                            .at = profile->seconds,
	                            .faults = (double)sample->faults};
	stop->bytes_read = exg_proc_number(sample->thread, "io", "rchar:", 10);
	visit->loop = exg_loop_of(profile, visit);
	profile->seconds += sample->seconds;

	profile->loops.items[visit->loop].seconds += sample->seconds;
	/* A futex is waited on in a loop, which would never end if that were pretended. */
	if (call >= 0 && call < EXG_SYSTEM_CALLS && call != SYS_futex && !sample->will_restart) {
		profile->answers.known[call] = true;
		profile->answers.results[call] = sample->state.general[EXG_RAX];
	}
}
