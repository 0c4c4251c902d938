/* trap.h: runs the harness, and catches whatever stops a body. */
#ifndef EXG_EXEC_TRAP_H
#define EXG_EXEC_TRAP_H

#include "base/base.h"

enum exg_trap_kind {
	EXG_TRAP_ILLEGAL,
	EXG_TRAP_BREAKPOINT,
	EXG_TRAP_DIVIDE,
	EXG_TRAP_FLOATING_POINT,
	EXG_TRAP_PROTECTION,
	EXG_TRAP_MISALIGNED,
	EXG_TRAP_LOAD,
	EXG_TRAP_STORE,
	EXG_TRAP_JUMP,
	EXG_TRAP_SYSTEM_CALL,
	EXG_TRAP_TOO_MANY_PAGES,
	EXG_TRAP_TIMEOUT,
};

struct exg_trap {
	enum exg_trap_kind kind;
	int signal;
	uint64_t instruction; /* its address */
	uint64_t detail;      /* the address that faulted, or the number of the system call */
	uint64_t general[16];
};

/* timeout is in seconds of processor time, for each run. */
bool exg_trap_init(double timeout, struct exg_error *error);
/* Calls exg_harness_enter, and maps pages as the body touches them. False if it was stopped. */
bool exg_trap_run(struct exg_trap *trap);
/* A reason, less the place: "fault: divide error (SIGFPE)". */
void exg_trap_describe(const struct exg_trap *trap, char *text, size_t size);
/* "getpid", or the number if it has no name. The text lasts until the next call. */
const char *exg_system_call_name(uint64_t number);

#endif
