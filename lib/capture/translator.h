/* translator.h: runs a stopped thread's code ahead of it, on a copy of its pages in the bare
 * process. Each basic block is rewritten to log its number first, which is a thousand times faster
 * than single steps. The program itself is only read, so nothing that runs on the copy can reach
 * it. */
#ifndef EXG_CAPTURE_TRANSLATOR_H
#define EXG_CAPTURE_TRANSLATOR_H

#include "exec/bare_process.h"
#include "isa/instruction.h"

/* instruction.c */

enum exg_control {
	EXG_GOES_ON,
	EXG_MAY_BRANCH,
	EXG_JUMPS,
	EXG_CALLS,
	EXG_RETURNS,
	EXG_READS_CLOCK,
	EXG_CALLS_SYSTEM,
	EXG_UNREPEATABLE, /* gives another result each time, or is not understood */
};

enum exg_control exg_control_of(const struct exg_instruction *instruction);
/* The number of the general register that LLVM's register is a part of, or -1. */
int exg_general_number(int64_t reg);
/* Where its memory operand points with those registers; a vector index counts as 0. */
uint64_t exg_operand_address(const struct exg_instruction *instruction,
                             const struct exg_thread_state *state);

/* emit.c: writes machine code, and moves a program's instructions into it. */

enum { EXG_JUMP_BYTES = 5 };

/* Nothing that is emitted here changes the flags. */
struct exg_emitter {
	struct exg_target *target;
	struct exg_buffer bytes;
	uint64_t address; /* where the first byte will run */
	uint64_t spill;   /* eight writable bytes within 2 GiB of the code */
};

#define EXG_EMIT(emitter, literal) exg_buffer_add(&(emitter)->bytes, literal, sizeof(literal) - 1)

uint64_t exg_emit_here(const struct exg_emitter *emitter);
void exg_emit_number(struct exg_emitter *emitter, uint64_t number, size_t size);
/* Ends an instruction with the 32-bit distance to that address. */
void exg_emit_distance(struct exg_emitter *emitter, uint64_t to);
void exg_emit_jump(struct exg_emitter *emitter, uint64_t to);
/* Each moves a whole general register, given by its number. */
void exg_emit_store(struct exg_emitter *emitter, unsigned reg, uint64_t address);
void exg_emit_load(struct exg_emitter *emitter, unsigned reg, uint64_t address);
void exg_emit_constant(struct exg_emitter *emitter, unsigned reg, uint64_t value);

/* Code that does what an EXG_GOES_ON instruction does in its own place. False if there is none. */
bool exg_emit_moved(struct exg_emitter *emitter, const struct exg_instruction *instruction);
/* Code that loads rax with where an indirect jump or call goes. */
bool exg_emit_destination(struct exg_emitter *emitter, const struct exg_instruction *instruction);

/* mirror.c: the program's pages, copied into the bare process as code there touches them. */

struct exg_mirrored_page {
	uint64_t address;
	uint8_t *original;
	uint8_t *copy;          /* what the bare process sees */
	size_t before, cluster; /* the pages before it in its cluster, and all of them */
	bool mapped;
	bool added; /* exg's own, not the program's */
};

/* Start with {.thread = ...}, after exg_bare_reset. */
struct exg_mirror {
	pid_t thread;
	size_t most_pages;   /* 0 for as many as a recording can hold */
	bool takes_clusters; /* with a page, those around it */
	bool closed;         /* it takes no more of the program's pages */
	bool full;           /* it refused one, since it has the most */
	/* If set, it maps what the bare process lacks, and the copies only serve for reading. */
	bool (*supply)(void *supplier, uint64_t address);
	void *supplier;
	struct exg_map numbers;
	EXG_LIST(struct exg_mirrored_page) pages;
};

void exg_mirror_free(struct exg_mirror *mirror);

/* Reads from the copies; returns how many bytes there were. */
size_t exg_mirror_read(struct exg_mirror *mirror, uint64_t address, void *bytes, size_t size);
bool exg_mirror_write(struct exg_mirror *mirror, uint64_t address, const void *bytes, size_t size);
/* Before any run: has the copy start with those bytes, which the program held earlier. */
void exg_mirror_turn_back(struct exg_mirror *mirror, uint64_t address, const void *bytes,
                          size_t size);
/* NULL if it has none there, and can get none. */
struct exg_mirrored_page *exg_mirror_page(struct exg_mirror *mirror, uint64_t address);
/* Adds two pages of zeros in a row, within reach of a jump from `near`. 0 if there is no room. */
uint64_t exg_mirror_add_pair(struct exg_mirror *mirror, uint64_t near);

/* Makes every copy equal to its original again. */
void exg_mirror_restore(struct exg_mirror *mirror);
/* Maps what the bare process halted for and resumes it, until it halts for something else. */
void exg_mirror_serve(struct exg_mirror *mirror, struct exg_halt *halt);

/* translator.c */

enum { EXG_LOG_ENTRIES = 4 << 20 };

/* Where the bare process keeps the address of the log's next entry. */
#define EXG_LOG_CURSOR (EXG_BARE_SPARE + 24)
#define EXG_READ_COUNT (EXG_BARE_SPARE + 3064)
/* 1 KiB of the translator's memory for a watcher's own use. */
#define EXG_WATCHER_MEMORY (EXG_BARE_SPARE + 3072)

struct exg_basic_block {
	uint64_t address, end;
	size_t first, count;      /* in `instructions` */
	enum exg_control control; /* its last instruction's */
	bool pretends;            /* to read the clock, or to make a system call */
	bool reached_indirectly;
	uint64_t copy; /* its address */
};

/* A jump out of a copy, which traps until its target has a copy too. */
struct exg_block_exit {
	uint64_t at, target;
	bool calls_system; /* then it always traps */
};

enum { EXG_SYSTEM_CALLS = 512 };

/* What the program's system calls were last seen to return, by number. */
struct exg_call_answers {
	bool known[EXG_SYSTEM_CALLS];
	uint64_t results[EXG_SYSTEM_CALLS];
};

struct exg_translator {
	struct exg_mirror *mirror;
	uint64_t vdso, vdso_end; /* a call into the kernel's library counts as reading the clock */
	/* If set, it may emit code before each instruction that keeps all registers and flags. */
	void (*watch)(void *watcher, struct exg_emitter *emitter,
	              const struct exg_instruction *instruction);
	void *watcher;
	struct exg_map numbers; /* of blocks, by address */
	EXG_LIST(struct exg_basic_block) blocks;
	EXG_LIST(struct exg_instruction) instructions;
	EXG_LIST(struct exg_block_exit) exits;
	struct exg_emitter emitter;
	uint8_t *memory; /* data, code and log */
	size_t written;  /* the emitter's bytes that are in it */
	struct exg_halt halt;
	const struct exg_call_answers *answers; /* if NULL, only output calls can be pretended */
	uint64_t calls, system_call; /* how many this run has met, and the last one's number */
	uint32_t *bytes_read;        /* by those; at EXG_READ_COUNT */
};

enum exg_pause {
	EXG_PAUSED,       /* the log is full, and a block is about to begin */
	EXG_MET_SYSTEM,   /* a system call that cannot be pretended */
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
