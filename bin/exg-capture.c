/* exg-capture: runs a program, and writes its hot loops with their data as a table. */
#include <string.h>
#include <sys/wait.h>

#include "capture/capture.h"
#include "capture/loop_row.h"
#include "cli/cli.h"
#include "table/table.h"

static const char help[] =
	"usage: exg-capture [--function name] [--top n] -- command [argument ...]\n"
	"Runs a program, and writes a table for exg-run with a row for each hot loop,\n"
	"hottest first. A row holds the loop's code and registers, and the program's\n"
	"memory that it touches. The program's own output goes to stderr.\n"
	"\n"
	"  --function NAME  only the loops of this function, however little they run\n"
	"  --top N          at most this many loops (5)\n"
	"\n"
	"example:\n"
	"  exg-capture -- sha256sum big.iso | exg-run | exg-report\n";

enum { OPTION_FUNCTION = 256, OPTION_TOP, DEFAULT_TOP = 5 };

/* Seconds of running that give too few samples to find a loop by. */
#define BRIEF_RUN 0.02

static const struct option long_options[] = {
	{"function", required_argument, NULL, OPTION_FUNCTION},
	{"top", required_argument, NULL, OPTION_TOP},
	{0},
};

static const struct exg_tool tool = {"exg-capture", help, "", long_options};

static void write_rows(const struct exg_profile *profile, uint64_t top)
{
	struct exg_table_writer *writer = exg_table_writer_new(stdout);
	struct exg_row *row = exg_row_new();

	for (size_t i = 0; i < profile->loops.count && i < top; i++) {
		exg_loop_row_fill(row, profile->target, &profile->loops.items[i]);
		exg_table_write(writer, row);
		exg_cli_check_output();
	}
	exg_row_free(row);
	exg_table_writer_free(writer);
}

static void explain_failure(const struct exg_profile *profile, const char *program)
{
	const char *rows = profile->loops.count ? "; the rows are its loops until then" : "";

	if (WIFSIGNALED(profile->ending.status))
		exg_warn("%s was ended by signal %d (%s)%s", program,
		         WTERMSIG(profile->ending.status),
		         strsignal(WTERMSIG(profile->ending.status)), rows);
	else
		exg_warn("%s failed with exit status %d%s", program,
		         WEXITSTATUS(profile->ending.status), rows);
}

static void explain_no_loop(const struct exg_profile *profile, const char *program)
{
	if (profile->ending.refusal.text[0] && !profile->seconds)
		exg_warn("%s", profile->ending.refusal.text);
	else if (profile->ending.saw_32_bit_code)
		exg_warn("%s runs 32-bit code; only x86-64 can be captured", program);
	else if (profile->seconds < BRIEF_RUN)
		exg_warn("%s ended too soon to find a hot loop, after about %.0f ms of work; give "
		         "it "
		         "enough for a tenth of a second",
		         program, 1000 * profile->seconds);
	else if (profile->hottest_unwanted.length)
		exg_warn("found no loop of a function '%s' in %s, whose hottest is %s; if it was "
		         "inlined, build with -g, and if it is brief, give it more work",
		         profile->function, program, profile->hottest_unwanted.data);
	else
		exg_warn("found no hot loop in %s: its %.2f s of work were spread over much code, "
		         "or "
		         "spent in the kernel",
		         program, profile->seconds);
}

static struct exg_profile profile;
static uint64_t top = DEFAULT_TOP;

static int capture(void *context)
{
	char *const *command = context;
	struct exg_error error;

	if (!(profile.target = exg_target_open(NULL, NULL, &error)) ||
	    !exg_profile_run(&profile, command, &error))
		exg_die("%s", error.text);

	const bool succeeded = profile.ending.status == 0 && profile.loops.count;

	if (profile.ending.status != 0)
		explain_failure(&profile, command[0]);
	else if (!profile.loops.count)
		explain_no_loop(&profile, command[0]);
	write_rows(&profile, top);
	exg_profile_free(&profile);
	exg_target_close(profile.target);
	return exg_cli_finish(succeeded ? 0 : EXG_EXIT_FAILURE);
}

int main(int argc, char *argv[])
{
	struct exg_error error;

	exg_cli_start(&tool);
	/* Options end at the program's name, since it has its own. */
	for (int option; optind < argc && argv[optind][0] == '-' &&
	                 (option = exg_cli_option(argc, argv)) != -1;) {
		if (option == OPTION_FUNCTION)
			profile.function = optarg;
		else
			top = exg_cli_unsigned("--top", optarg, 1, UINT32_MAX);
	}
	if (optind == argc)
		exg_usage_error("no program to run; give one, as in exg-capture -- ./program");

	const int status = exg_supervise(capture, argv + optind, true, &error);

	if (status < 0)
		exg_die("%s", error.text);
	return status;
}
