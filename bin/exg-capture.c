/* exg-capture: runs a program, and writes its hot loops with their times and data as a table. */
#include <limits.h>
#include <sys/wait.h>

#include "capture/capture.h"
#include "cli/cli.h"

static const char help[] =
	"usage: exg-capture [--function name] [--top n] -- command [argument ...]\n"
	"       exg-capture [--function name] [--top n] --pid n [--seconds s]\n"
	"Runs a program, and writes a table for exg-run with a row for each hot loop or\n"
	"function, hottest first. A loop's row holds its time in the live program, its\n"
	"code, and the data that it reads. The program's own output goes to stderr.\n"
	"\n"
	"  --function NAME  only the loops of this function, however little they run\n"
	"  --top N          at most this many rows (5)\n"
	"  --pid N          watch this running process instead, and leave it running\n"
	"  --seconds S      for this long (5)\n"
	"\n"
	"example:\n"
	"  exg-capture -- sha256sum big.iso | exg-run | exg-report\n";

enum { DEFAULT_TOP = 5, DEFAULT_SECONDS = 5, MOST_SECONDS = 86400 };

/* Seconds of running that give too few samples to find a loop by. */
#define BRIEF_RUN 0.02

static void explain_failure(const struct exg_capture_outcome *outcome, const char *program)
{
	const char *rows = outcome->rows ? "; the rows are its loops until then" : "";

	if (WIFSIGNALED(outcome->status))
		exg_warn("%s was ended by signal %d (%s)%s", program, WTERMSIG(outcome->status),
		         strsignal(WTERMSIG(outcome->status)), rows);
	else
		exg_warn("%s failed with exit status %d%s", program, WEXITSTATUS(outcome->status),
		         rows);
}

static void explain_no_row(const struct exg_capture_request *request,
                           const struct exg_capture_outcome *outcome, const char *program)
{
	if (outcome->hottest_unwanted.text[0])
		exg_warn("found no loop of a function '%s' in %s, whose hottest is %s; if it was "
		         "inlined, build with -g, and if it is brief, give it more work",
		         request->function, program, outcome->hottest_unwanted.text);
	else if (outcome->obstacle.text[0])
		exg_warn("%s", outcome->obstacle.text);
	else if (outcome->seconds < BRIEF_RUN && !request->command)
		exg_warn("%s was idle: it ran for about %.0f ms; give it work while it is watched",
		         program, 1000 * outcome->seconds);
	else if (outcome->seconds < BRIEF_RUN)
		exg_warn("%s ended too soon to find a hot loop, after about %.0f ms of work; "
		         "give it enough for a tenth of a second",
		         program, 1000 * outcome->seconds);
	else
		exg_warn("found no hot code in %s: no loop or function has 1 %% of its %.2f s of "
		         "work",
		         program, outcome->seconds);
}

static int capture(void *context)
{
	struct exg_capture_request *request = context;
	const char *program = request->command ? request->command[0] : "the process";
	struct exg_capture_outcome outcome;
	struct exg_error error;

	request->writer = exg_table_writer_new(stdout);
	if (!exg_capture(request, &outcome, &error))
		exg_die("%s", error.text);
	exg_table_writer_free(request->writer);
	if (outcome.status != 0)
		explain_failure(&outcome, program);
	else if (!outcome.rows)
		explain_no_row(request, &outcome, program);
	return exg_cli_finish(outcome.status == 0 && outcome.rows ? 0 : EXG_EXIT_FAILURE);
}

int main(int argc, char *argv[])
{
	struct exg_capture_request request = {0};
	struct exg_error error;

	exg_note_callers_signals();
	exg_cli_start(help, argc, argv);
	request.function = exg_option("--function");
	request.top = exg_option_unsigned("--top", DEFAULT_TOP, 1, UINT32_MAX);
	request.process = (pid_t)exg_option_unsigned("--pid", 0, 1, INT_MAX);
	request.seconds = exg_option_double("--seconds", DEFAULT_SECONDS, 0.01, MOST_SECONDS);
	request.command = optind < argc ? argv + optind : NULL;
	if (request.command && request.process)
		exg_usage_error("give a program to run or --pid, not both");
	if (!request.command && !request.process)
		exg_usage_error("no program to run; give one, as in exg-capture -- ./program");
	if (request.command && exg_option("--seconds"))
		exg_usage_error(
			"--seconds goes with --pid; to limit a program, run it under timeout");

	const int status = exg_supervise(capture, &request, request.command, &error);

	if (status < 0)
		exg_die("%s", error.text);
	return status;
}
