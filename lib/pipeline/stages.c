#include "pipeline/stages.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_STAGES = 8, NOT_FOUND = 127, BY_SIGNAL = 128 };

static const int ending_signals[] = {SIGHUP, SIGINT, SIGTERM};
static const int program_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};

struct stages {
	const struct exg_pipeline *pipeline;
	const sigset_t *ignored;
	sigset_t inherited_mask, awaited;
	pid_t pids[MOST_STAGES]; /* 0 once it has ended */
	int statuses[MOST_STAGES];
	size_t running;
};

sigset_t exg_ignored_signals(void)
{
	sigset_t ignored;

	sigemptyset(&ignored);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigaddset(&ignored, number);
	}
	return ignored;
}

static _Noreturn void become(const struct exg_command *command)
{
	char **words = exg_alloc(command->count + 1, sizeof *words);
	char self[PATH_MAX] = "";
	struct exg_buffer beside = {0};

	memcpy((void *)words, (const void *)command->items, command->count * sizeof *words);
	if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
		exg_buffer_printf(&beside, "%s/%s", dirname(self), words[0]);
		execv(beside.data, words);
	}
	execvp(words[0], words);
	fprintf(stderr, "exg: cannot run %s: %s\n", words[0], strerror(errno));
	_exit(NOT_FOUND);
}

static pid_t start(const struct stages *stages, size_t stage, int input, int output)
{
	const pid_t parent = getpid(), child = fork();

	if (child)
		return child;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ||
	    (input != STDIN_FILENO && dup2(input, STDIN_FILENO) < 0) ||
	    (output != STDOUT_FILENO && dup2(output, STDOUT_FILENO) < 0))
		_exit(EXIT_FAILURE);
	for (int number = 1; stages->pipeline->hands_on_signals && number < NSIG; number++)
		if (sigismember(stages->ignored, number) == 1)
			signal(number, SIG_IGN);
	sigprocmask(SIG_SETMASK, &stages->inherited_mask, NULL);
	become(&stages->pipeline->items[stage]);
}

static bool start_all(struct stages *stages, int input, int output)
{
	for (size_t i = 0; i < stages->pipeline->count; i++) {
		const bool last = i + 1 == stages->pipeline->count;
		int ends[2] = {-1, output};

		if ((!last && pipe2(ends, O_CLOEXEC)) ||
		    (stages->pids[i] = start(stages, i, input, ends[1])) < 0)
			return false;
		stages->running++;
		if (i)
			close(input);
		if (!last)
			close(ends[1]);
		input = ends[0];
	}
	return true;
}

static void reap(struct stages *stages)
{
	for (size_t i = 0; i < stages->pipeline->count; i++) {
		if (stages->pids[i] && waitpid(stages->pids[i], &stages->statuses[i], WNOHANG)) {
			stages->pids[i] = 0;
			stages->running--;
		}
	}
}

static void send(const struct stages *stages, int number)
{
	for (size_t i = 0; i < stages->pipeline->count; i++)
		if (stages->pids[i])
			kill(stages->pids[i], number);
}

/* The stages get a second to write their last rows. */
static _Noreturn void end_by(struct stages *stages, int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, SIGCHLD);
	send(stages, SIGTERM);
	while (stages->running && sigtimedwait(&only, NULL, &(struct timespec){.tv_sec = 1}) > 0)
		reap(stages);
	raise(number);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	_exit(BY_SIGNAL + number);
}

static void await(struct stages *stages)
{
	while (stages->running) {
		siginfo_t sent;
		const int number = sigwaitinfo(&stages->awaited, &sent);

		if (number < 0 || number == SIGCHLD)
			reap(stages);
		else if (!stages->pipeline->hands_on_signals)
			end_by(stages, number);
		else if (sent.si_code != SI_KERNEL) /* a terminal tells the program itself */
			send(stages, number);
	}
}

static void block_signals(struct stages *stages)
{
	sigemptyset(&stages->awaited);
	sigaddset(&stages->awaited, SIGCHLD);
	for (size_t i = 0; i < EXG_COUNT(ending_signals); i++)
		if (!sigismember(stages->ignored, ending_signals[i]))
			sigaddset(&stages->awaited, ending_signals[i]);
	for (size_t i = 0; stages->pipeline->hands_on_signals && i < EXG_COUNT(program_signals);
	     i++)
		sigaddset(&stages->awaited, program_signals[i]);
	/* An ignored SIGCHLD would throw the stages' statuses away. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &stages->awaited, &stages->inherited_mask);
}

int exg_stages_run(const struct exg_pipeline *pipeline, int input, int output,
                   const sigset_t *ignored, struct exg_error *error)
{
	struct stages stages = {pipeline, ignored, .running = 0};
	int status = 0;

	block_signals(&stages);
	if (!start_all(&stages, input, output)) {
		exg_fail(error, "cannot start a stage: %s", strerror(errno));
		return -1;
	}
	await(&stages);
	/* What is still pending was meant for the program, which has ended. */
	while (pipeline->hands_on_signals &&
	       sigtimedwait(&stages.awaited, NULL, &(struct timespec){0}) > 0)
		continue;
	sigprocmask(SIG_SETMASK, &stages.inherited_mask, NULL);
	for (size_t i = 0; i < pipeline->count; i++) {
		const int ended = stages.statuses[i];

		if (ended)
			status =
				WIFEXITED(ended) ? WEXITSTATUS(ended) : BY_SIGNAL + WTERMSIG(ended);
	}
	return status;
}
