#include "capture/sampler.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "capture/cut_call.h"
#include "capture/launch.h"
#include "exec/xsave_area.h"

/* In seconds. Samples start close together, for the sake of short programs, and grow apart. */
#define SHORTEST_INTERVAL 0.0002
#define LONGEST_INTERVAL 0.01
#define INTERVAL_GROWTH 1.002
#define TIME_TO_LET_GO 1.0

enum { LONG_MODE_SEGMENT = 0x33, AT_SYSTEM_CALL = SIGTRAP | 0x80 };

struct task {
	pid_t thread;
	unsigned image;
	bool interrupted;
	double seconds; /* that its coming stop stands for */
	struct exg_cut_call call;
};

struct exg_sampler {
	pid_t program; /* 0 once it has ended */
	int status;
	pid_t stopped; /* the last sample's thread, or 0 */
	struct user_regs_struct registers;
	struct {
		struct task *items;
		size_t count, capacity;
	} tasks;
	unsigned images;
	sigset_t awaited;
	bool asked_to_end;
	double interval, due;
	unsigned short seed[3];
};

static struct task *task_of(struct exg_sampler *sampler, pid_t thread)
{
	for (size_t i = 0; i < sampler->tasks.count; i++)
		if (sampler->tasks.items[i].thread == thread)
			return &sampler->tasks.items[i];

	struct task *task = EXG_PUSH(&sampler->tasks);

	*task = (struct task){.thread = thread};
	return task;
}

static void drop(struct exg_sampler *sampler, pid_t thread)
{
	struct task *task = task_of(sampler, thread);

	*task = sampler->tasks.items[--sampler->tasks.count];
}

struct exg_sampler *exg_sampler_start(char *const *command, struct exg_error *error)
{
	struct exg_sampler *sampler = exg_alloc(1, sizeof *sampler);

	if (!(sampler->program = exg_launch(command, &sampler->awaited, error))) {
		free(sampler);
		return NULL;
	}
	task_of(sampler, sampler->program);
	sampler->interval = SHORTEST_INTERVAL;
	sampler->due = exg_now() + sampler->interval;
	return sampler;
}

static bool is_running(pid_t thread)
{
	char text[128];

	snprintf(text, sizeof text, "/proc/%d/task/%d/stat", (int)thread, (int)thread);
	const int file = open(text, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return false;
	const ssize_t length = read(file, text, sizeof text - 1);
	const char *name_end = length > 0 ? memrchr(text, ')', (size_t)length) : NULL;

	close(file);
	return name_end && name_end + 2 < text + length && name_end[2] == 'R';
}

static void interrupt_running(struct exg_sampler *sampler, double seconds)
{
	for (size_t i = 0; i < sampler->tasks.count; i++) {
		struct task *task = &sampler->tasks.items[i];

		if (task->call.stops_left || !is_running(task->thread))
			continue;
		task->seconds = seconds + (task->interrupted ? task->seconds : 0);
		task->interrupted = ptrace(PTRACE_INTERRUPT, task->thread, NULL, NULL) == 0;
	}
}

/* The interval varies, so that it cannot fall into step with the program. */
static void schedule(struct exg_sampler *sampler)
{
	sampler->due = exg_now() + sampler->interval * (0.5 + erand48(sampler->seed));
}

static void resume(struct task *task, int signal)
{
	ptrace(task->call.stops_left ? PTRACE_SYSCALL : PTRACE_CONT, task->thread, NULL,
	       (long)signal);
}

/* A new thread or process runs its parent's image, and an exec begins another. */
static void follow_event(struct exg_sampler *sampler, pid_t thread, int event)
{
	const unsigned image = task_of(sampler, thread)->image;
	unsigned long other;

	if (!event || event == PTRACE_EVENT_STOP ||
	    ptrace(PTRACE_GETEVENTMSG, thread, NULL, &other))
		return;
	if (event == PTRACE_EVENT_EXEC) {
		drop(sampler, (pid_t)other); /* the thread that called it has become the first */
		*task_of(sampler, thread) =
			(struct task){.thread = thread, .image = ++sampler->images};
	} else if (!task_of(sampler, (pid_t)other)->image) {
		task_of(sampler, (pid_t)other)->image = image;
	}
}

/* True if the stop is a sample; then the thread stays stopped. */
static bool handle_stop(struct exg_sampler *sampler, pid_t thread, int status,
                        struct exg_thread_sample *sample)
{
	const int event = status >> 16, signal = WSTOPSIG(status);

	follow_event(sampler, thread, event);

	struct task *task = task_of(sampler, thread);
	struct user_regs_struct *registers = &sampler->registers;

	if (task->call.stops_left)
		exg_cut_call_follow(&task->call, thread, signal == AT_SYSTEM_CALL);
	if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) { /* job control has stopped it */
		task->interrupted = false;
		ptrace(PTRACE_LISTEN, thread, NULL, NULL);
		return false;
	}
	if (event != PTRACE_EVENT_STOP || !task->interrupted ||
	    ptrace(PTRACE_GETREGS, thread, NULL, registers) != 0) {
		resume(task, event || signal == AT_SYSTEM_CALL ? 0 : signal);
		return false;
	}
	task->interrupted = false;
	*sample = (struct exg_thread_sample){thread, task->image, registers->rip, task->seconds,
	                                     .is_32_bit = registers->cs != LONG_MODE_SEGMENT};
	sample->in_system_call =
		!sample->is_32_bit && exg_cut_call_mend(&task->call, thread, *registers);
	return true;
}

static void pass_on(struct exg_sampler *sampler, const siginfo_t *info)
{
	if (sampler->asked_to_end) {
		sigprocmask(SIG_UNBLOCK, &sampler->awaited, NULL);
		raise(info->si_signo);
	}
	sampler->asked_to_end = true;
	/* What the terminal sends has reached the program already. */
	if (sampler->program && info->si_code != SI_KERNEL)
		kill(sampler->program, info->si_signo);
}

/* Returns a thread that has stopped, or 0 when the time has come or one has ended. */
static pid_t await_stop(struct exg_sampler *sampler, int *status)
{
	for (;;) {
		const pid_t thread = waitpid(-1, status, WNOHANG | __WALL);
		const double left = sampler->due - exg_now();
		siginfo_t info;

		if (thread > 0 && WIFSTOPPED(*status))
			return thread;
		if (thread > 0)
			drop(sampler, thread);
		if (thread == sampler->program && thread > 0) {
			sampler->status = *status;
			sampler->program = 0;
		}
		if (thread > 0 || left <= 0)
			return 0;
		if (sigtimedwait(&sampler->awaited, &info,
		                 &(struct timespec){(time_t)left, (long)(fmod(left, 1) * 1e9)}) >
		            0 &&
		    info.si_signo != SIGCHLD)
			pass_on(sampler, &info);
	}
}

bool exg_sampler_next(struct exg_sampler *sampler, struct exg_thread_sample *sample)
{
	if (sampler->stopped) {
		resume(task_of(sampler, sampler->stopped), 0);
		sampler->stopped = 0;
		schedule(sampler);
	}
	while (sampler->program) {
		int status;
		const pid_t thread = await_stop(sampler, &status);

		if (thread && handle_stop(sampler, thread, status, sample)) {
			sampler->stopped = thread;
			return true;
		}
		if (exg_now() >= sampler->due) {
			interrupt_running(sampler, sampler->interval);
			sampler->interval =
				fmin(sampler->interval * INTERVAL_GROWTH, LONGEST_INTERVAL);
			schedule(sampler);
		}
	}
	return false;
}

bool exg_sampler_hold(struct exg_sampler *sampler, struct exg_thread_state *state)
{
	const struct user_regs_struct *r = &sampler->registers;
	uint8_t area[EXG_XSAVE_AREA_BYTES] = {0};

	interrupt_running(sampler, 0);
	*state = (struct exg_thread_state){
		.general = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi, r->r8,
	                    r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15},
		.rip = r->rip,
		.rflags = r->eflags,
		.fs_base = r->fs_base,
		.gs_base = r->gs_base,
	};
	if (ptrace(PTRACE_GETREGSET, sampler->stopped, (long)NT_X86_XSTATE,
	           &(struct iovec){area, sizeof area}) != 0)
		return false;
	exg_xsave_area_read(state, area);
	return true;
}

/* A thread can be let go only while it is stopped. */
static void let_go(struct exg_sampler *sampler, pid_t thread, int status)
{
	const int event = status >> 16, signal = WSTOPSIG(status);
	struct user_regs_struct registers;

	follow_event(sampler, thread, event);

	struct task *task = task_of(sampler, thread);

	if (task->call.stops_left)
		exg_cut_call_follow(&task->call, thread, signal == AT_SYSTEM_CALL);
	else if (event == PTRACE_EVENT_STOP &&
	         ptrace(PTRACE_GETREGS, thread, NULL, &registers) == 0)
		exg_cut_call_mend(&task->call, thread, registers);
	if (task->call.stops_left) {
		resume(task, 0);
		return;
	}
	ptrace(PTRACE_DETACH, thread, NULL, (long)(event || signal == AT_SYSTEM_CALL ? 0 : signal));
	drop(sampler, thread);
}

int exg_sampler_finish(struct exg_sampler *sampler)
{
	const int program_status = sampler->status;

	for (size_t i = sampler->tasks.count; i-- > 0;)
		if (ptrace(PTRACE_INTERRUPT, sampler->tasks.items[i].thread, NULL, NULL) != 0)
			drop(sampler, sampler->tasks.items[i].thread);
	sampler->due = exg_now() + TIME_TO_LET_GO;
	while (sampler->tasks.count && exg_now() < sampler->due) {
		int status;
		const pid_t thread = await_stop(sampler, &status);

		if (thread)
			let_go(sampler, thread, status);
	}
	sigprocmask(SIG_UNBLOCK, &sampler->awaited, NULL);
	free(sampler->tasks.items);
	free(sampler);
	return program_status;
}
