/* trace.h: the basic blocks that a stopped thread is about to run, for some milliseconds on.
 * A position is an index into that list. The same stretch can be run again to any position. */
#ifndef EXG_CAPTURE_TRACE_H
#define EXG_CAPTURE_TRACE_H

#include "capture/translator.h"

struct exg_block_trace {
	struct exg_thread_state start;
	struct exg_translator translator;
	struct exg_mirror mirror;

	uint32_t *numbers; /* of the blocks; the last was begun, but perhaps not finished */
	size_t length;
	enum exg_pause ending; /* EXG_PAUSED if it is simply long enough */
	uint64_t system_call;  /* for EXG_MET_SYSTEM */
	/* For each block, its instructions; one with a rep prefix counts as many. */
	uint32_t *work;
	double seconds;       /* that the copies took, which is more than the program would */
	size_t last_new_page; /* no page is first touched much after this position */
	size_t paused_at;     /* the position where the bare process waits, or SIZE_MAX */
};

/* Set start, mirror.thread, and translator's vdso and target first. False if nothing could run. */
bool exg_trace_take(struct exg_block_trace *trace);
void exg_trace_free(struct exg_block_trace *trace);

static inline const struct exg_basic_block *exg_trace_block(const struct exg_block_trace *trace,
                                                            size_t position)
{
	return &trace->translator.blocks.items[trace->numbers[position]];
}

static inline const struct exg_located *exg_trace_instructions(const struct exg_block_trace *trace,
                                                               const struct exg_basic_block *block)
{
	return trace->translator.instructions.items + block->first;
}

/* Gives the registers before that position's block, and leaves the mirror as it is then. */
bool exg_trace_seek(struct exg_block_trace *trace, size_t position, struct exg_thread_state *state);
/* After a seek or a step: runs the program's own instruction at state->rip, and updates state. */
bool exg_trace_step(struct exg_block_trace *trace, struct exg_thread_state *state);
/* Call it after changing the mirror, or running anything else in the bare process. */
void exg_trace_lose_place(struct exg_block_trace *trace);

#endif
