/* exg-report: measurements beside the scheduling model, with a verdict on each. */
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report/write.h"

enum { FINDINGS_ON_A_TERMINAL = 20, USUAL_COLUMNS = 80 };

static const char *const formats[] = {"csv", "table", "json", "html", "exegesis", NULL};
static const char *const ranks[] = {"impact", "ratio", NULL};

static const struct exg_tool tool = {
	.name = "exg-report",
	.help = "usage: exg-report [options] [file ...]\n"
		"Puts measurements beside LLVM's scheduling model, with a verdict on each.\n\n"
		"  --format F         csv, table, json, html or exegesis; table on a terminal\n"
		"  --by-opcode        a line for each form of an instruction, instead of rows\n"
		"  --summary          counts of verdicts and the mean error, instead of rows\n"
		"  --inconsistencies  findings: where the model is wrong, and how to mend it\n"
		"  --unstable         the classes whose repeats contradict each other\n"
		"  --rank R           findings by impact on real code, or by ratio\n"
		"  --weights FILE     that real code, as a table from exg-asm or exg-capture\n"
		"  --top N            only the first N findings; 0 is all (20 on a terminal)\n"
		"  --opcode GLOB      only the rows of these opcodes\n"
		"  --model FILE       judge by the mended model that exg-fit wrote\n"
		"  --mcpu CPU         use this CPU's model, instead of that of each row's CPU\n"
		"  --simulate         run loops through LLVM's simulator, as llvm-mca does\n"
		"  --against FILE     compare with another run, instead of the model\n"
		"  --mode M           the mode of rows that have none\n"
		"  -e, --epsilon E    values match within E, instead of the relative tolerance\n"
		"  --check            exit 3 if anything disagrees\n"
		"  --baseline FILE    an earlier report; only new disagreements fail --check\n\n"
		"example:\n"
		"  exg-gen --opcode 'IMUL*' | exg-asm | exg-run | exg-report --by-opcode\n",
	.short_options = "e:",
	.long_options =
		(const struct option[]){
			{"format", required_argument, NULL, 'f'},
			{"inconsistencies", no_argument, NULL, 'i'},
			{"by-opcode", no_argument, NULL, 'B'},
			{"summary", no_argument, NULL, 's'},
			{"top", required_argument, NULL, 't'},
			{"rank", required_argument, NULL, 'r'},
			{"weights", required_argument, NULL, 'w'},
			{"model", required_argument, NULL, 'M'},
			{"simulate", no_argument, NULL, 'S'},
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

/* The options, and what they are made from. */
struct request {
	struct exg_report_options options;
	bool has_top, has_rank;
	char *model_path, *weights_path;
	struct exg_buffer opcodes;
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

static void take_option(struct request *request, int option)
{
	struct exg_report_options *options = &request->options;

	request->has_top |= option == 't';
	request->has_rank |= option == 'r';
	options->simulate |= option == 'S';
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
	case 'r':
		options->rank = exg_cli_choice("--rank", optarg, ranks);
		break;
	case 'w':
		request->weights_path = optarg;
		break;
	case 'M':
		request->model_path = optarg;
		break;
	case 'o':
		exg_buffer_separate(&request->opcodes, ",");
		exg_buffer_puts(&request->opcodes, optarg);
		options->opcodes = exg_buffer_text(&request->opcodes);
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

static bool has_findings(const struct exg_report_options *options)
{
	return options->findings || options->format == EXG_REPORT_HTML;
}

static void refuse_conflicts(const struct request *request)
{
	const struct exg_report_options *options = &request->options;
	const bool changes_model = request->model_path || options->simulate;

	if (options->findings && options->view != EXG_VIEW_ROWS)
		exg_usage_error("--by-opcode and --summary describe rows; leave out "
		                "--inconsistencies and --unstable");
	if ((request->has_top || request->has_rank || request->weights_path) &&
	    !has_findings(options))
		exg_usage_error(
			"--top, --rank and --weights are for findings; add --inconsistencies");
	if (options->against && changes_model)
		exg_usage_error("--against uses no model; leave out --model and --simulate");
	if (options->format != EXG_REPORT_EXEGESIS)
		return;
	if (options->findings || options->view != EXG_VIEW_ROWS || options->opcodes ||
	    options->check || options->against || options->baseline || changes_model)
		exg_usage_error("--format exegesis has clusters and no verdicts; leave out the "
		                "other options");
	if (options->cpu)
		exg_warn("--format exegesis takes its classes from the table, not from --mcpu");
}

static struct request read_options(int argc, char *argv[])
{
	struct request request = {
		.options = {.columns = terminal_columns(), .colour = exg_cli_colour(stdout)}};
	struct exg_report_options *options = &request.options;

	options->format = options->columns ? EXG_REPORT_TABLE : EXG_REPORT_CSV;
	for (int option; (option = exg_cli_option(argc, argv)) != -1;)
		take_option(&request, option);
	refuse_conflicts(&request);
	if (!request.has_top && options->columns && options->format == EXG_REPORT_TABLE)
		options->top = FINDINGS_ON_A_TERMINAL;
	if (!request.has_rank &&
	    (options->format == EXG_REPORT_CSV || options->format == EXG_REPORT_JSON))
		options->rank = EXG_RANK_RATIO;
	return request;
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
	struct exg_weights *weights = NULL;
	struct exg_mended *mended = NULL;
	struct exg_table_reader *reader;
	struct request request;
	struct exg_error error;
	int status;

	exg_cli_start(&tool);
	request = read_options(argc, argv);
	if (request.model_path && !(mended = exg_mended_read(request.model_path, &error)))
		exg_die("%s", error.text);
	if (has_findings(&request.options) &&
	    !(weights = exg_weights_read(request.weights_path, &error)))
		exg_die("%s", error.text);
	request.options.mended = mended;
	request.options.weights = weights;
	reader = exg_table_open((size_t)(argc - optind), argv + optind);
	status = write_report(reader, &request.options);
	exg_table_close(reader);
	exg_weights_free(weights);
	exg_mended_free(mended);
	exg_buffer_free(&request.opcodes);
	return exg_cli_finish(status);
}
