/* Two processes stand above the program. The supervisor is the one that the user started, and
 * passes signals on. Its child, the worker, samples the program. It shares the program's process
 * group, so a signal that reaches it has reached the program too. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/capture.h"
#include "capture/process.h"

/* In seconds. timeout(1) signals its child just before the group, and a script may pass on what
 * the group got a little later. */
#define RELAY_DELAY 0.03
#define SAME_SIGNAL 0.25

#define SUPERVISOR_DIED SIGPWR

static const int relayed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* Both processes see this. */
static volatile struct {
	pid_t program;
	double group_got[NSIG]; /* when */
	bool stop, finished;
	int status;
} *shared;

/* What the program must inherit as we did. */
static sigset_t callers_mask;
static struct sigaction callers_actions[NSIG];

static void take_over(int signal, void (*handler)(int))
{
	sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

static void witness(int signal)
{
	if (shared->program)
		shared->group_got[signal] = exg_now();
}

static void abandon(int signal)
{
	shared->stop = signal;
	if (shared->program)
		kill(shared->program, SIGKILL);
}

static int run_worker(int (*work)(void *), void *context, bool launches, pid_t supervisor)
{
	sigset_t blocked;

	/* Nothing that befalls the user's job may strike while another's thread is held. */
	if (!launches)
		setsid();
	for (size_t i = 0; i < EXG_COUNT(relayed); i++)
		take_over(relayed[i], witness);
	take_over(SUPERVISOR_DIED, abandon);
	prctl(PR_SET_NAME, "sampler");
	prctl(PR_SET_PDEATHSIG, SUPERVISOR_DIED);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigaddset(&blocked, SIGTSTP);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	if (getppid() != supervisor)
		return 1;
	shared->status = work(context);
	closefrom(0);
	shared->finished = true;
	if (getppid() == supervisor)
		kill(supervisor, SIGCHLD);
	return 0;
}

static void relay(int signal)
{
	const double received = exg_now();

	usleep((useconds_t)(1e6 * RELAY_DELAY));

	const pid_t program = shared->program;

	if (program &&
	    (shared->group_got[signal] < received - SAME_SIGNAL || getpgid(program) != getpgrp()))
		kill(program, signal);
}

void exg_note_callers_signals(void)
{
	for (int signal = 1; signal < NSIG; signal++)
		sigaction(signal, NULL, &callers_actions[signal]);
}

int exg_supervise(int (*work)(void *), void *context, bool launches, struct exg_error *error)
{
	const pid_t supervisor = getpid();
	sigset_t awaited;
	int status = 0;

	take_over(SIGCHLD, SIG_DFL);
	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	for (size_t i = 0; i < EXG_COUNT(relayed); i++)
		sigaddset(&awaited, relayed[i]);
	sigprocmask(SIG_BLOCK, &awaited, &callers_mask);
	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
	              0);

	const pid_t worker = shared == MAP_FAILED ? -1 : fork();

	if (worker == 0)
		exit(run_worker(work, context, launches, supervisor));
	if (worker < 0) {
		exg_fail(error, "cannot start a process: %s", strerror(errno));
		return -1;
	}
	while (!shared->finished && waitpid(worker, &status, WNOHANG) == 0) {
		const int signal = sigwaitinfo(&awaited, NULL);

		if (signal > 0 && signal != SIGCHLD && launches)
			relay(signal);
		else if (signal > 0 && signal != SIGCHLD)
			shared->stop |= callers_actions[signal].sa_handler != SIG_IGN;
	}
	if (shared->finished)
		return shared->status;
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	if (WTERMSIG(status) == SIGPIPE)
		raise(SIGPIPE);
	exg_fail(error, "the sampling process was ended: %s", strsignal(WTERMSIG(status)));
	return -1;
}

bool exg_is_asked_to_stop(void)
{
	return shared->stop;
}

void exg_forget_program(void)
{
	shared->program = 0;
}

/* Writes to the pipe only if it cannot run the command. */
static _Noreturn void become_program(char *const *command, int pipe)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int signal = 1; signal < NSIG; signal++)
		sigaction(signal, &callers_actions[signal], NULL);
	sigprocmask(SIG_SETMASK, &callers_mask, NULL);
	if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(command[0], command);

	const int cause = errno;

	_exit(write(pipe, &cause, sizeof cause) < 0 ? 2 : 1);
}

pid_t exg_launch(char *const *command, struct exg_error *error)
{
	int ends[2], cause = 0;
	const pid_t program = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

	if (program == 0)
		become_program(command, ends[1]);
	if (program < 0)
		return exg_fail(error, "cannot run %s: %s", command[0], strerror(errno));
	shared->program = program;
	close(ends[1]);

	const bool failed = read(ends[0], &cause, sizeof cause) == sizeof cause;

	close(ends[0]);
	if (!failed)
		return program;
	exg_forget_program();
	waitpid(program, NULL, 0);
	return exg_fail(error, "cannot run %s: %s", command[0], strerror(cause));
}
