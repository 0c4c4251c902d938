/* exg: the front door. It picks a pipeline of the filters, and runs it. */
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "pipeline/pipeline.h"
#include "table/table.h"

static const char help[] =
	"usage: exg [option ...] instruction ...\n"
	"       exg [option ...] file ...\n"
	"       exg [option ...] -- program [argument ...] | --pid N\n"
	"       exg [option ...] sweep [file] | cpu\n"
	"Measures instructions, named by mnemonic or LLVM opcode; or says why the loops\n"
	"of a file or a running program are slow; or sweeps the CPU into a file and\n"
	"shows where LLVM's model is wrong; or shows the CPU's caches and penalties.\n"
	"\n"
	"  --format table|tsv|json|html\n"
	"                   how the answer is written (table)\n"
	"  --full           every loop and instruction of a program\n"
	"  --function NAME  only the loops of that function\n"
	"  --top N          the program's N hottest loops, or the sweep's first findings\n"
	"  --save FILE      keep the program's run\n"
	"  --against FILE   compare it with a run that was kept\n"
	"  --pid N          look at a running process, and leave it running\n"
	"  --seconds S      for that long (5)\n"
	"  --wait S         sit out a busy core for at most S seconds\n"
	"  -n, --dry-run    print the pipeline instead of running it\n"
	"\n"
	"example:\n"
	"  exg vpermd\n"
	"  exg -- gzip -k big.txt\n";

/* Enough rows to cover most of a real program's run; the answer shows those that matter. */
static const char default_loops[] = "20", every_loop[] = "1000", default_findings[] = "10";

static struct exg_command words, functions, program;
static const char *format, *wait_seconds;
static struct exg_script script;

static void read_arguments(int argc, char *argv[])
{
	static const char *const formats[] = {"table", "tsv", "json", "html"};
	int own = 1;

	while (own < argc && !exg_equal(argv[own], "--"))
		own++;
	exg_cli_start(help, own, argv);
	functions.items = (void *)exg_option_values("--function", &functions.count);
	for (int i = optind; i < argc; i++)
		if (i != own)
			*EXG_PUSH(i < own ? &words : &program) = argv[i];
	if (own + 1 == argc)
		exg_usage_error("name a program after --");
	/* A stage would refuse these too, but only after the program has run. */
	format = formats[exg_option_choice("--format", 0, "table tsv json html")];
	exg_option_double("--wait", 0, 0, 86400);
}

/* `allowed` lists the options that this job takes, besides those that every job does. */
static void refuse_options(const char *allowed, const char *job)
{
	const char *name, *value;

	for (size_t i = 0; (name = exg_option_at(i, &value)); i++)
		if (!exg_has_word("--format --wait --dry-run", name) &&
		    !exg_has_word(allowed, name))
			exg_usage_error("%s does not apply to %s", name, job);
}

static bool is_saved_run(const char *path)
{
	struct stat file;
	struct exg_error ignored;
	struct exg_row *row;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;

	struct exg_table_reader *reader = exg_table_open(1, (char *const *)&path);
	bool is_run = exg_table_read(reader, &row, &ignored) == EXG_READ_OK &&
	              exg_row_has(row, EXG_COL_SHARE) && exg_row_has(row, EXG_COL_VALUE);

	exg_table_close(reader);
	return is_run;
}

static void check_files(void)
{
	struct stat file;

	if (exg_option("--against") && access(exg_option("--against"), R_OK))
		exg_die("%s: %s", exg_option("--against"), strerror(errno));
	if (exg_option("--against") && !is_saved_run(exg_option("--against")))
		exg_die("%s: this is not a program's run; make one with exg --save",
		        exg_option("--against"));
	if (!exg_option("--save"))
		return;
	if (stat(exg_option("--save"), &file) == 0 && (file.st_size || !S_ISREG(file.st_mode)) &&
	    !is_saved_run(exg_option("--save")))
		exg_die("%s: this is not a saved run, and is left as it is; name another file",
		        exg_option("--save"));
	if (access(dirname(exg_strdup(exg_option("--save"))), W_OK | X_OK))
		exg_die("%s: cannot write: %s", exg_option("--save"), strerror(errno));
}

static void add_each(const char *option, const struct exg_command *values)
{
	EXG_EACH (value, values) {
		if (option)
			exg_script_words(&script, option, NULL);
		exg_script_words(&script, *value, NULL);
	}
}

static void add_run(void)
{
	exg_script_command(&script, "exg-run", NULL);
	exg_script_option(&script, "--wait",
	                  exg_option("--wait") ? exg_option("--wait") : wait_seconds);
}

static void add_explanation(void)
{
	exg_script_command(&script, "exg-info", "--explain", exg_option("--full") ? "--full" : NULL,
	                   NULL);
	exg_script_option(&script, "--against", exg_option("--against"));
	if (!exg_equal(format, "table"))
		exg_script_option(&script, "--format", format);
}

/* Measures the loops that the first pipeline has kept, with their opcodes and the core's probes. */
static void explain_loops(void)
{
	exg_script_add(&script, (struct exg_pipeline){.inputs = "loops", .kept_as = "opcodes"});
	exg_script_command(&script, "exg-info", "--opcodes", NULL);
	exg_script_command(&script, "exg-gen", "--shapes", "--opcode", "-", NULL);
	exg_script_command(&script, "exg-asm", NULL);
	exg_script_add(&script, (struct exg_pipeline){.kept_as = "probes"});
	exg_script_command(&script, "exg-info", "--probes", NULL);
	exg_script_command(&script, "exg-asm", NULL);
	exg_script_add(&script,
	               (struct exg_pipeline){.inputs = "loops opcodes probes", .kept_as = "run"});
	add_run();
	exg_script_words(&script, "--quiet", NULL);
	exg_script_add(&script, (struct exg_pipeline){.inputs = "run"});
	add_explanation();
}

static void study_program(void)
{
	if (words.count || (program.count && exg_option("--pid")))
		exg_usage_error("give one of: instructions, files, a program after --, or --pid");
	if (!exg_option("--pid"))
		refuse_options("--full --function --top --save --against",
		               "a program that exg starts");
	exg_script_add(&script, (struct exg_pipeline){.kept_as = "loops",
	                                              .may_fail = true,
	                                              .hands_on_signals = true});
	exg_script_command(&script, "exg-capture", NULL);
	add_each("--function", &functions);
	exg_script_option(&script, "--top",
	                  exg_option("--top")    ? exg_option("--top")
	                  : exg_option("--full") ? every_loop
	                                         : default_loops);
	exg_script_option(&script, "--pid", exg_option("--pid"));
	exg_script_option(&script, "--seconds", exg_option("--seconds"));
	exg_script_words(&script, program.count ? "--" : NULL, NULL);
	add_each(NULL, &program);
	wait_seconds = "0.5"; /* the live times and the experiments need no quiet core */
	explain_loops();
	script.saved_output = "run";
	script.saved_file = exg_option("--save");
}

static void study_files(void)
{
	if (words.count == 1 && is_saved_run(words.items[0])) {
		refuse_options("--full --against", "a saved run");
		exg_script_add(&script, (struct exg_pipeline){0});
		add_explanation();
		add_each(NULL, &words);
		return;
	}
	refuse_options("--full --function", "a file");
	exg_script_add(&script, (struct exg_pipeline){.kept_as = "loops", .may_fail = true});
	exg_script_command(&script, "exg-asm", NULL);
	add_each("--function", &functions);
	add_each(NULL, &words);
	explain_loops();
}

static void look_up(void)
{
	refuse_options("", "an instruction");
	exg_script_add(&script, (struct exg_pipeline){.kept_as = "snippets"});
	exg_script_command(&script, "exg-gen", "--runnable", NULL);
	add_each("--name", &words);
	exg_script_add(&script, (struct exg_pipeline){.inputs = "snippets"});
	exg_script_command(&script, "exg-asm", NULL);
	add_run();
	exg_script_command(&script, "exg-report", "--by-opcode", "--format", format, NULL);
}

static void show_cpu(void)
{
	refuse_options("", "exg cpu");
	if (words.count > 1)
		exg_usage_error("exg cpu takes no argument");
	exg_script_add(&script, (struct exg_pipeline){0});
	add_run();
	exg_script_words(&script, "--structure", NULL);
	exg_script_command(&script, "exg-report", "--format", format, NULL);
}

static void suggest_next_steps(const char *table)
{
	static const char *const steps[][2] = {
		{"exg-report --format html", ">report.html   # every instruction and finding"},
		{"exg-fit", ">mended.tsv   # the costs that LLVM should have"},
		{"exg-fit --patch LLVM_DIR --top 20", "  # the same, as a patch"},
		{"exg-info --explain --measured", "loop.s   # why a loop is slow"},
	};

	*EXG_PUSH(&script.epilogue) = "";
	*EXG_PUSH(&script.epilogue) = "To go on with:";
	EXG_EACH_OF (step, steps) {
		struct exg_buffer line = {0};

		exg_buffer_printf(&line, "  %s ", (*step)[0]);
		exg_shell_quote(table, &line);
		exg_buffer_printf(&line, " %s", (*step)[1]);
		*EXG_PUSH(&script.epilogue) = line.data;
	}
}

static void sweep(void)
{
	const char *table = words.count > 1 ? words.items[1] : "sweep.tsv";
	const bool as_text = exg_equal(format, "table");

	refuse_options("--top", "a sweep");
	if (words.count > 2 || exg_equal(table, "-"))
		exg_usage_error("a sweep keeps its table in one file; name that");
	exg_option_unsigned("--top", 0, 1, UINT32_MAX);
	exg_script_add(&script, (struct exg_pipeline){.appends = table});
	exg_script_command(&script, "exg-gen", "--all", NULL);
	exg_script_command(&script, "exg-asm", NULL);
	add_run();
	exg_script_words(&script, "--resume", table, NULL);
	exg_script_add(&script, (struct exg_pipeline){0});
	exg_script_command(&script, "exg-report", "--format", format, NULL);
	if (!exg_equal(format, "html")) {
		exg_script_words(&script, "--inconsistencies", "--rank", "impact", NULL);
		exg_script_option(&script, "--top",
		                  exg_option("--top") || !as_text ? exg_option("--top")
		                                                  : default_findings);
	}
	exg_script_words(&script, table, NULL);
	if (as_text)
		suggest_next_steps(table);
}

/* No mnemonic or opcode has a dot or a slash, so a missing file is still reported as one. */
static bool is_file(const char *word)
{
	struct stat file;

	return exg_equal(word, "-") || strpbrk(word, "./") ||
	       (stat(word, &file) == 0 && !S_ISDIR(file.st_mode));
}

static void pick_pipeline(void)
{
	size_t files = 0;

	EXG_EACH (word, &words)
		files += is_file(*word);
	if (program.count || exg_option("--pid"))
		study_program();
	else if (words.count == 0)
		exg_usage_error("name an instruction, a file, -- and a program, sweep or cpu; "
		                "see exg --help");
	else if (exg_equal(words.items[0], "sweep"))
		sweep();
	else if (exg_equal(words.items[0], "cpu"))
		show_cpu();
	else if (files == 0)
		look_up();
	else if (files == words.count)
		study_files();
	else
		exg_usage_error("some of those are files and some are not; give one kind");
}

int main(int argc, char *argv[])
{
	const sigset_t ignored = exg_ignored_signals();
	struct exg_buffer text = {0};
	struct exg_error error;

	read_arguments(argc, argv);
	pick_pipeline();
	if (exg_option("--dry-run")) {
		exg_script_write(&script, &text);
		fputs(text.data, stdout);
		return exg_cli_finish(0);
	}
	check_files();

	const int status = exg_script_run(&script, &ignored, &error);

	if (status < 0)
		exg_die("%s", error.text);
	return exg_cli_finish(status);
}
