#include "capture/launch.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPTIONS                                                                                    \
	(PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |      \
	 PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD)

/* What the program must inherit as we did. */
struct inheritance {
	sigset_t blocked;
	struct sigaction on_child;
};

static void await_signals(sigset_t *awaited, struct inheritance *inheritance)
{
	static const int endings[] = {SIGINT, SIGTERM, SIGHUP};

	sigemptyset(awaited);
	sigaddset(awaited, SIGCHLD);
	for (size_t i = 0; i < EXG_COUNT(endings); i++) {
		struct sigaction action;

		if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(awaited, endings[i]);
	}
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance->on_child);
	sigprocmask(SIG_BLOCK, awaited, &inheritance->blocked);
}

/* Waits on the socket until it is seized, and answers only if it cannot run the command. */
static _Noreturn void become_program(char *const *command, int socket,
                                     const struct inheritance *inheritance)
{
	char go;

	if (read(socket, &go, 1) != 1)
		_exit(1);
	sigaction(SIGCHLD, &inheritance->on_child, NULL);
	sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
	if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(command[0], command);

	const int cause = errno;

	_exit(write(socket, &cause, sizeof cause) < 0 ? 2 : 1);
}

static bool release(pid_t program, int socket, const char *name, struct exg_error *error)
{
	int cause;

	if (ptrace(PTRACE_SEIZE, program, NULL, (long)OPTIONS) != 0)
		return exg_fail(
			error,
			"cannot trace %s: %s; ptrace must be allowed (kernel.yama.ptrace_scope "
			"below 2, and by any container), and no debugger attached",
			name, strerror(errno));
	if (write(socket, "", 1) == 1 && read(socket, &cause, sizeof cause) == sizeof cause)
		return exg_fail(error, "cannot run %s: %s", name, strerror(cause));
	return true;
}

pid_t exg_launch(char *const *command, sigset_t *awaited, struct exg_error *error)
{
	struct inheritance inheritance;
	int sockets[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
		return exg_fail(error, "cannot run %s: %s", command[0], strerror(errno));
	await_signals(awaited, &inheritance);

	pid_t program = fork();

	if (program == 0) {
		close(sockets[0]);
		become_program(command, sockets[1], &inheritance);
	}
	if (program < 0)
		program = exg_fail(error, "cannot run %s: %s", command[0], strerror(errno));
	close(sockets[1]);
	if (program && !release(program, sockets[0], command[0], error)) {
		kill(program, SIGKILL);
		waitpid(program, NULL, 0);
		program = 0;
	}
	close(sockets[0]);
	return program;
}
