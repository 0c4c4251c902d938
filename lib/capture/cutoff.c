#include "capture/trace.h"

#include "exec/replay.h"

#define TRIAL_TIMEOUT 0.1 /* seconds */

/* The code that the jump leads to has a page, and its data the next. */
enum { COUNTER_AT = EXG_RECORDED_PAGE, SAVED_AT = COUNTER_AT + 8 };

bool exg_can_displace(const struct exg_block_trace *trace, const struct exg_basic_block *block)
{
	const struct exg_instruction *instructions = exg_trace_instructions(trace, block);

	for (size_t i = 0; i < block->count && exg_control_of(&instructions[i]) == EXG_GOES_ON; i++)
		if (exg_instruction_end(&instructions[i]) >= block->address + EXG_JUMP_BYTES)
			return true;
	return false;
}

static void emit_counter(struct exg_emitter *emitter, uint64_t on_zero)
{
	const uint64_t counter = emitter->address + COUNTER_AT;

	exg_emit_store(emitter, EXG_RCX, emitter->spill);
	exg_emit_load(emitter, EXG_RCX, counter);
	EXG_EMIT(emitter, "\x48\x8d\x49\xff"); /* lea -1(%rcx), %rcx */
	exg_emit_store(emitter, EXG_RCX, counter);
	EXG_EMIT(emitter, "\xe3"); /* jrcxz */
	exg_emit_number(emitter, on_zero - exg_emit_here(emitter) - 1, 1);
	exg_emit_load(emitter, EXG_RCX, emitter->spill);
}

/* Returns where the jump must lead, or 0. */
static uint64_t emit_detour(struct exg_emitter *emitter, const struct exg_cutoff *cutoff)
{
	const struct exg_instruction *next = cutoff->displaced;
	const uint64_t leaving = exg_emit_here(emitter);

	if (next)
		exg_emit_load(emitter, EXG_RCX, emitter->spill);
	EXG_EMIT(emitter, "\xff\x25\0\0\0\0"); /* jmp *0(%rip) */
	exg_emit_number(emitter, EXG_RECORDING_EXIT, sizeof(uint64_t));
	if (!next)
		return leaving;

	const uint64_t counting = exg_emit_here(emitter);

	emit_counter(emitter, leaving);
	do {
		if (!exg_emit_moved(emitter, next))
			return 0;
	} while (exg_instruction_end(next++) < cutoff->address + EXG_JUMP_BYTES);
	exg_emit_jump(emitter, exg_instruction_end(next - 1));
	return counting;
}

/* Goes to the position, and makes the cutoff's changes there. */
static bool seek_and_change(struct exg_block_trace *trace, const struct exg_cutoff *cutoff,
                            uint64_t pages, size_t position, struct exg_thread_state *state)
{
	struct exg_emitter detour = {.target = trace->translator.emitter.target,
	                             .address = pages,
	                             .spill = pages + SAVED_AT};
	struct exg_emitter jump = {.address = cutoff->address};
	struct exg_mirror *mirror = &trace->mirror;
	const uint64_t entry = emit_detour(&detour, cutoff);

	exg_emit_jump(&jump, entry);
	bool changed =
		entry && exg_trace_seek(trace, position, state) &&
		exg_mirror_write(mirror, pages, detour.bytes.data, detour.bytes.length) &&
		exg_mirror_write(mirror, pages + COUNTER_AT, &cutoff->arrivals, sizeof(uint64_t)) &&
		exg_mirror_write(mirror, jump.address, jump.bytes.data, jump.bytes.length) &&
		exg_bound_apply(&cutoff->change, mirror, state);

	exg_trace_lose_place(trace);
	exg_buffer_free(&detour.bytes);
	exg_buffer_free(&jump.bytes);
	return changed;
}

static uint64_t checksum_of_programs_pages(const struct exg_mirror *mirror)
{
	uint64_t checksum = 0;

	EXG_EACH (page, &mirror->pages)
		if (!page->added)
			checksum = exg_checksum_add(checksum, page->copy, EXG_RECORDED_PAGE);
	return checksum;
}

/* A register may have been loaded with the number that was changed. */
static bool registers_agree(const uint64_t *got, const uint64_t *expected, uint64_t amount)
{
	for (size_t i = 0; i < 16; i++)
		if (got[i] != expected[i] &&
		    (!amount || (uint32_t)(got[i] - expected[i]) != (uint32_t)amount))
			return false;
	return true;
}

static int by_address(const void *a, const void *b)
{
	uint64_t first = ((const struct exg_recorded_page *)a)->address;
	uint64_t second = ((const struct exg_recorded_page *)b)->address;

	return (first > second) - (first < second);
}

static void copy_all_pages(const struct exg_mirror *mirror, struct exg_recording *recording)
{
	recording->pages.count = 0;
	recording->pages.items = exg_grow(recording->pages.items, &recording->pages.capacity,
	                                  mirror->pages.count, sizeof *recording->pages.items);
	for (size_t i = 0; i < mirror->pages.count; i++) {
		struct exg_recorded_page *page = EXG_PUSH(&recording->pages);

		page->address = mirror->pages.items[i].address;
		memcpy(page->bytes, mirror->pages.items[i].copy, sizeof page->bytes);
	}
}

bool exg_cutoff_record(struct exg_block_trace *trace, struct exg_cutoff *cutoff,
                       struct exg_recording *recording)
{
	struct exg_mirror *mirror = &trace->mirror;
	const uint64_t pages = cutoff->pages = exg_mirror_add_pair(mirror, cutoff->address);
	struct exg_thread_state expected;
	struct exg_halt halt;

	if (!pages || !seek_and_change(trace, cutoff, pages, cutoff->end, &expected))
		return false;

	const uint64_t expected_checksum = checksum_of_programs_pages(mirror);

	if (!seek_and_change(trace, cutoff, pages, cutoff->first, &recording->state))
		return false;
	copy_all_pages(mirror, recording);
	exg_bare_enter(&recording->state,
	               (struct exg_bare_runs){.count = 1, .timeout = TRIAL_TIMEOUT}, &halt);
	exg_mirror_serve(mirror, &halt);
	if (halt.signal ||
	    !registers_agree(halt.general, expected.general, cutoff->change.amount) ||
	    checksum_of_programs_pages(mirror) != expected_checksum)
		return false;
	qsort(recording->pages.items, recording->pages.count, sizeof *recording->pages.items,
	      by_address);
	return true;
}

void exg_recording_try(const struct exg_recording *recording, struct exg_block_trace *trace,
                       struct exg_halt *halt)
{
	EXG_EACH (page, &recording->pages)
		exg_mirror_write(&trace->mirror, page->address, page->bytes, EXG_RECORDED_PAGE);
	exg_bare_enter(&recording->state,
	               (struct exg_bare_runs){.count = 1, .timeout = TRIAL_TIMEOUT}, halt);
}
