#include "capture/snapshot.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "capture/recorder.h"
#include "capture/visits.h"
#include "isa/names.h"

#define GAPS_WORTH_A_NOTE 0.02 /* as a share of the instructions */
#define MOSTLY 0.9             /* of the iterations */
#define MANY_ITERATIONS 500

static int by_address(const void *a, const void *b)
{
	uint64_t first = ((const struct exg_code_range *)a)->address;
	uint64_t second = ((const struct exg_code_range *)b)->address;

	return (first > second) - (first < second);
}

static void list_ranges(struct exg_snapshot *snapshot, const struct exg_block_trace *trace,
                        const struct exg_stretch *stretch)
{
	const struct exg_basic_block *blocks = trace->translator.blocks.items;
	enum exg_closeness *closeness =
		exg_alloc(trace->translator.blocks.count, sizeof *closeness);
	const bool missed = snapshot->quality == EXG_SNAPSHOT_MISSED || !stretch->members;

	for (size_t at = 0; at < trace->length; at++) {
		const uint32_t block = trace->numbers[at];
		const bool in_gap = snapshot->quality == EXG_SNAPSHOT_EXACT &&
		                    at >= stretch->first && at < stretch->last;
		enum exg_closeness here = missed                    ? EXG_NEARBY
		                          : stretch->members[block] ? EXG_OWN
		                          : stretch->inside[at]     ? EXG_CALLED
		                          : in_gap                  ? EXG_IN_GAP
		                                                    : EXG_UNRELATED;

		closeness[block] = here > closeness[block] ? here : closeness[block];
	}
	for (size_t i = 0; i < trace->translator.blocks.count; i++) {
		struct exg_code_range range = {blocks[i].address, blocks[i].end, closeness[i]};

		if (blocks[i].count == 0) { /* it stands for all of the kernel's library */
			range.address = trace->translator.vdso;
			range.end = trace->translator.vdso_end;
		}
		if (closeness[i])
			*EXG_PUSH(&snapshot->ranges) = range;
		snapshot->own_bytes +=
			closeness[i] == EXG_OWN ? blocks[i].end - blocks[i].address : 0;
	}
	if (snapshot->ranges.count)
		qsort(snapshot->ranges.items, snapshot->ranges.count,
		      sizeof *snapshot->ranges.items, by_address);
	free(closeness);
}

enum exg_closeness exg_snapshot_closeness(const struct exg_snapshot *snapshot, uint64_t address)
{
	const struct exg_code_range *ranges = snapshot->ranges.items;
	size_t low = 0, high = snapshot->ranges.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < ranges[low - 1].end ? ranges[low - 1].closeness : EXG_UNRELATED;
}

/* Says what the trace ended at; false if it was merely long enough. */
static bool explain_ending(const struct exg_block_trace *trace, struct exg_error *reason)
{
	const struct exg_basic_block *block = exg_trace_block(trace, trace->length - 1);
	const struct exg_located *last = exg_trace_instructions(trace, block) + block->count - 1;

	if (trace->ending == EXG_MET_SYSTEM)
		exg_fail(reason, "system-state: the loop makes system calls (number %" PRIu64 ")",
		         trace->system_call);
	else if (trace->ending == EXG_MET_ODD_CODE)
		exg_fail(reason, "system-state: the loop runs %s, which cannot be replayed",
		         last->size ? exg_opcode_name(last->inst.opcode)
		                    : "an unknown instruction");
	else if (trace->ending == EXG_OUT_OF_PAGES)
		exg_fail(reason,
		         "memory: the loop touches more than %d MiB within a few milliseconds; "
		         "give the "
		         "program less data",
		         EXG_RECORDED_MIB);
	else if (trace->ending == EXG_FAULTED)
		exg_fail(reason,
		         "fault: the code raises a signal, or uses memory that cannot be read");
	else
		return false;
	return true;
}

/* A feature that this CPU lacks is not needed: the instruction ran here as a hint, or as an older
 * one. */
static void add_needs(struct exg_snapshot *snapshot, struct exg_target *target,
                      const struct exg_located *located)
{
	const struct exg_features features =
		exg_features_of(target, &located->inst, located->bytes, located->size);

	for (size_t i = 0; i < features.count; i++) {
		if (!exg_target_has_feature(target, features.names[i]) ||
		    exg_has_word(exg_buffer_text(&snapshot->needs), features.names[i]))
			continue;
		exg_buffer_separate(&snapshot->needs, " ");
		exg_buffer_puts(&snapshot->needs, features.names[i]);
		exg_buffer_separate(&snapshot->needed_by, "; ");
		exg_inst_print(target, &located->inst, &snapshot->needed_by);
	}
}

static void add_up_blocks(struct exg_snapshot *snapshot, const struct exg_block_trace *trace,
                          size_t first, size_t end)
{
	bool *seen = exg_alloc(trace->translator.blocks.count, sizeof *seen);

	for (size_t at = first; at < end; at++) {
		const struct exg_basic_block *block = exg_trace_block(trace, at);

		snapshot->work += trace->work[trace->numbers[at]];
		for (size_t i = 0; !seen[trace->numbers[at]] && i < block->count; i++)
			add_needs(snapshot, trace->translator.emitter.target,
			          exg_trace_instructions(trace, block) + i);
		seen[trace->numbers[at]] = true;
	}
	free(seen);
}

static void write_note(struct exg_snapshot *snapshot, const struct exg_block_trace *trace,
                       const struct exg_stretch *stretch, enum exg_recorded recorded)
{
	const double in_gaps = (double)stretch->gap_work / (double)stretch->work;

	exg_buffer_puts(&snapshot->note, "caches and predictors are warm");
	if (snapshot->recording.forget)
		exg_buffer_puts(&snapshot->note, ", but not trained on this very data");
	if (trace->ending == EXG_OUT_OF_PAGES)
		exg_buffer_puts(&snapshot->note,
		                "; the program has much more data, and may miss the caches");
	if (snapshot->iteration.typical < MOSTLY &&
	    snapshot->recording.iterations < MANY_ITERATIONS)
		exg_buffer_printf(&snapshot->note,
		                  "; the mean of only %" PRIu64 " iterations, which differ",
		                  snapshot->recording.iterations);
	if (in_gaps >= GAPS_WORTH_A_NOTE)
		exg_buffer_printf(&snapshot->note,
		                  "; includes the code from leaving the loop to entering it again, "
		                  "%.0f %% of the instructions",
		                  100 * in_gaps);
	if (recorded == EXG_RECORDED_WITH_COUNTER)
		exg_buffer_puts(&snapshot->note,
		                "; includes a counter that was added to end the loop");
}

static void record(struct exg_snapshot *snapshot, struct exg_block_trace *trace,
                   struct exg_stretch *stretch)
{
	struct exg_iteration *iteration = &snapshot->iteration;
	const enum exg_recorded recorded = exg_record_stretch(trace, stretch, &snapshot->recording);

	if (!recorded) {
		exg_recording_free(&snapshot->recording);
		exg_fail(&snapshot->reason,
		         "control-flow: found no way to end the loop's replay in "
		         "the state that the program reaches");
		return;
	}
	snapshot->quality = recorded == EXG_RECORDED && stretch->suitability == EXG_SUITABLE
	                            ? EXG_SNAPSHOT_EXACT
	                            : EXG_SNAPSHOT_UPPER;
	add_up_blocks(snapshot, trace, stretch->first, stretch->last);
	exg_iteration_find(iteration, trace, stretch);
	exg_visits_write(trace, stretch, &snapshot->blocks);
	exg_accesses_watch(&snapshot->accesses, trace, stretch, iteration,
	                   snapshot->recording.iterations);
	write_note(snapshot, trace, stretch, recorded);
}

static void conclude(struct exg_snapshot *snapshot, struct exg_block_trace *trace,
                     struct exg_stretch *stretch)
{
	switch (stretch->suitability) {
	case EXG_NO_LOOP:
		if (!explain_ending(trace, &snapshot->reason))
			exg_fail(&snapshot->reason,
			         "control-flow: this code is busy, but in no loop "
			         "that comes round within milliseconds");
		break;
	case EXG_TOO_BRIEF:
		if (!explain_ending(trace, &snapshot->reason))
			exg_fail(&snapshot->reason,
			         "control-flow: the loop runs too briefly at a time to be timed");
		break;
	case EXG_LOOP_READS_CLOCK:
		snapshot->quality = EXG_SNAPSHOT_REFUSED;
		exg_fail(&snapshot->reason, "system-state: the loop reads the clock");
		break;
	case EXG_LOOP_USES_SYSTEM:
	case EXG_LOOP_TOO_LARGE:
		snapshot->quality = EXG_SNAPSHOT_REFUSED;
		explain_ending(trace, &snapshot->reason);
		break;
	default:
		record(snapshot, trace, stretch);
	}
}

static void take(struct exg_snapshot *snapshot, struct exg_block_trace *trace)
{
	struct exg_stretch stretch;

	if (!exg_trace_take(trace)) {
		exg_fail(&snapshot->reason, "fault: the program's code cannot be read");
		return;
	}
	exg_stretch_choose(&stretch, trace);
	snapshot->head = snapshot->closing = trace->translator.blocks.items[stretch.head].address;
	conclude(snapshot, trace, &stretch);
	list_ranges(snapshot, trace, &stretch);
	for (size_t i = 0; i < snapshot->iteration.path.count; i++) {
		const struct exg_located *located = &snapshot->iteration.path.items[i];

		if (located->control == EXG_MAY_BRANCH &&
		    exg_snapshot_closeness(snapshot, located->address) == EXG_OWN)
			snapshot->closing = located->address;
	}
	exg_stretch_free(&stretch);
}

void exg_snapshot_take(struct exg_snapshot *snapshot, struct exg_target *target, pid_t thread,
                       const struct exg_thread_state *state)
{
	struct exg_block_trace trace = {
		.start = *state, .mirror.thread = thread, .translator.emitter.target = target};
	cpu_set_t allowed, here;

	*snapshot = (struct exg_snapshot){.head = state->rip, .closing = state->rip};
	/* Thousands of exchanges with the bare process follow, and waking another core is slow. */
	CPU_ZERO(&here);
	CPU_SET((size_t)sched_getcpu(), &here);
	const bool pinned = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
	                    sched_setaffinity(0, sizeof here, &here) == 0;

	take(snapshot, &trace);
	exg_trace_free(&trace);
	if (pinned)
		sched_setaffinity(0, sizeof allowed, &allowed);
}

void exg_snapshot_free(struct exg_snapshot *snapshot)
{
	exg_buffer_free(&snapshot->note);
	exg_buffer_free(&snapshot->needs);
	exg_buffer_free(&snapshot->needed_by);
	free(snapshot->ranges.items);
	exg_recording_free(&snapshot->recording);
	free(snapshot->iteration.path.items);
	exg_buffer_free(&snapshot->iteration.detour);
	exg_access_pattern_free(&snapshot->accesses);
	exg_buffer_free(&snapshot->blocks);
}
