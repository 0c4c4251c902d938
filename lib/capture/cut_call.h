/* cut_call.h: stopping a thread for a sample cuts some system calls short, as a signal would.
 * This finishes them, so that the program does not notice. */
#ifndef EXG_CAPTURE_CUT_CALL_H
#define EXG_CAPTURE_CUT_CALL_H

#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

/* A zeroed one is not under way. */
struct exg_cut_call {
	unsigned stops_left; /* while not 0, go on with PTRACE_SYSCALL and do not interrupt */
	struct user_regs_struct registers; /* as the call left them when it was cut */
};

/* For a thread that PTRACE_INTERRUPT has stopped with these registers. True if it is in the middle
 * of a system call. */
bool exg_cut_call_mend(struct exg_cut_call *call, pid_t thread, struct user_regs_struct registers);
/* For each later stop while stops_left is not 0. */
void exg_cut_call_follow(struct exg_cut_call *call, pid_t thread, bool at_system_call);

#endif
