#include "capture/trace.h"

#include <signal.h>

/* A trace ends after any of these; each is some milliseconds of a typical loop. */
enum { MOST_POSITIONS = 1200000, MOST_WORK = 10000000 };
enum { FEWEST_POSITIONS = 40000, FIRST_SLICE = 256 };
/* What an instruction with a rep prefix counts as; it may move a byte or a page. */
enum { REPEATED_WORK = 200 };

/* In seconds. Running again is given ample time, since it must get as far. */
#define EXPLORING_TIMEOUT 0.05
#define RERUN_TIMEOUT 1.0

static void append(struct exg_block_trace *trace, const uint32_t *log, size_t count)
{
	memcpy(trace->numbers + trace->length, log, count * sizeof *log);
	trace->length += count;
}

/* Whether the second half of the trace has only done again what was done before. */
static bool goes_round(const struct exg_block_trace *trace)
{
	const size_t half = trace->length / 2;

	return trace->length >= FEWEST_POSITIONS && trace->length < MOST_POSITIONS / 4 &&
	       trace->last_new_page < half &&
	       memmem(trace->numbers, (trace->length - half / 2) * sizeof *trace->numbers,
	              trace->numbers + trace->length - half, half * sizeof *trace->numbers);
}

static bool is_long_enough(const struct exg_block_trace *trace, uint64_t work)
{
	return trace->length >= MOST_POSITIONS || work >= MOST_WORK ||
	       (trace->reach == EXG_GLANCE && trace->length >= 2 * FEWEST_POSITIONS) ||
	       (trace->reach == EXG_FOR_RECORDING &&
	        (goes_round(trace) ||
	         exg_count_flips(&trace->translator, trace->numbers, trace->length - 1) >
	                 EXG_MOST_LEARNABLE_FLIPS));
}

/* Runs in growing slices, since only the log tells how much work a slice was. */
static void explore(struct exg_block_trace *trace)
{
	const struct exg_thread_state *from = &trace->start;
	uint64_t work = 0;

	do {
		size_t slice = FIRST_SLICE + trace->length / 2, pages = trace->mirror.pages.count;
		const uint32_t *log;
		size_t logged;

		trace->ending = exg_translator_run(&trace->translator, from, slice,
		                                   EXPLORING_TIMEOUT, &log, &logged);
		append(trace, log, logged);
		for (size_t i = 0; i < logged; i++)
			work += trace->translator.blocks.items[log[i]].count;
		if (trace->mirror.pages.count > pages)
			trace->last_new_page = trace->length;
		from = NULL;
	} while (trace->ending == EXG_PAUSED && !is_long_enough(trace, work));
}

/* A block that is entered in the middle becomes two. Returns how long the trace then is. */
static size_t separate_blocks(struct exg_block_trace *trace)
{
	struct exg_translator *translator = &trace->translator;
	size_t count = translator->blocks.count, length = 0;
	EXG_AUTOFREE uint64_t *ends = exg_alloc(count, sizeof *ends);
	EXG_AUTOFREE size_t *pieces = exg_alloc(count, sizeof *pieces);

	for (size_t i = 0; i < count; i++)
		ends[i] = translator->blocks.items[i].end;
	exg_mirror_restore(&trace->mirror);
	exg_translator_separate_blocks(translator);
	for (size_t i = 0; i < count; i++) {
		size_t piece = i;
		uint64_t end;

		do {
			pieces[i]++;
			end = translator->blocks.items[piece].end;
		} while (end < ends[i] && translator->blocks.items[piece].control == EXG_GOES_ON &&
		         exg_map_find(&translator->numbers, &end, sizeof end, &piece));
	}
	for (size_t i = 0; i < trace->length; i++)
		length += pieces[trace->numbers[i]];
	return length;
}

static void weigh_blocks(struct exg_block_trace *trace)
{
	trace->work = exg_alloc(trace->translator.blocks.count, sizeof *trace->work);
	for (size_t i = 0; i < trace->translator.blocks.count; i++) {
		const struct exg_basic_block *block = &trace->translator.blocks.items[i];
		const struct exg_instruction *instructions = exg_trace_instructions(trace, block);

		for (size_t n = 0; n < block->count; n++)
			trace->work[i] += instructions[n].repeated ? REPEATED_WORK : 1;
	}
}

bool exg_trace_take(struct exg_block_trace *trace)
{
	static uint32_t numbers[EXG_LOG_ENTRIES]; /* fresh pages would cost milliseconds */
	const uint32_t *log;
	size_t logged;

	trace->numbers = numbers;
	trace->translator.mirror = &trace->mirror;
	exg_trace_lose_place(trace);
	if (!exg_translator_open(&trace->translator))
		return false;
	explore(trace);
	if (!trace->length)
		return false;
	trace->mirror.closed = true;

	size_t length = separate_blocks(trace);

	if (length > EXG_LOG_ENTRIES) {
		length = EXG_LOG_ENTRIES;
		trace->ending = EXG_PAUSED;
	}
	const double started = exg_bare_seconds();

	exg_translator_run(&trace->translator, &trace->start, length, RERUN_TIMEOUT, &log, &logged);
	trace->seconds = exg_bare_seconds() - started;
	trace->last_new_page = trace->last_new_page * logged / trace->length;
	trace->length = 0;
	append(trace, log, logged);
	weigh_blocks(trace);
	return logged > 0;
}

void exg_trace_free(struct exg_block_trace *trace)
{
	exg_translator_close(&trace->translator);
	exg_mirror_free(&trace->mirror);
	free(trace->work);
}

void exg_trace_lose_place(struct exg_block_trace *trace)
{
	trace->paused_at = SIZE_MAX;
}

bool exg_trace_seek(struct exg_block_trace *trace, size_t position, struct exg_thread_state *state)
{
	bool anew = position < trace->paused_at;
	size_t from = anew ? 0 : trace->paused_at, logged;
	const uint32_t *log;

	if (anew)
		exg_mirror_restore(&trace->mirror);
	exg_trace_lose_place(trace);
	if (exg_translator_run(&trace->translator, anew ? &trace->start : NULL, position - from,
	                       RERUN_TIMEOUT, &log, &logged) != EXG_PAUSED ||
	    memcmp(log, trace->numbers + from, logged * sizeof *log) != 0)
		return false;
	trace->paused_at = position;
	exg_translator_state(&trace->translator, state);
	return true;
}

bool exg_trace_step(struct exg_block_trace *trace, struct exg_thread_state *state)
{
	struct exg_halt *halt = &trace->translator.halt;

	exg_trace_lose_place(trace);
	halt->rip = state->rip;
	memcpy(halt->general, state->general, sizeof halt->general);
	exg_bare_single_step();
	exg_bare_resume(halt);
	exg_mirror_serve(&trace->mirror, halt);
	state->rip = halt->rip;
	memcpy(state->general, halt->general, sizeof state->general);
	return halt->signal == SIGTRAP;
}
