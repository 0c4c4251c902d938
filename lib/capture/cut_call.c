#include "capture/cut_call.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

/* The kernel's own results, which it turns into another try on the way back to the program. */
enum { FIRST_RESTART = 512, RESTART_UNLESS_HANDLED = 514, LAST_RESTART = 516 };
enum { SYSTEM_CALL_BYTES = 2, MEMORY_DEVICES = 1 };

/* /dev/zero and /dev/urandom fill any buffer; a pipe or a terminal gives what it has. */
static bool reads_endless_device(pid_t thread, unsigned long long descriptor)
{
	char path[64];
	struct stat file;

	snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)thread, (int)descriptor);
	return stat(path, &file) == 0 && S_ISCHR(file.st_mode) &&
	       major(file.st_rdev) == MEMORY_DEVICES;
}

/* Turns the registers into those of a call for what is left, if the call would have done it all. */
static bool ask_for_rest(pid_t thread, struct user_regs_struct *registers)
{
	const unsigned long long number = registers->orig_rax, done = registers->rax;
	unsigned long long *buffer = number == SYS_getrandom ? &registers->rdi : &registers->rsi;
	unsigned long long *length = number == SYS_getrandom ? &registers->rsi : &registers->rdx;

	if (done == 0 || done >= *length ||
	    !(number == SYS_write || number == SYS_sendto || number == SYS_getrandom ||
	      (number == SYS_read && reads_endless_device(thread, registers->rdi))))
		return false;
	*buffer += done;
	*length -= done;
	registers->rax = number;
	registers->rip -= SYSTEM_CALL_BYTES;
	return true;
}

bool exg_cut_call_mend(struct exg_cut_call *call, pid_t thread, struct user_regs_struct registers)
{
	const long long error = -(long long)registers.rax;

	if ((long long)registers.orig_rax < 0)
		return false;
	call->registers = registers;
	if (error == EINTR && registers.orig_rax != SYS_close)
		registers.rax = (unsigned long long)-RESTART_UNLESS_HANDLED;
	else if (error < 0 && ask_for_rest(thread, &registers))
		call->stops_left = 2; /* on the way in, and on the way out */
	else
		return error >= FIRST_RESTART && error <= LAST_RESTART;
	ptrace(PTRACE_SETREGS, thread, NULL, &registers);
	return true;
}

void exg_cut_call_follow(struct exg_cut_call *call, pid_t thread, bool at_system_call)
{
	struct user_regs_struct now;

	/* A real signal that comes first would have cut the call short too. */
	call->stops_left = at_system_call ? call->stops_left - 1 : 0;
	if (call->stops_left)
		return;
	if (at_system_call && ptrace(PTRACE_GETREGS, thread, NULL, &now) == 0 &&
	    (long long)now.rax > 0)
		call->registers.rax += now.rax;
	ptrace(PTRACE_SETREGS, thread, NULL, &call->registers);
}
