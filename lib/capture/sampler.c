#include <dirent.h>
#include <elf.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/process.h"
#include "exec/xsave_area.h"

/* In seconds. A thread usually stops sooner than a sleeping core would wake to see it. One that
 * takes longer than STOP_PATIENCE is in a long system call, or waits for a core. */
#define STOP_POLLING 0.0001
#define STOP_PATIENCE 0.005

enum { LONG_MODE_SEGMENT = 0x33, ANY_CPU = -1 };
/* The CPU sets it in the flags that it saves for a fault, but not in those for an interrupt. */
enum { RESUME_FLAG = 0x10000 };
/* Fields of /proc/PID/stat. */
enum {
	STATE = 3,
	MINOR_FAULTS = 10,
	MAJOR_FAULTS = 12,
	SYSTEM_TIME = 15,
	CODE_START = 26,
	STACK_START = 28,
	CPU = 39
};

enum tracing { UNTRACED, STOPPING, STOPPED, FINISHING_CALL, GONE };

struct task {
	pid_t thread;
	bool is_process, was_running;
	enum tracing tracing;
	bool awaited; /* else its coming stop is too late to be used at once */
	int cpu;
	int status; /* of its stop */
	struct user_regs_struct registers;
	struct exg_cut_call call;
	double stopping;              /* what its stops have cost it */
	double clock, system_seconds; /* at its last sample */
	uint64_t faults;
};

static struct {
	pid_t root; /* 0 once it has ended */
	double deadline;
	EXG_LIST(struct task) tasks;
	size_t turn; /* the task to try next */
	cpu_set_t allowed_cpus;
	int cpu; /* that we are bound to */
	double stops, stop_cost;
	struct exg_ending ending;
	struct exg_buffer text;
} sampler = {.cpu = ANY_CPU};

static struct task *task_of(pid_t thread)
{
	for (size_t i = 0; i < sampler.tasks.count; i++)
		if (sampler.tasks.items[i].thread == thread)
			return &sampler.tasks.items[i];
	return NULL;
}

static void add_task(pid_t thread, bool is_process)
{
	if (thread > 0 && !task_of(thread) && thread != getpid())
		*EXG_PUSH(&sampler.tasks) = (struct task){thread, is_process, .tracing = UNTRACED};
}

/* Fills in what /proc/PID/stat says, and returns its letter for the state; 0 if it has gone. */
static char read_state(pid_t thread, struct exg_thread_sample *sample)
{
	char *field = exg_proc_read(thread, "stat", &sampler.text) ? strrchr(sampler.text.data, ')')
	                                                           : NULL;
	uint64_t fields[CPU + 1] = {0};

	if (!field)
		return 0;

	const char state = field[2];

	field += strlen(") R");
	for (size_t i = STATE + 1; i <= CPU; i++)
		fields[i] = strtoull(field, &field, 10);
	*sample = (struct exg_thread_sample){.thread = thread,
	                                     .cpu = (int)fields[CPU],
	                                     .system_seconds = (double)fields[SYSTEM_TIME] /
	                                                       (double)sysconf(_SC_CLK_TCK),
	                                     .faults = fields[MINOR_FAULTS] + fields[MAJOR_FAULTS]};
	for (size_t i = CODE_START; i <= STACK_START; i++)
		sample->image = exg_scramble(sample->image ^ fields[i]);
	return state;
}

static double cpu_seconds(pid_t thread)
{
	return (double)exg_proc_number(thread, "schedstat", "", 10) / 1e9;
}

static void list_tasks(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < sampler.tasks.count; i++)
		if (sampler.tasks.items[i].tracing != GONE)
			sampler.tasks.items[kept++] = sampler.tasks.items[i];
	sampler.tasks.count = kept;
	for (size_t i = 0; i < sampler.tasks.count; i++) {
		const pid_t thread = sampler.tasks.items[i].thread;
		char path[32];

		snprintf(path, sizeof path, "/proc/%d/task", (int)thread);

		DIR *threads = sampler.tasks.items[i].is_process ? opendir(path) : NULL;

		for (const struct dirent *entry; threads && (entry = readdir(threads));)
			add_task((pid_t)strtol(entry->d_name, NULL, 10), false);
		if (threads)
			closedir(threads);
		if (exg_proc_read(thread, "children", &sampler.text))
			for (char *next = sampler.text.data; *next && next[1];)
				add_task((pid_t)strtol(next, &next, 10), true);
	}
}

static void let_go(struct task *task)
{
	const bool stays = exg_cut_call_continue(&task->call, task->thread, task->status);

	ptrace(stays ? PTRACE_SYSCALL : PTRACE_DETACH, task->thread, NULL,
	       (long)exg_stop_signal(task->status));
	task->tracing = stays ? FINISHING_CALL : UNTRACED;
}

static void let_all_go(void)
{
	for (size_t i = 0; i < sampler.tasks.count; i++) {
		sampler.tasks.items[i].awaited = false;
		if (sampler.tasks.items[i].tracing == STOPPED)
			let_go(&sampler.tasks.items[i]);
	}
}

/* Deals with one thread that has stopped or ended, if there is one. */
static bool reap(void)
{
	struct rusage usage;
	int status;
	const pid_t thread = wait4(-1, &status, WNOHANG | __WALL, &usage);
	struct task *task = thread > 0 ? task_of(thread) : NULL;

	if (!task)
		return thread > 0;
	if (WIFSTOPPED(status)) {
		const bool is_new = task->tracing != FINISHING_CALL;

		task->status = status;
		task->tracing = STOPPED;
		if (is_new && ptrace(PTRACE_GETREGS, thread, NULL, &task->registers) == 0 &&
		    task->registers.cs == LONG_MODE_SEGMENT)
			exg_cut_call_retry(thread, task->registers);
		if (!is_new)
			let_go(task);
		return true;
	}
	task->tracing = GONE;
	if (thread == sampler.root && isinf(sampler.deadline)) {
		exg_forget_program();
		sampler.ending.user_seconds =
			(double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
		sampler.ending.seconds = sampler.ending.user_seconds +
		                         (double)usage.ru_stime.tv_sec +
		                         (double)usage.ru_stime.tv_usec / 1e6;
		sampler.ending.status = status;
		sampler.root = 0;
	}
	return true;
}

/* A thread that stops late is a sample all the same, or long system calls would go unseen. */
static struct task *late_stop(void)
{
	for (size_t i = 0; i < sampler.tasks.count; i++)
		if (sampler.tasks.items[i].tracing == STOPPED && !sampler.tasks.items[i].awaited)
			return &sampler.tasks.items[i];
	return NULL;
}

static void sleep_until_event(double until)
{
	const double left = fmax(until - exg_now(), 0);
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigtimedwait(&child, NULL, &(struct timespec){(time_t)left, (long)(fmod(left, 1) * 1e9)});
}

/* Returns early for a late stop, and at the program's end. */
static void pass_time(double seconds)
{
	const double until = exg_now() + seconds;

	let_all_go();
	while (sampler.root && !late_stop() && exg_now() < until)
		if (!reap())
			sleep_until_event(until);
}

static bool explain_refusal(pid_t thread, struct exg_error *error)
{
	const int cause = errno;
	const uint64_t tracer = exg_proc_number(thread, "status", "TracerPid:", 10);
	struct exg_buffer name = {0};
	const char *why =
		"ptrace must be allowed by kernel.yama.ptrace_scope, and by any container";

	if (tracer)
		why = "a debugger or another tracer is attached to it";
	else if (exg_proc_number(thread, "status", "Uid:", 10) != getuid())
		why = "it belongs to another user";
	else if (!exg_proc_read(thread, "auxv", &name) && errno == EACCES)
		why = "its memory is closed to you, as that of an execute-only or set-user-ID "
		      "program is; use a readable copy";
	exg_proc_read(thread, "comm", &name);
	exg_fail(error, "cannot trace %.*s (%d): %s; %s",
	         (int)strcspn(exg_buffer_text(&name), "\n"), exg_buffer_text(&name), (int)thread,
	         strerror(cause), why);
	exg_buffer_free(&name);
	return false;
}

/* `image` is 0 for any. */
static bool interrupt_if_running(struct task *task, uint64_t image)
{
	struct exg_thread_sample seen = {0};

	if (task->tracing != UNTRACED)
		return false;

	const char state = read_state(task->thread, &seen);

	if (!state)
		task->tracing = GONE;
	task->was_running = state == 'R';
	if (state != 'R' || (image && seen.image != image))
		return false;
	if (ptrace(PTRACE_SEIZE, task->thread, NULL, (long)PTRACE_O_TRACESYSGOOD) != 0)
		return errno == EPERM && !sampler.ending.obstacle.text[0] &&
		       explain_refusal(task->thread, &sampler.ending.obstacle);
	ptrace(PTRACE_INTERRUPT, task->thread, NULL, NULL);
	task->tracing = STOPPING;
	task->awaited = true;
	task->cpu = seen.cpu;
	return true;
}

static bool await_stop(const struct task *task)
{
	const double started = exg_now();

	while (task->tracing == STOPPING && exg_now() < started + STOP_PATIENCE) {
		if (!reap() && (task->cpu == sched_getcpu() || exg_now() > started + STOP_POLLING))
			sleep_until_event(started + STOP_PATIENCE);
	}
	return task->tracing == STOPPED;
}

static bool describe(const struct task *task, struct exg_thread_sample *sample)
{
	const struct user_regs_struct *r = &task->registers;

	if (r->cs != LONG_MODE_SEGMENT)
		return exg_fail(&sampler.ending.obstacle,
		                "the program runs 32-bit code; only x86-64 can be captured");
	if (!read_state(task->thread, sample))
		return false;
	sample->state = (struct exg_thread_state){
		.general = {r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi, r->r8,
	                    r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15},
		.rip = r->rip,
		.rflags = r->eflags,
		.fs_base = r->fs_base,
		.gs_base = r->gs_base,
	};
	sample->system_call = (long)r->orig_rax < 0 ? EXG_NO_SYSTEM_CALL : (long)r->orig_rax;
	sample->will_restart =
		sample->system_call != EXG_NO_SYSTEM_CALL && exg_is_cut_short(r->rax);
	return true;
}

static bool take_sample(struct task *task, struct exg_thread_sample *sample)
{
	if (!describe(task, sample))
		return false;
	sampler.stops++;
	task->stopping += sampler.stop_cost;
	sample->clock = cpu_seconds(task->thread) - task->stopping;
	sample->seconds = fmax(sample->clock - task->clock, 0);
	task->clock += sample->seconds;
	sample->system_seconds -= task->system_seconds;
	task->system_seconds += sample->system_seconds;
	sample->faults -= sample->faults < task->faults ? sample->faults : task->faults;
	task->faults += sample->faults;
	sample->in_fault = sample->faults && sample->state.rflags & RESUME_FLAG;
	return true;
}

double exg_stop_cost(void)
{
	return sampler.stop_cost;
}

void exg_sampler_move_to(int cpu)
{
	cpu_set_t cpus = sampler.allowed_cpus;

	if (cpu != ANY_CPU) {
		CPU_ZERO(&cpus);
		CPU_SET((size_t)cpu, &cpus);
	}
	if (cpu != sampler.cpu)
		sched_setaffinity(0, sizeof cpus, &cpus);
	sampler.cpu = cpu;
}

/* With no core to spare, we take the sampled thread's. On another we would displace a thread that
 * it may be contending with, and see it run faster than it does. */
static void choose_core(const struct task *sampled)
{
	int running = 0;

	for (size_t i = 0; i < sampler.tasks.count; i++)
		running += sampler.tasks.items[i].was_running;
	exg_sampler_move_to(running >= CPU_COUNT(&sampler.allowed_cpus) ? sampled->cpu : ANY_CPU);
}

static struct task *stop_next_running(void)
{
	for (size_t tried = 0; tried <= sampler.tasks.count; tried++) {
		if (sampler.turn >= sampler.tasks.count) {
			list_tasks();
			sampler.turn = 0;
		}
		if (!sampler.tasks.count)
			break;

		struct task *task = &sampler.tasks.items[sampler.turn++];

		if (interrupt_if_running(task, 0)) {
			choose_core(task);
			return await_stop(task) ? task : NULL;
		}
	}
	return NULL;
}

static bool is_over(void)
{
	struct exg_thread_sample unused;

	if (isinf(sampler.deadline))
		return !sampler.root;
	return exg_is_asked_to_stop() || exg_now() >= sampler.deadline ||
	       !read_state(sampler.root, &unused) ||
	       (sampler.tasks.count == 1 && read_state(sampler.root, &unused) == 'Z');
}

bool exg_sampler_next(double seconds, struct exg_thread_sample *sample)
{
	while (!is_over()) {
		pass_time(seconds);

		struct task *late = late_stop(), *task = late ? late : stop_next_running();

		if (task && take_sample(task, sample))
			return true;
	}
	return false;
}

bool exg_sampler_again(double seconds, struct exg_thread_sample *sample)
{
	struct task *task = task_of(sample->thread);

	pass_time(seconds);
	return task && interrupt_if_running(task, sample->image) && await_stop(task) &&
	       take_sample(task, sample);
}

static bool read_vector_registers(struct exg_thread_sample *sample)
{
	uint8_t area[EXG_XSAVE_AREA_BYTES] = {0};

	if (ptrace(PTRACE_GETREGSET, sample->thread, (long)NT_X86_XSTATE,
	           &(struct iovec){area, sizeof area}) != 0)
		return false;
	exg_xsave_area_read(&sample->state, area);
	return true;
}

bool exg_sampler_hold(struct exg_thread_sample *sample, struct exg_thread_samples *others)
{
	others->count = 0;
	for (size_t i = 0; i < sampler.tasks.count; i++)
		interrupt_if_running(&sampler.tasks.items[i], sample->image);
	for (size_t i = 0; i < sampler.tasks.count; i++) {
		struct task *task = &sampler.tasks.items[i];
		struct exg_thread_sample other = {0};

		if (task->awaited && task->thread != sample->thread && await_stop(task) &&
		    describe(task, &other) && read_vector_registers(&other))
			*EXG_PUSH(others) = other;
	}
	return read_vector_registers(sample);
}

/* Lets threads go as they stop. False if some are still traced after that many seconds. */
static bool let_go_within(double seconds)
{
	for (const double until = exg_now() + seconds;;) {
		bool traced = false;

		let_all_go();
		for (size_t i = 0; i < sampler.tasks.count; i++)
			traced |= sampler.tasks.items[i].tracing == STOPPING ||
			          sampler.tasks.items[i].tracing == FINISHING_CALL;
		if (!traced || exg_now() >= until)
			return !traced;
		if (!reap())
			sleep_until_event(until);
	}
}

void exg_sampler_end(struct exg_ending *ending)
{
	let_go_within(10 * STOP_PATIENCE);
	*ending = sampler.ending;
	ending->seconds -= sampler.stops * sampler.stop_cost;
}

/* A thread that was left behind may still be in a cut call. */
static void drain(void)
{
	/* A thread that calls exec takes another's number, and its own is never heard of again. */
	while (!let_go_within(1))
		for (size_t i = 0; i < sampler.tasks.count; i++)
			if (exg_proc_number(sampler.tasks.items[i].thread, "status",
			                    "TracerPid:", 10) == 0)
				sampler.tasks.items[i].tracing = GONE;
}

/* What the process and its threads have done so far is not counted. */
static void start(pid_t root, double deadline)
{
	sampler.root = root;
	sampler.deadline = deadline;
	sampler.tasks.count = 0;
	add_task(root, true);
	list_tasks();
	for (size_t i = 0; i < sampler.tasks.count; i++) {
		struct task *task = &sampler.tasks.items[i];
		struct exg_thread_sample seen = {0};

		task->clock = cpu_seconds(task->thread);
		read_state(task->thread, &seen);
		task->faults = seen.faults;
		task->system_seconds = seen.system_seconds;
	}
}

/* Adds up the time in which nothing interrupts it. */
static _Noreturn void spin(volatile double *worked)
{
	const double longest_turn = 3e-6;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (double before = exg_now(), now;; before = now)
		if ((now = exg_now()) < before + longest_turn)
			*worked += now - before;
}

/* Samples a child of our own, whose CPU time beyond its work is what the stops cost. That also
 * shows whether ptrace is allowed, before a program is run for nothing. */
static bool measure_stop_cost(struct exg_error *error)
{
	enum { STOPS = 15 };
	const double pause = 0.0002;
	double *worked = mmap(NULL, sizeof *worked, PROT_READ | PROT_WRITE,
	                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const pid_t child = worked == MAP_FAILED ? -1 : fork();
	struct exg_thread_sample sample = {.thread = child};
	double costs[STOPS] = {0};

	if (child == 0)
		spin(worked);
	if (child < 0)
		return exg_fail(error, "cannot start a process: %s", strerror(errno));
	start(child, 0);
	for (size_t i = 0; i < STOPS; i++) {
		const bool stopped = exg_sampler_again(pause, &sample);

		costs[i] = stopped ? fmax(sample.seconds - *worked, 0) : 0;
		*worked = stopped ? 0 : *worked;
	}
	kill(child, SIGKILL);
	while (waitpid(child, NULL, 0) == child)
		continue;
	munmap(worked, sizeof *worked);
	qsort(costs, STOPS, sizeof *costs, exg_compare_doubles);
	sampler.stop_cost = costs[STOPS / 2];
	*error = sampler.ending.obstacle;
	return !error->text[0];
}

bool exg_sampler_start(char *const *command, pid_t process, double seconds, struct exg_error *error)
{
	const struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice, priority;
		uint64_t nanoseconds, deadline, period;
	} slice = {sizeof slice, .nice = getpriority(PRIO_PROCESS, 0), .nanoseconds = 100000};
	struct exg_thread_sample seen;
	char byte;

	if (!command && !read_state(process, &seen))
		return exg_fail(error, "there is no process %d", (int)process);
	/* Reading memory takes the same permission as tracing, and disturbs nothing. */
	if (!command && !exg_peek(process, 0, &byte, 1) && errno == EPERM)
		return explain_refusal(process, error);
	sched_getaffinity(0, sizeof sampler.allowed_cpus, &sampler.allowed_cpus);
	if (!measure_stop_cost(error) || (command && !(process = exg_launch(command, error))))
		return false;
	start(process, command ? INFINITY : exg_now() + seconds);
	atexit(drain);
	prctl(PR_SET_TIMERSLACK, 1);
	/* Since Linux 6.12, a short slice lets a waking thread take a busy core at once. */
	syscall(SYS_sched_setattr, 0, &slice, 0);
	return true;
}
