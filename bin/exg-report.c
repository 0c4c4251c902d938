/* exg-report: measurements beside the scheduling model, with a verdict on each. */
#include "cli/cli.h"
#include "report/report.h"
#include "yaml/yaml.h"

enum { FINDINGS_ON_A_TERMINAL = 20 };

/* In the order of enum exg_format, and then llvm-exegesis's clusters. */
static const char *const formats[] = {"table", "tsv", "csv", "json", "html", "exegesis", NULL};
static const char *const ranks[] = {"impact", "ratio", NULL};

static const struct exg_tool tool = {
	.name = "exg-report",
	.help = "usage: exg-report [options] [file ...]\n"
		"Puts measurements beside LLVM's scheduling model, with a verdict on each.\n\n"
		"  --format F         table (on a terminal), csv, tsv, json, html or exegesis\n"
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
	bool has_top, has_rank, as_exegesis;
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

static void choose_subject(struct exg_report_options *options, enum exg_report_subject subject)
{
	if (options->subject != EXG_OF_ROWS && options->subject != subject)
		exg_usage_error("give only one of --by-opcode, --summary, and --inconsistencies or "
		                "--unstable");
	options->subject = subject;
}

static void choose_format(struct request *request, const char *name)
{
	const unsigned format = (unsigned)exg_cli_choice("--format", name, formats);

	request->as_exegesis = format > EXG_FORMAT_HTML;
	request->options.sink.format = request->as_exegesis ? EXG_FORMAT_CSV : format;
}

static void take_option(struct request *request, int option)
{
	struct exg_report_options *options = &request->options;

	request->has_top |= option == 't';
	request->has_rank |= option == 'r';
	options->simulate |= option == 'S';
	options->unstable |= option == 'u';
	options->check |= option == 'c';
	switch (option) {
	case 'f':
		choose_format(request, optarg);
		break;
	case 'B':
	case 's':
		choose_subject(options, option == 's' ? EXG_OF_SUMMARY : EXG_OF_OPCODES);
		break;
	case 'i':
	case 'u':
		choose_subject(options, EXG_OF_FINDINGS);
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
	return options->subject == EXG_OF_FINDINGS || options->sink.format == EXG_FORMAT_HTML;
}

static void refuse_conflicts(const struct request *request)
{
	const struct exg_report_options *options = &request->options;
	const bool changes_model = request->model_path || options->simulate;

	if ((request->has_top || request->has_rank || request->weights_path) &&
	    !has_findings(options))
		exg_usage_error(
			"--top, --rank and --weights are for findings; add --inconsistencies");
	if (options->against && changes_model)
		exg_usage_error("--against uses no model; leave out --model and --simulate");
	if (!request->as_exegesis)
		return;
	if (options->subject != EXG_OF_ROWS || options->opcodes || options->check ||
	    options->against || options->baseline || changes_model)
		exg_usage_error("--format exegesis has clusters and no verdicts; leave out the "
		                "other options");
	if (options->cpu)
		exg_warn("--format exegesis takes its classes from the table, not from --mcpu");
}

static struct request read_options(int argc, char *argv[])
{
	struct request request = {.options.sink = exg_sink_to(stdout, exg_cli_colour(stdout))};
	struct exg_report_options *options = &request.options;

	options->sink.format = options->sink.columns ? EXG_FORMAT_TEXT : EXG_FORMAT_CSV;
	for (int option; (option = exg_cli_option(argc, argv)) != -1;)
		take_option(&request, option);
	refuse_conflicts(&request);
	if (!request.has_top && options->sink.columns && options->sink.format == EXG_FORMAT_TEXT)
		options->top = FINDINGS_ON_A_TERMINAL;
	if (!request.has_rank && !exg_is_for_people(&options->sink))
		options->rank = EXG_RANK_RATIO;
	return request;
}

static int write_report(struct exg_table_reader *reader, const struct request *request)
{
	const struct exg_report_options *options = &request->options;
	struct exg_check check = {0};
	struct exg_error error;

	if (request->as_exegesis ? !exg_write_clusters_csv(reader, stdout, &error)
	                         : !exg_report_write(reader, options, &check, &error))
		exg_die("%s", error.text);
	fflush(stdout);
	exg_cli_check_output();
	for (size_t i = 0; i < check.count && i < EXG_COUNT(check.first); i++)
		exg_warn("%s", check.first[i].text);
	if (check.newly_judged)
		exg_warn("%zu disagreement%s as known: the baseline has the same measured and "
		         "model's values, but the release that wrote it gave no verdict",
		         check.newly_judged, check.newly_judged == 1 ? " counts" : "s count");
	if (check.count)
		exg_warn("%zu %sdisagreement%s", check.count, options->baseline ? "new " : "",
		         exg_plural(check.count));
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
	status = write_report(reader, &request);
	exg_table_close(reader);
	exg_weights_free(weights);
	exg_mended_free(mended);
	exg_buffer_free(&request.opcodes);
	return exg_cli_finish(status);
}
