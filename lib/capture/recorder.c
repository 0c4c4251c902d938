#include "capture/trace.h"

/* In seconds; a short recording is less often interrupted. It is made longer while it keeps
 * touching new pages, so that its data stays as far from the core as the program's, and while a
 * predictor could learn its branches. */
#define USUAL_LENGTH 0.0002
#define GREATEST_LENGTH 0.008

enum {
	/* A pass through the counter adds up to 6 cycles: a few per cent of so many instructions,
	 * or of so many ticks. */
	WORK_TO_HIDE_COUNTER = 500,
	TICKS_TO_HIDE_COUNTER = 200,
	PASSES_TO_HIDE_FRACTION = 200, /* with fewer, a recording ends between two iterations */
	MOST_TRIALS = 6,
};

/* What one block does between the first position and a limit. */
struct use {
	uint64_t runs;
	size_t first, last;
	uint32_t successor;
	bool varies; /* it has several successors */
};

struct attempt {
	struct exg_block_trace *trace;
	const struct exg_stretch *stretch;
	struct exg_recording *recording;
	struct use *uses;
	size_t first, limit;
	struct exg_cutoff cutoff; /* the last one tried */
	uint64_t work;
	unsigned trials;
};

static void survey(struct attempt *attempt, size_t first, size_t limit)
{
	const struct exg_block_trace *trace = attempt->trace;

	free(attempt->uses);
	attempt->uses = exg_alloc(trace->translator.blocks.count, sizeof *attempt->uses);
	attempt->first = first;
	attempt->limit = limit;
	attempt->work = attempt->trials = 0;
	for (size_t position = attempt->first; position < limit; position++) {
		struct use *use = &attempt->uses[trace->numbers[position]];

		if (use->runs++ == 0) {
			use->first = position;
			use->successor = trace->numbers[position + 1];
		}
		use->varies |= use->successor != trace->numbers[position + 1];
		use->last = position;
		attempt->work += trace->work[trace->numbers[position]];
	}
}

/* Whether a jump there would overwrite no code that runs. */
static bool has_room(const struct attempt *attempt, uint64_t address)
{
	const struct exg_translator *translator = &attempt->trace->translator;

	for (size_t i = 0; i < translator->blocks.count; i++)
		if (attempt->uses[i].runs && translator->blocks.items[i].end > address &&
		    translator->blocks.items[i].address < address + EXG_JUMP_BYTES)
			return false;
	return true;
}

static bool is_fair_end(const struct attempt *attempt, size_t end)
{
	const struct exg_stretch *stretch = attempt->stretch;

	return end - attempt->first > (attempt->limit - attempt->first) / 3 &&
	       (attempt->uses[stretch->head].runs >= PASSES_TO_HIDE_FRACTION ||
	        !stretch->inside[end] || attempt->trace->numbers[end] == stretch->head);
}

static bool try_cutoff(struct attempt *attempt, struct exg_cutoff cutoff)
{
	attempt->cutoff = cutoff;
	attempt->cutoff.first = attempt->first;
	return attempt->trials++ < MOST_TRIALS &&
	       exg_cutoff_record(attempt->trace, &attempt->cutoff, attempt->recording);
}

/* The limit may be a place that has not been reached before, like the loop's exit. */
static bool end_at_new_code(struct attempt *attempt)
{
	const uint64_t address = exg_trace_block(attempt->trace, attempt->limit)->address;

	return has_room(attempt, address) && is_fair_end(attempt, attempt->limit) &&
	       try_cutoff(attempt, (struct exg_cutoff){.end = attempt->limit, .address = address});
}

/* Counts the passes through the rarest block that will do, if it has at most `most_runs`. */
static bool end_by_counter(struct attempt *attempt, uint64_t most_runs)
{
	const struct exg_block_trace *trace = attempt->trace;
	const struct use *rarest = NULL;

	for (size_t i = 0; i < trace->translator.blocks.count; i++) {
		const struct use *use = &attempt->uses[i];

		if (use->runs && use->runs <= most_runs && (!rarest || use->runs < rarest->runs) &&
		    is_fair_end(attempt, use->last) &&
		    exg_can_displace(trace, &trace->translator.blocks.items[i]))
			rarest = use;
	}
	if (!rarest)
		return false;

	const struct exg_basic_block *block = exg_trace_block(trace, rarest->last);

	return try_cutoff(attempt,
	                  (struct exg_cutoff){.end = rarest->last,
	                                      .address = block->address,
	                                      .displaced = exg_trace_instructions(trace, block),
	                                      .arrivals = rarest->runs});
}

/* Makes a branch that has always gone one way go the other. */
static bool end_by_bound(struct attempt *attempt)
{
	struct exg_block_trace *trace = attempt->trace;

	for (size_t i = 0; i < trace->translator.blocks.count && attempt->trials < MOST_TRIALS;
	     i++) {
		const struct exg_basic_block *block = &trace->translator.blocks.items[i];
		const struct use *use = &attempt->uses[i];

		if (block->control != EXG_MAY_BRANCH || use->runs < 2 || use->varies ||
		    !is_fair_end(attempt, use->last + 1))
			continue;

		const uint64_t target =
			exg_branch_target(exg_trace_instructions(trace, block) + block->count - 1);
		const bool taken = trace->translator.blocks.items[use->successor].address == target;
		struct exg_cutoff cutoff = {.end = use->last + 1,
		                            .address = taken ? block->end : target};

		if (has_room(attempt, cutoff.address) &&
		    exg_bound_find(trace, use->first, use->last, use->runs - 2, &cutoff.change) &&
		    try_cutoff(attempt, cutoff))
			return true;
	}
	return false;
}

static bool end_unnoticed(struct attempt *attempt, size_t first, size_t limit)
{
	survey(attempt, first, limit);
	return end_at_new_code(attempt) ||
	       end_by_counter(attempt, 1 + attempt->work / WORK_TO_HIDE_COUNTER) ||
	       end_by_bound(attempt);
}

static bool would_teach(const struct exg_block_trace *trace, size_t first, size_t end)
{
	return exg_replay_would_teach(&trace->translator, trace->numbers + first, end - first,
	                              trace->length - first);
}

static size_t wanted_end(const struct exg_block_trace *trace, const struct exg_stretch *stretch)
{
	const double per_second = (double)trace->length / trace->seconds;
	const size_t longest = (size_t)(GREATEST_LENGTH * per_second);
	size_t end = stretch->first + (size_t)(USUAL_LENGTH * per_second);

	if (end < trace->last_new_page)
		end = trace->last_new_page;
	while (end < stretch->last && end < stretch->first + longest &&
	       would_teach(trace, stretch->first, end))
		end += end - stretch->first;
	if (end > stretch->first + longest)
		end = stretch->first + longest;
	/* A whole entry is worth a little more time, and a slow loop still needs whole passes. */
	if (stretch->last < end + (end - stretch->first) / 2)
		return stretch->last;
	for (unsigned passes = 0; end < stretch->last && passes < 2; end++)
		passes += trace->numbers[end] == stretch->head;
	return end;
}

static enum exg_recorded record(struct attempt *attempt)
{
	const struct exg_stretch *stretch = attempt->stretch;
	const size_t first = stretch->first, wanted = wanted_end(attempt->trace, stretch);
	size_t middle = first + (wanted - first) / 2;
	struct exg_halt halt;

	if (end_unnoticed(attempt, first, wanted))
		return EXG_RECORDED;
	/* An outer loop that comes round just once, early on, is too early to end at, and yet keeps
	 * the bound of the loop inside it from being changed. */
	while (middle < wanted && attempt->trace->numbers[middle] != stretch->head)
		middle++;
	if ((middle + 1 < wanted && end_unnoticed(attempt, middle, wanted)) ||
	    (wanted < stretch->last && end_unnoticed(attempt, first, stretch->last)))
		return EXG_RECORDED;
	survey(attempt, first, wanted);
	if (!end_by_counter(attempt, UINT64_MAX))
		return EXG_NOT_RECORDED;
	exg_recording_try(attempt->recording, attempt->trace, &halt);
	return halt.ticks[0] >= TICKS_TO_HIDE_COUNTER * attempt->cutoff.arrivals
	               ? EXG_RECORDED
	               : EXG_RECORDED_WITH_COUNTER;
}

enum exg_recorded exg_record_stretch(struct exg_block_trace *trace, struct exg_stretch *stretch,
                                     struct exg_recording *recording)
{
	struct attempt attempt = {.trace = trace, .stretch = stretch, .recording = recording};
	const enum exg_recorded recorded = record(&attempt);

	free(attempt.uses);
	if (!recorded)
		return recorded;
	stretch->first = attempt.first;
	stretch->last = attempt.cutoff.end;
	stretch->exit = attempt.cutoff.address;
	stretch->detour = attempt.cutoff.pages;
	recording->forget = would_teach(trace, stretch->first, stretch->last);
	for (size_t position = stretch->first; position < stretch->last; position++)
		recording->iterations += trace->numbers[position] == stretch->head;
	return recorded;
}
