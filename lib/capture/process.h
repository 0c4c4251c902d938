/* process.h: the live program: starting it, reading about it in /proc, and stopping its threads.
 *
 * A thread is traced only for the microseconds of a sample, and only if it is running. One that
 * sleeps in a system call is left alone, and so are the program's signals and children. */
#ifndef EXG_CAPTURE_PROCESS_H
#define EXG_CAPTURE_PROCESS_H

#include <signal.h>
#include <sys/types.h>
#include <sys/user.h>

#include "job/recording.h"

/* launch.c */

/* The program gets our stdin, and our stderr for its stdout too. Returns the process, or 0. */
pid_t exg_launch(char *const *command, struct exg_error *error);
/* Call it once the program has ended, so that no more signals are passed on to its number. */
void exg_forget_program(void);
/* Whether the supervisor has died, or has been asked to stop watching another's process. */
bool exg_is_asked_to_stop(void);

/* proc.c */

/* Replaces the text with that of /proc/THREAD/task/THREAD/NAME; false if it is empty. */
bool exg_proc_read(pid_t thread, const char *name, struct exg_buffer *text);
/* The number after the key in such a file, or 0. */
uint64_t exg_proc_number(pid_t thread, const char *name, const char *key, int base);

/* Reads what the thread will, so many bytes on from its place in a file. -1 unless that is regular.
 */
ssize_t exg_read_ahead(pid_t thread, int descriptor, uint64_t ahead, void *bytes, size_t size);
bool exg_peek(pid_t thread, uint64_t address, void *bytes, size_t size);

struct exg_vma {
	uint64_t address, end;
	uint64_t bias; /* an address here, less the one that the file was linked for */
	bool executable;
	bool secret; /* marked MADV_DONTDUMP; only known from "smaps" */
	char *path;  /* empty for plain memory */
};

struct exg_mappings {
	struct exg_vma *items;
	size_t count, capacity;
};

/* `name` is "maps", or the far slower "smaps". Replaces the list. */
void exg_mappings_read(struct exg_mappings *mappings, pid_t thread, const char *name);
const struct exg_vma *exg_mapping_at(const struct exg_mappings *mappings, uint64_t address);
void exg_mappings_free(struct exg_mappings *mappings);
/* Whether any of the addresses lies in memory that is marked MADV_DONTDUMP. */
bool exg_is_secret(pid_t thread, const uint64_t *addresses, size_t count);
/* code.c: appends the variable that lies there, as in "counters+8", if it has a symbol. */
void exg_name_data(pid_t thread, uint64_t address, struct exg_buffer *name);

/* cut_call.c: a running thread may be inside a system call, and a stop cuts some of those short. */

struct exg_cut_call {
	const struct exg_transfer *transfer; /* NULL unless the rest of one is under way */
	struct user_regs_struct registers;   /* as the program is to get them in the end */
	bool entered;
};

/* Whether a call with that result has done nothing yet, and will be tried again. */
bool exg_is_cut_short(uint64_t result);
/* For a thread that has just stopped: a call that failed only for that is tried again. */
void exg_cut_call_retry(pid_t thread, struct user_regs_struct registers);
/* Before it goes on from a stop with that wait status: true if it is to go on with PTRACE_SYSCALL,
 * to move the rest of its data. Then call this at each of its stops, until it gives false. */
bool exg_cut_call_continue(struct exg_cut_call *call, pid_t thread, int status);
/* The signal that a thread must be given when it goes on from that stop, or 0. */
int exg_stop_signal(int status);

/* core.c: the speed of this core, now. It takes some 30 µs to find out. */

struct exg_core_reading {
	double cycle; /* in seconds */
	double width; /* the NOPs that it runs in one */
};

struct exg_core_reading exg_core_read(void);
/* Of one that does nothing. */
double exg_system_call_seconds(void);

/* sampler.c */

enum { EXG_NO_SYSTEM_CALL = -1 };

struct exg_thread_sample {
	pid_t thread;
	uint64_t image; /* the same for threads and forks of one executed program */
	int cpu;
	struct exg_thread_state state; /* the general registers; exg_sampler_hold adds the rest */
	double clock;          /* the thread's CPU seconds so far, less those of its stops */
	double seconds;        /* of those, since its last sample */
	double system_seconds; /* the kernel's part of those by its own ticks, in steps of 10 ms */
	uint64_t faults;       /* page faults since its last sample */
	long system_call;      /* the one that it is returning from */
	bool will_restart;     /* that call has no result yet */
	bool in_fault;         /* it is returning from a page fault */
};

struct exg_thread_samples {
	struct exg_thread_sample *items;
	size_t count, capacity;
};

/* What is known once the program has ended. */
struct exg_ending {
	int status;                   /* as from wait(2) */
	double seconds, user_seconds; /* of CPU; 0 for another's process */
	struct exg_error obstacle;    /* why a thread could not be sampled, if one could not */
};

/* Runs the command; or if that is NULL, watches the process for some seconds. All that descends
 * from it is sampled too. False if it cannot be traced. */
bool exg_sampler_start(char *const *command, pid_t process, double seconds,
                       struct exg_error *error);
/* Lets the threads go on, and after that many seconds stops the next running one. False when the
 * program or the time has ended. */
bool exg_sampler_next(double seconds, struct exg_thread_sample *sample);
/* The same for the sample's own thread. False if it is not running by then. */
bool exg_sampler_again(double seconds, struct exg_thread_sample *sample);
/* Completes the sample's registers, and stops the image's other running threads too. */
bool exg_sampler_hold(struct exg_thread_sample *sample, struct exg_thread_samples *others);
/* The CPU seconds that each stop costs a thread: 2 µs on bare metal, and up to 60 in a VM. */
double exg_stop_cost(void);
/* Moves the caller to that core, until the next call of exg_sampler_next. */
void exg_sampler_move_to(int cpu);
void exg_sampler_end(struct exg_ending *ending);

#endif
