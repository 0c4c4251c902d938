/* bare_process.h: a child with nothing in its address space but a small stub, so that another
 * program's pages can lie at their own addresses. Code in it can make no system call.
 * A process has at most one such child, and a process forked from it may give the commands. */
#ifndef EXG_EXEC_BARE_PROCESS_H
#define EXG_EXEC_BARE_PROCESS_H

#include <sys/types.h>

#include "exec/bare_stub.h"
#include "job/recording.h"

/* Reserved addresses from here on are the caller's. */
#define EXG_BARE_SPARE (EXG_RECORDING_EXIT + 0x100000u)
/* The period of the timer that stops a run, in seconds of processor time. */
#define EXG_BARE_TICK 0.05

bool exg_bare_start(struct exg_error *error);
/* The socket that commands go through, or -1 when there is no child. Commands need no system calls
 * but read, write, getcpu and sched_setaffinity. */
int exg_bare_descriptor(void);
pid_t exg_bare_pid(void);
double exg_bare_seconds(void); /* of the child's processor time; 0 when there is no child */
void exg_bare_stop(void);      /* may be called at any time by the process that started it */

/* Memory that the child can map, holding anything; whole pages. NULL after 127 MiB. */
uint8_t *exg_bare_allocate(size_t size);
/* Maps allocated memory in the child, for reading, writing and running. */
bool exg_bare_map(const uint8_t *memory, size_t size, uint64_t address);
/* Has the child call mmap, munmap, mprotect or madvise. A negative errno on failure. */
int64_t exg_bare_call(const uint64_t number_and_arguments[7]);
/* Unmaps, and frees all that was allocated. */
void exg_bare_reset(void);

/* The addresses are in the child. */
struct exg_page_copy {
	uint64_t to, from, size;
};

struct exg_bare_runs {
	unsigned count;  /* 1 to EXG_BARE_MOST_RUNS, in a row */
	double timeout;  /* for all of them, in seconds of processor time */
	bool forget;     /* before each, fill the branch predictors with noise... */
	uint64_t copies; /* ...and make the exg_page_copy's at this address in the child */
	size_t copy_count;
};

/* Why the child came back. */
struct exg_halt {
	/* 0 after a jump to EXG_RECORDING_EXIT, SIGVTALRM for a timeout, SIGKILL if it has died. */
	int signal;
	bool unmapped;    /* it touched `address`, where nothing is mapped */
	uint64_t address; /* for SIGSYS, the number of the call */
	uint64_t rip, general[16];
	uint64_t ticks[EXG_BARE_MOST_RUNS]; /* of each run, last one first, when signal is 0 */
};

void exg_bare_enter(const struct exg_thread_state *state, struct exg_bare_runs runs,
                    struct exg_halt *halt);
/* After a signal: goes on with the halt's registers, and what is left of the timeout. */
void exg_bare_resume(struct exg_halt *halt);
/* After a fault: exg_bare_map and exg_bare_resume in one exchange. If it fails, so does the run. */
void exg_bare_map_and_resume(const uint8_t *memory, size_t size, uint64_t address,
                             struct exg_halt *halt);
/* After a signal: makes the child halt with SIGTRAP after each instruction from now on. */
void exg_bare_single_step(void);
/* After a signal: all the registers. */
void exg_bare_state(struct exg_thread_state *state);
/* After a signal: MXCSR, whose exception flags are then cleared. */
uint32_t exg_bare_take_mxcsr(void);

#endif
