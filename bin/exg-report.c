/* exg-report: measurements beside the scheduling model, with a verdict on each. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report/write.h"

enum { FINDINGS_ON_A_TERMINAL = 20, USUAL_COLUMNS = 80 };

static const char *const formats[] = {"csv", "table", "json", "html", "exegesis", NULL};

static const struct exg_tool tool = {
	.name = "exg-report",
	.help = "usage: exg-report [options] [file ...]\n"
		"Puts measurements beside LLVM's scheduling model, with a verdict on each.\n\n"
		"  --format F         csv, table, json, html or exegesis; table on a terminal\n"
		"  --by-opcode        a line for each form of an instruction, instead of rows\n"
		"  --summary          counts of verdicts and the mean error, instead of rows\n"
		"  --inconsistencies  findings: where the model is wrong, and how to mend it\n"
		"  --unstable         the classes whose repeats contradict each other\n"
		"  --top N            only the first N findings; 0 is all (20 on a terminal)\n"
		"  --opcode GLOB      only the rows of these opcodes\n"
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
			{"by-opcode", no_argument, NULL, 'B'},
			{"summary", no_argument, NULL, 's'},
			{"top", required_argument, NULL, 't'},
			{"opcode", required_argument, NULL, 'o'},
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

static struct exg_buffer opcode_patterns;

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

/* 0 when the output is not a terminal. */
static size_t terminal_columns(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
		return 0;
	return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

static void choose_view(struct exg_report_options *options, enum exg_report_view view)
{
	if (options->view != EXG_VIEW_ROWS && options->view != view)
		exg_usage_error("give only one of --by-opcode and --summary");
	options->view = view;
}

static void take_option(struct exg_report_options *options, int option)
{
	options->findings |= option == 'i' || option == 'u';
	options->unstable |= option == 'u';
	options->check |= option == 'c';
	switch (option) {
	case 'f':
		options->format = exg_cli_choice("--format", optarg, formats);
		break;
	case 'B':
	case 's':
		choose_view(options, option == 's' ? EXG_VIEW_SUMMARY : EXG_VIEW_BY_OPCODE);
		break;
	case 't':
		options->top = exg_cli_unsigned("--top", optarg, 0, UINT32_MAX);
		break;
	case 'o':
		exg_buffer_separate(&opcode_patterns, ",");
		exg_buffer_puts(&opcode_patterns, optarg);
		options->opcodes = exg_buffer_text(&opcode_patterns);
		break;
	case 'e':
		options->tolerance =
			(struct exg_tolerance){true, exg_cli_double("--epsilon", optarg, 0, 1e9)};
		break;
	case 'p':
		options->cpu = checked_cpu(optarg);
		break;
	case 'm':
		options->mode = checked_mode(optarg);
		break;
	case 'a':
		options->against = optarg;
		break;
	case 'b':
		options->baseline = optarg;
		break;
	default:
		break;
	}
}

static void refuse_conflicts(const struct exg_report_options *options)
{
	if (options->findings && options->view != EXG_VIEW_ROWS)
		exg_usage_error("--by-opcode and --summary describe rows; leave out "
		                "--inconsistencies and --unstable");
	if (options->format != EXG_REPORT_EXEGESIS)
		return;
	if (options->findings || options->view != EXG_VIEW_ROWS || options->opcodes ||
	    options->check || options->against || options->baseline)
		exg_usage_error("--format exegesis has clusters and no verdicts; leave out the "
		                "other options");
	if (options->cpu)
		exg_warn("--format exegesis takes its classes from the table, not from --mcpu");
}

static struct exg_report_options read_options(int argc, char *argv[])
{
	struct exg_report_options options = {.columns = terminal_columns(),
	                                     .colour = exg_cli_colour(stdout)};
	bool has_top = false;

	options.format = options.columns ? EXG_REPORT_TABLE : EXG_REPORT_CSV;
	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		take_option(&options, option);
		has_top |= option == 't';
	}
	if (has_top && !options.findings && options.format != EXG_REPORT_HTML)
		exg_usage_error("--top counts findings; add --inconsistencies");
	if (!has_top && options.columns && options.format == EXG_REPORT_TABLE)
		options.top = FINDINGS_ON_A_TERMINAL;
	refuse_conflicts(&options);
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
