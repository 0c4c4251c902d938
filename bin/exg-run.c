/* exg-run: measures the rows of a table of encoded snippets. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "pmu/pmu.h"
#include "run/run.h"
#include "llvm/host.h"

enum { METHOD_AUTO, METHOD_PMU, METHOD_CLOCK };

/* Seconds. The second keeps --structure under ten, even on a busy core. */
#define NOTICEABLE_WAIT 0.2
#define STRUCTURE_WAIT 3

static const char help[] =
	"usage: exg-run [options] [file ...]\n"
	"Measures each row of a table from exg-asm on this CPU.\n"
	"\n"
	"  --mode M,N           keep these modes: latency, inverse_throughput, uops\n"
	"  --method M           count cycles by pmu or clock (default auto)\n"
	"  --event NAME         add a counter as a column; may be repeated\n"
	"  --num-repetitions N  put at least N instructions in a sample\n"
	"  --pin CPU            measure on this CPU, or these: 0,2-3\n"
	"  -j, --jobs N         measure on N physical cores at once (default 1)\n"
	"  --timeout S          stop a snippet after S seconds (default 1)\n"
	"  --wait S             sit out a busy core for S seconds (10; a sweep, 90)\n"
	"  --width N            an unshared core dispatches N instructions a cycle\n"
	"  --mcpu CPU           take this CPU for the one that LLVM calls CPU\n"
	"  --trace FILE         record the raw timings in FILE\n"
	"  --resume FILE        measure just what FILE lacks; add it with >>FILE\n"
	"  --quiet              do not count the rows at the end\n"
	"  --probe              print what this machine offers, and exit\n"
	"  --structure          measure this core's caches, TLBs and penalties, and exit\n"
	"\n"
	"example:\n"
	"  exg-gen --opcode IMUL64rr | exg-asm | exg-run --mode latency | exg-report\n";

static struct exg_settings settings = {.trace = -1};
static struct exg_sweep sweep;
static struct exg_cores cores;
static struct {
	unsigned method;
	size_t jobs;
} options;

static volatile sig_atomic_t interruption, holds_rows;

static void read_options(void)
{
	size_t count;
	char **events = exg_option_values("--event", &count);
	struct exg_error error;

	for (size_t i = 0; i < count; i++)
		if (!exg_record_add_event(&settings, events[i], &error))
			exg_usage_error("--event: %s", error.text);
	sweep.modes = exg_option_modes();
	settings.least_instructions = exg_option_unsigned("--num-repetitions", 0, 1, 1000000000);
	settings.timeout = exg_option_double("--timeout", 1, 0.001, 86400);
	settings.wait = exg_option_double("--wait", 10, 0, 86400);
	settings.long_wait = exg_option_double("--wait", 90, 0, 86400);
	settings.width = exg_option_double("--width", 0, 1, 32);
	settings.cpu = exg_option("--mcpu");
	options.method = exg_option_choice("--method", METHOD_AUTO, "auto pmu clock");
	options.jobs = exg_option_unsigned("--jobs", 1, 1, 4096);
}

static void choose_method_and_cores(void)
{
	struct exg_error error;

	if (!exg_cores_allowed(&cores, exg_option("--pin"), &error))
		exg_usage_error("--pin: %s", error.text);
	exg_cores_drop_siblings(&cores, EXG_CPU_DIRECTORY);
	if (options.jobs > cores.count) {
		exg_warn("-j %zu: only %zu physical core%s can be used; going on with -j %zu",
		         options.jobs, cores.count, cores.count == 1 ? "" : "s", cores.count);
		options.jobs = cores.count;
	}
	if (!settings.cpu || exg_equal(settings.cpu, "native"))
		settings.cpu = exg_host_cpu();
	settings.wants_uops = !sweep.modes || sweep.modes & 1u << EXG_UOPS;
	settings.use_counters = options.method != METHOD_CLOCK && exg_pmu_usable(&error);
	if (options.method == METHOD_PMU && !settings.use_counters && !exg_option("--probe"))
		exg_die("--method pmu: %s", error.text);
}

static void open_trace(void)
{
	if (options.jobs > 1)
		exg_usage_error("--trace records one core; leave out -j");
	settings.trace = open(exg_option("--trace"), O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (settings.trace < 0)
		exg_die("%s: %s", exg_option("--trace"), strerror(errno));
}

static int probe(void)
{
	struct exg_probe found;
	struct exg_error error;

	if (!exg_probe_gather(&found, &settings, &cores, &error))
		exg_die("%s", error.text);
	exg_probe_print(&found, stdout);
	exg_probe_free(&found);
	return exg_cli_finish(EXIT_SUCCESS);
}

static int show_structure(void)
{
	struct exg_error error;

	settings.use_counters = false;
	if (!exg_option("--wait"))
		settings.wait = STRUCTURE_WAIT;
	if (!exg_probe_structure(&settings, &cores, stdout, &error))
		exg_die("%s", error.text);
	return exg_cli_finish(EXIT_SUCCESS);
}

static void resume(struct exg_table_writer *writer)
{
	struct exg_error error;
	bool appends = exg_is_same_file(exg_option("--resume"), STDOUT_FILENO);

	if ((appends && !exg_resume_lock(exg_option("--resume"), &error)) ||
	    !exg_resume_load(&sweep.resume, exg_option("--resume"), settings.cpu, &error))
		exg_die("%s", error.text);
	if (appends) {
		if (!exg_resume_append(&sweep.resume, exg_option("--resume"), STDOUT_FILENO,
		                       &error))
			exg_die("%s", error.text);
		if (sweep.resume.last)
			exg_table_writer_continue(writer, sweep.resume.last);
	} else if (sweep.resume.cut_short) {
		exg_warn("%s: the last line is cut short, and is measured again; "
		         "remove it before joining the tables, or append with >>",
		         exg_option("--resume"));
	}
}

/* The first signal lets the finished rows out. A second one, or one that finds no row, kills. */
static void on_interruption(int signal)
{
	interruption = signal;
	if (!holds_rows)
		raise(signal);
}

static void catch_interruptions(void)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
	struct sigaction action = {.sa_handler = on_interruption,
	                           .sa_flags = (int)(SA_RESETHAND | SA_RESTART)},
			 before;

	EXG_EACH_OF (signal, signals)
		if (sigaction(*signal, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(*signal, &action, NULL);
}

static void write_rows(struct exg_table_writer *writer, struct exg_progress *progress)
{
	static int on_terminal = -1;

	if (on_terminal < 0)
		on_terminal = isatty(STDOUT_FILENO);
	for (struct exg_row *row; (row = exg_sweep_take(&sweep)); exg_row_free(row)) {
		if (on_terminal)
			exg_progress_clear(progress);
		exg_table_write(writer, row);
	}
	fflush(stdout);
	exg_cli_check_output();
}

static void show_progress(struct exg_progress *progress, uint64_t lines)
{
	double waited = exg_runner_waiting(sweep.runner);
	char text[96];

	if (waited < NOTICEABLE_WAIT) {
		exg_progress_show(progress, exg_now(), sweep.taken, exg_sweep_left(&sweep, lines));
		return;
	}
	snprintf(text, sizeof text, "waiting for a quiet core, %.0f s of at most %g (--wait)",
	         waited, exg_runner_is_long(sweep.runner) ? settings.long_wait : settings.wait);
	exg_progress_say(progress, exg_now(), text);
}

static void measure_all(struct exg_table_writer *writer, struct exg_progress *progress,
                        uint64_t lines)
{
	struct exg_error error;
	bool working = true;

	while (working && !interruption && !(sweep.input_ended && exg_sweep_is_idle(&sweep))) {
		/* Only an idle sweep waits for input, and then everything has been written. */
		holds_rows = !exg_sweep_is_idle(&sweep) || exg_table_ready(sweep.reader);
		working = exg_sweep_advance(&sweep, &error);
		holds_rows = true;
		write_rows(writer, progress);
		show_progress(progress, lines);
	}
	exg_runner_abandon(sweep.runner);
	write_rows(writer, progress);
	exg_progress_clear(progress);
	if (!working)
		exg_die("%s; the %" PRIu64
		        " rows written are whole, and --resume measures the rest",
		        error.text, sweep.taken);
}

static int conclude(double seconds)
{
	static struct exg_buffer summary;
	bool has_value = sweep.by_status[EXG_ROW_OK] || sweep.by_status[EXG_ROW_NOISY];

	exg_sweep_summarize(&sweep, &summary);
	if (interruption) {
		exg_warn("interrupted after %s; --resume measures the rest", summary.data);
		raise(interruption);
	}
	if (sweep.input_failed)
		exg_die("%s", sweep.input_error.text);
	if (sweep.added + sweep.resumed == 0)
		exg_die("no row has that mode; ask exg-gen for it too, or leave out --mode");
	if (!has_value && !sweep.resumed)
		exg_die("%s; none has a value, and the reason column says why", summary.data);
	if (!exg_option("--quiet"))
		exg_warn("%s (%.2f s)", summary.data, seconds);
	return EXIT_SUCCESS;
}

int main(int argc, char *argv[])
{
	struct exg_progress progress = exg_progress_start(exg_now());
	struct exg_error error;

	exg_cli_start(help, argc, argv);
	read_options();
	choose_method_and_cores();
	if (exg_option("--trace"))
		open_trace();
	if (exg_option("--probe"))
		return probe();
	if (exg_option("--structure"))
		return show_structure();
	struct exg_table_writer *writer = exg_table_writer_new(stdout);

	if (!(sweep.runner = exg_runner_new(&settings, &cores, options.jobs, &error)))
		exg_die("%s", error.text);
	if (exg_option("--resume"))
		resume(writer);
	sweep.reader = exg_table_open((size_t)(argc - optind), argv + optind);
	catch_interruptions();
	measure_all(writer, &progress,
	            progress.wanted ? exg_count_lines((size_t)(argc - optind), argv + optind) : 0);
	exg_table_writer_free(writer);
	return exg_cli_finish(conclude(exg_now() - progress.started));
}
