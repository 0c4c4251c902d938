/* exg-report: measurements beside the scheduling model, with a verdict on each. */
#include <unistd.h>

#include "cli/cli.h"
#include "report/write.h"

static const char *const formats[] = {"csv", "table", "json", "html", "exegesis", NULL};

static const struct exg_tool tool = {
	.name = "exg-report",
	.help = "usage: exg-report [options] [file ...]\n"
		"Puts measurements beside LLVM's scheduling model, with a verdict on each.\n\n"
		"  --format F         csv, table, json, html or exegesis; table on a terminal\n"
		"  --inconsistencies  the classes that disagree, worst first, with their fixes\n"
		"  --unstable         the classes whose repeats contradict each other\n"
		"  -e, --epsilon E    values match within E, instead of the relative tolerance\n"
		"  --mcpu CPU         use this CPU's model, instead of that of each row's CPU\n"
		"  --mode M           the mode of rows that have none\n"
		"  --against FILE     compare with another run, instead of the model\n"
		"  --check            exit 3 if anything disagrees\n"
		"  --baseline FILE    an earlier report; only new disagreements fail --check\n\n"
		"example:\n"
		"  exg-gen --opcode 'IMUL*' | exg-asm | exg-run | exg-report --inconsistencies\n",
	.short_options = "e:",
	.long_options =
		(const struct option[]){
			{"format", required_argument, NULL, 'f'},
			{"inconsistencies", no_argument, NULL, 'i'},
			{"unstable", no_argument, NULL, 'u'},
			{"epsilon", required_argument, NULL, 'e'},
			{"mcpu", required_argument, NULL, 'p'},
			{"mode", required_argument, NULL, 'm'},
			{"against", required_argument, NULL, 'a'},
			{"check", no_argument, NULL, 'c'},
			{"baseline", required_argument, NULL, 'b'},
			{0},
		},
};

static const char *checked_mode(const char *name)
{
	struct exg_error error;
	enum exg_mode mode;

	if (!exg_mode_parse(name, &mode, &error))
		exg_usage_error("--mode: %s", error.text);
	return exg_mode_name(mode);
}

static const char *checked_cpu(const char *name)
{
	struct exg_error error;
	struct exg_model *model = exg_model_open(name, &error);

	if (!model)
		exg_usage_error("--mcpu: %s", error.text);
	exg_model_close(model);
	return name;
}

static struct exg_report_options read_options(int argc, char *argv[])
{
	struct exg_report_options options = {.format = isatty(STDOUT_FILENO) ? EXG_REPORT_TABLE
	                                                                     : EXG_REPORT_CSV,
	                                     .colour = exg_cli_colour(stdout)};

	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		options.findings |= option == 'i' || option == 'u';
		options.unstable |= option == 'u';
		options.check |= option == 'c';
		if (option == 'f')
			options.format = exg_cli_choice("--format", optarg, formats);
		else if (option == 'e')
			options.tolerance = (struct exg_tolerance){
				true, exg_cli_double("--epsilon", optarg, 0, 1e9)};
		else if (option == 'p')
			options.cpu = checked_cpu(optarg);
		else if (option == 'm')
			options.mode = checked_mode(optarg);
		else if (option == 'a')
			options.against = optarg;
		else if (option == 'b')
			options.baseline = optarg;
	}
	if (options.format == EXG_REPORT_EXEGESIS &&
	    (options.findings || options.check || options.against || options.baseline))
		exg_usage_error("--format exegesis has clusters and no verdicts; leave out "
		                "--inconsistencies, --unstable, --check, --baseline and --against");
	if (options.format == EXG_REPORT_EXEGESIS && options.cpu)
		exg_warn("--format exegesis takes its classes from the table, not from --mcpu");
	return options;
}

static int write_report(struct exg_table_reader *reader, const struct exg_report_options *options)
{
	struct exg_check check = {0};
	struct exg_error error;

	if (!exg_report_write(reader, options, stdout, &check, &error))
		exg_die("%s", error.text);
	fflush(stdout);
	exg_cli_check_output();
	for (size_t i = 0; i < check.count && i < EXG_COUNT(check.first); i++)
		exg_warn("%s", check.first[i].text);
	if (check.count)
		exg_warn("%zu %sdisagreement%s", check.count, options->baseline ? "new " : "",
		         check.count == 1 ? "" : "s");
	return check.count ? EXG_EXIT_DISAGREEMENT : 0;
}

int main(int argc, char *argv[])
{
	struct exg_report_options options;
	struct exg_table_reader *reader;
	int status;

	exg_cli_start(&tool);
	options = read_options(argc, argv);
	reader = exg_table_open((size_t)(argc - optind), argv + optind);
	status = write_report(reader, &options);
	exg_table_close(reader);
	return exg_cli_finish(status);
}
