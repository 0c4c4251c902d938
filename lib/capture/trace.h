/* trace.h: the basic blocks that a stopped thread is about to run, for some milliseconds on; the
 * loops among them; and the recording of one. A position is an index into that list of blocks. The
 * same stretch can be run again to any position. */
#ifndef EXG_CAPTURE_TRACE_H
#define EXG_CAPTURE_TRACE_H

#include "capture/translator.h"

/* trace.c */

/* A glance shows a loop's path. A survey goes on even when a recording would have enough. */
enum exg_reach { EXG_GLANCE, EXG_FOR_RECORDING, EXG_FOR_SURVEY };

struct exg_block_trace {
	struct exg_thread_state start;
	struct exg_translator translator;
	struct exg_mirror mirror;
	enum exg_reach reach;

	uint32_t *numbers; /* of the blocks; the last was begun, but perhaps not finished */
	size_t length;
	enum exg_pause ending; /* EXG_PAUSED if it is simply long enough */
	/* For each block, its instructions; one with a rep prefix counts as many. */
	uint32_t *work;
	double seconds;       /* that the copies took, which is more than the program would */
	size_t last_new_page; /* no page is first touched much after this position */
	size_t paused_at;     /* the position where the bare process waits, or SIZE_MAX */
};

/* Reset the bare process, and set start, mirror.thread and the emitter's target first. False if
 * nothing could run. */
bool exg_trace_take(struct exg_block_trace *trace);
void exg_trace_free(struct exg_block_trace *trace);

static inline const struct exg_basic_block *exg_trace_block(const struct exg_block_trace *trace,
                                                            size_t position)
{
	return &trace->translator.blocks.items[trace->numbers[position]];
}

static inline const struct exg_instruction *
exg_trace_instructions(const struct exg_block_trace *trace, const struct exg_basic_block *block)
{
	return trace->translator.instructions.items + block->first;
}

/* Gives the registers before that position's block, and leaves the mirror as it is then. */
bool exg_trace_seek(struct exg_block_trace *trace, size_t position, struct exg_thread_state *state);
/* After a seek or a step: runs the program's own instruction at state->rip, and updates state. */
bool exg_trace_step(struct exg_block_trace *trace, struct exg_thread_state *state);
/* Call it after changing the mirror, or running anything else in the bare process. */
void exg_trace_lose_place(struct exg_block_trace *trace);

/* flow_graph.c: a loop is all the cycles that share a lowest address, its top, with those inside
 * them. That needs no symbols. A call counts as a step to the block after it. */

struct exg_flow_edge {
	uint32_t from, to;
	uint32_t next_out, next_in; /* the next edge of `from` and of `to`, or 0 */
	uint32_t runs;
};

struct exg_flow_graph {
	const struct exg_block_trace *trace;
	uint32_t *runs;                       /* of each block */
	uint32_t *first_out, *first_in;       /* each block's first edge, or 0 */
	EXG_LIST(struct exg_flow_edge) edges; /* the first is unused */
	/* The blocks that a jump leads back to, by falling address: inner loops come first. */
	EXG_LIST(uint32_t) tops;
	/* Where the thread stood, then where each function that was under way returns to. */
	EXG_LIST(uint32_t) frames;
};

void exg_flow_graph_build(struct exg_flow_graph *graph, const struct exg_block_trace *trace);
void exg_flow_graph_free(struct exg_flow_graph *graph);
/* For each block, whether it is in the loop with that top. The caller frees it. */
bool *exg_loop_members(const struct exg_flow_graph *graph, uint32_t top);
/* How often control came to those blocks from others. */
uint64_t exg_loop_entries(const struct exg_flow_graph *graph, const bool *members);
/* head.c: the block whose passes are the loop's iterations. */
uint32_t exg_loop_head(struct exg_block_trace *trace, const struct exg_flow_graph *graph,
                       uint32_t top, const bool *members);

/* stretch.c: the part of the trace that will stand for a loop. An entry lasts from entering the
 * loop to leaving it, and a gap from there to the next entry. A stretch runs on through short gaps,
 * so that an inner loop is timed as its nest runs it. */

enum exg_suitability {
	EXG_TOO_BRIEF,   /* it ended, or the trace did, after too little work */
	EXG_USES_SYSTEM, /* the loop itself does what a recording cannot */
	EXG_LONG_GAPS,   /* the stretch's time is only an upper bound for the loop's */
	EXG_SUITABLE,
};

struct exg_stretch {
	enum exg_suitability suitability;
	uint32_t head;           /* the block that begins an iteration */
	bool *members;           /* for each block */
	bool *inside;            /* for each position: in the loop, or in a call from it */
	size_t first;            /* a pass through the head */
	size_t last;             /* the furthest position at which it may end */
	uint64_t work, gap_work; /* in all, and of that in gaps */
	uint64_t exit, detour; /* where a jump ends its recording, and the pages that it leads to */
};

/* Set head and members first. */
void exg_stretch_choose(struct exg_stretch *stretch, const struct exg_block_trace *trace);
void exg_stretch_free(struct exg_stretch *stretch);

/* iteration.c: the commonest path through a stretch. */

/* Zero it first. */
struct exg_iteration {
	EXG_LIST(struct exg_instruction) path; /* as they ran, from the head on, callees included */
	double typical; /* the share of iterations that take it; 0 if it was too long to keep */
	double flips;   /* for each iteration */
	/* The next commonest path in hex, and its share. In a nest it leads to the loop's next run.
	 */
	struct exg_buffer detour;
	double detour_share;
};

void exg_iteration_find(struct exg_iteration *iteration, const struct exg_block_trace *trace,
                        const struct exg_stretch *stretch);

/* branches.c: a flip is a branch going another way than it did the last time. */

/* The best of today's predictors learn a few tens of thousands. */
enum { EXG_MOST_LEARNABLE_FLIPS = 100000 };

/* numbers[count] must be there too: it is where the last block went. */
uint64_t exg_count_flips(const struct exg_translator *translator, const uint32_t *numbers,
                         size_t count);
/* Whether replaying the first `count` of `length` blocks, again and again, would teach a predictor
 * what the program does not teach it. */
bool exg_replay_would_teach(const struct exg_translator *translator, const uint32_t *numbers,
                            size_t count, size_t length);

/* bound.c: makes a loop end early by changing one number, which adds nothing to its code: its
 * bound, its counter, or the datum at which a search will stop. */

/* An amount to add to a register, or to a number in memory or in an instruction. */
struct exg_bound_change {
	size_t size; /* in bytes; 0 for no change */
	int reg;     /* or -1 for the address */
	uint64_t address, amount;
};

/* `first` and `last` are positions of one block, whose branch went the same way at both and at all
 * `between` passes in between. Finds the change, made before `first`, that should send it the other
 * way at `last`. Whether it does, and does nothing else, is for the caller to try. */
bool exg_bound_find(struct exg_block_trace *trace, size_t first, size_t last, uint64_t between,
                    struct exg_bound_change *change);
bool exg_bound_apply(const struct exg_bound_change *change, struct exg_mirror *mirror,
                     struct exg_thread_state *state);

/* cutoff.c: makes a recording that runs from one position and stops at another. */

/* A jump to the exit replaces the code at `address`. Where the program passes there before the end,
 * the jump leads to a counter and to the instructions that it displaced. */
struct exg_cutoff {
	size_t first, end; /* positions */
	uint64_t address;
	const struct exg_instruction *displaced; /* only if it passes more than once */
	uint64_t arrivals;                       /* at the address, the last included */
	struct exg_bound_change change;
	uint64_t pages; /* the result: two that were added, for the code that the jump leads to */
};

/* Whether the block begins with enough plain instructions to make room for a jump. */
bool exg_can_displace(const struct exg_block_trace *trace, const struct exg_basic_block *block);
/* Runs the program's own code with the cutoff. False unless that ends with the registers and the
 * memory that the trace has at the end. Fills in the recording's state and pages. */
bool exg_cutoff_record(struct exg_block_trace *trace, struct exg_cutoff *cutoff,
                       struct exg_recording *recording);
/* Runs a recording that has just been made, on the trace's mirror. */
void exg_recording_try(const struct exg_recording *recording, struct exg_block_trace *trace,
                       struct exg_halt *halt);

/* recorder.c: decides how long a recording is, and how it can be ended there. */

enum exg_recorded {
	EXG_NOT_RECORDED,
	EXG_RECORDED_WITH_COUNTER, /* which had to go where it adds to the loop's time */
	EXG_RECORDED,
};

/* Narrows the stretch's first and last position to those of the recording, which starts empty. */
enum exg_recorded exg_record_stretch(struct exg_block_trace *trace, struct exg_stretch *stretch,
                                     struct exg_recording *recording);

/* strip.c: clears all in a recording that its code neither reads nor runs, and gives it its
 * checksum. False if it then ends otherwise. The trace cannot be run afterwards. */
bool exg_recording_strip(struct exg_recording *recording, struct exg_block_trace *trace,
                         const struct exg_stretch *stretch);

#endif
