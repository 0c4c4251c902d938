#include "asm/text.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 4000, HANDLER_STACK_BYTES = 1 << 16 };

struct usage {
	long kib, milliseconds;
};

/* Set in the child only. */
static struct exg_guard_outcome *outcome;
static struct usage allowed;

static struct usage usage_now(void)
{
	struct rusage used;

	getrusage(RUSAGE_SELF, &used);
	timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);
	return (struct usage){used.ru_maxrss,
	                      used.ru_utime.tv_sec * 1000 + used.ru_utime.tv_usec / 1000};
}

static _Noreturn void exit_with(enum exg_guard_verdict verdict)
{
	*outcome = (struct exg_guard_outcome){verdict, exg_text_line_reached()};
	_exit(0);
}

static void on_exit_call(void)
{
	exit_with(EXG_GUARD_CRASHED);
}

static void on_signal(int number)
{
	if (number != SIGPROF)
		exit_with(EXG_GUARD_CRASHED);

	struct usage used = usage_now();

	if (used.kib > allowed.kib || used.milliseconds > allowed.milliseconds)
		exit_with(EXG_GUARD_TOO_LARGE);
}

static void start_watching(size_t text_length)
{
	static const int signals[] = {SIGPROF, SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
	static char stack[HANDLER_STACK_BYTES];
	const struct sigaction action = {.sa_handler = on_signal,
	                                 .sa_flags = SA_ONSTACK | SA_RESTART};
	const struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
	long text_kib = (long)(text_length >> 10);
	sigset_t none;

	allowed = usage_now();
	allowed.kib += EXG_GUARD_MIB * 1024L;
	allowed.milliseconds +=
		EXG_GUARD_MILLISECONDS + EXG_GUARD_MILLISECONDS_PER_MIB * text_kib / 1024;
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	EXG_EACH_OF (signal, signals)
		sigaction(*signal, &action, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	atexit(on_exit_call);
	setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

/* Where no process can be had, the text goes untried. */
struct exg_guard_outcome exg_guard_try(struct exg_target *target, const struct exg_buffer *text,
                                       bool intel)
{
	struct exg_guard_outcome result = {EXG_GUARD_PASSED, 0};
	struct exg_guard_outcome *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE,
	                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return result;

	pid_t child = fork();

	if (child == 0) {
		outcome = shared;
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		start_watching(text->length);
		exg_text_assemble(target, text, intel, &(struct exg_assembly){0});
		exit_with(EXG_GUARD_PASSED);
	}
	if (child > 0) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		result = *shared;
	}
	munmap(shared, sizeof *shared);
	return result;
}
