/* translator.h: runs a program's code in the bare process, through a copy of each basic block that
 * first writes the block's number to a log. That is a thousand times faster than single steps. */
#ifndef EXG_CAPTURE_TRANSLATOR_H
#define EXG_CAPTURE_TRANSLATOR_H

#include "capture/emit.h"
#include "capture/mirror.h"
#include "isa/instruction.h"

enum { EXG_LOG_ENTRIES = 4 << 20 };

struct exg_basic_block {
	uint64_t address, end;
	size_t first, count;      /* in `instructions` */
	enum exg_control control; /* its last instruction's */
	bool reads_clock;         /* which the copy only pretends to do */
	bool reached_indirectly;
	uint64_t copy; /* its address */
};

/* A jump out of a copy, which traps until its target has a copy too. */
struct exg_block_exit {
	uint64_t at, target;
};

struct exg_translator {
	struct exg_mirror *mirror;
	uint64_t vdso, vdso_end; /* a call into the kernel's library counts as reading the clock */
	/* If set, it may emit code before each instruction that keeps all registers and flags. */
	void (*watch)(void *watcher, struct exg_emitter *emitter,
	              const struct exg_instruction *instruction);
	void *watcher;
	struct exg_map numbers; /* of blocks, by address */
	struct {
		struct exg_basic_block *items;
		size_t count, capacity;
	} blocks;
	struct {
		struct exg_located *items;
		size_t count, capacity;
	} instructions;
	struct {
		struct exg_block_exit *items;
		size_t count, capacity;
	} exits;
	struct exg_emitter emitter;
	uint8_t *memory; /* data, code and log */
	size_t written;  /* the emitter's bytes that are in it */
	struct exg_halt halt;
};

enum exg_pause {
	EXG_PAUSED,       /* the log is full, and a block is about to begin */
	EXG_MET_SYSTEM,   /* a system call; rax has its number */
	EXG_MET_ODD_CODE, /* an EXG_UNREPEATABLE instruction */
	EXG_OUT_OF_PAGES,
	EXG_OUT_OF_ROOM, /* for code, or of time */
	EXG_FAULTED,
};

/* Set mirror and emitter.target first. */
bool exg_translator_open(struct exg_translator *translator);
void exg_translator_close(struct exg_translator *translator);
/* Translates all anew, so that no block runs into another. Their numbers stay. */
void exg_translator_separate_blocks(struct exg_translator *translator);

/* Runs that many blocks from the state, or if that is NULL from the last pause. *log holds the
 * *logged that were begun, until the next run. timeout is in seconds, counted from the state. */
enum exg_pause exg_translator_run(struct exg_translator *translator,
                                  const struct exg_thread_state *state, size_t blocks,
                                  double timeout, const uint32_t **log, size_t *logged);
/* The program's own registers in a pause. */
void exg_translator_state(const struct exg_translator *translator, struct exg_thread_state *state);

#endif
