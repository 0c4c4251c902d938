/* exg-report: measurements beside the scheduling model, with a verdict on each. */
#include "cli/cli.h"
#include "report/report.h"
#include "yaml/yaml.h"

enum { FINDINGS_ON_A_TERMINAL = 20 };

/* In the order of enum exg_format, and then llvm-exegesis's clusters. */
static const char formats[] = "table tsv csv json html exegesis";

static const char help[] =
	"usage: exg-report [options] [file ...]\n"
	"Puts measurements beside LLVM's scheduling model, with a verdict on each.\n\n"
	"  --format table|csv|tsv|json|html|exegesis\n"
	"                     by default a table on a terminal, and else CSV\n"
	"  --by-opcode        a line for each form of an instruction, instead of rows\n"
	"  --summary          counts of verdicts and the mean error, instead of rows\n"
	"  --inconsistencies  findings: where the model is wrong, and how to mend it\n"
	"  --unstable         the classes whose repeats contradict each other\n"
	"  --rank impact|ratio\n"
	"                     order findings by impact on real code, or by ratio\n"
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
	"  exg-gen --opcode 'IMUL*' | exg-asm | exg-run | exg-report --by-opcode\n";

static const char *checked_cpu(const char *name)
{
	struct exg_error error;
	struct exg_model *model = name ? exg_model_open(name, &error) : NULL;

	if (name && !model)
		exg_usage_error("--mcpu: %s", error.text);
	exg_model_close(model);
	return name;
}

static enum exg_report_subject subject(void)
{
	const bool findings = exg_option("--inconsistencies") || exg_option("--unstable");
	const bool opcodes = exg_option("--by-opcode"), summary = exg_option("--summary");

	if (findings + opcodes + summary > 1)
		exg_usage_error("give only one of --by-opcode, --summary, and --inconsistencies or "
		                "--unstable");
	return findings  ? EXG_OF_FINDINGS
	       : opcodes ? EXG_OF_OPCODES
	       : summary ? EXG_OF_SUMMARY
	                 : EXG_OF_ROWS;
}

static bool has_findings(const struct exg_report_options *options)
{
	return options->subject == EXG_OF_FINDINGS || options->sink.format == EXG_FORMAT_HTML;
}

static bool is_for_exegesis(void)
{
	return exg_option_choice("--format", 0, formats) > EXG_FORMAT_HTML;
}

static void refuse_conflicts(const struct exg_report_options *options)
{
	const bool changes_model = exg_option("--model") || options->simulate;

	if ((exg_option("--top") || exg_option("--rank") || exg_option("--weights")) &&
	    !has_findings(options))
		exg_usage_error(
			"--top, --rank and --weights are for findings; add --inconsistencies");
	if (options->against && changes_model)
		exg_usage_error("--against uses no model; leave out --model and --simulate");
	if (!is_for_exegesis())
		return;
	if (options->subject != EXG_OF_ROWS || options->opcodes || options->check ||
	    options->against || options->baseline || changes_model)
		exg_usage_error("--format exegesis has clusters and no verdicts; leave out the "
		                "other options");
	if (options->cpu)
		exg_warn("--format exegesis takes its classes from the table, not from --mcpu");
}

static struct exg_report_options read_options(void)
{
	struct exg_sink sink = exg_sink_to(stdout, exg_cli_colour(stdout));

	sink.format = is_for_exegesis()
	                      ? EXG_FORMAT_CSV
	                      : exg_option_choice("--format",
	                                          sink.columns ? EXG_FORMAT_TEXT : EXG_FORMAT_CSV,
	                                          formats);

	const bool on_terminal = sink.columns && sink.format == EXG_FORMAT_TEXT;

	return (struct exg_report_options){
		.sink = sink,
		.subject = subject(),
		.unstable = exg_option("--unstable"),
		.check = exg_option("--check"),
		.simulate = exg_option("--simulate"),
		.rank = exg_option_choice(
			"--rank", exg_is_for_people(&sink) ? EXG_RANK_IMPACT : EXG_RANK_RATIO,
			"impact ratio"),
		.top = exg_option_unsigned("--top", on_terminal ? FINDINGS_ON_A_TERMINAL : 0, 0,
	                                   UINT32_MAX),
		.tolerance = {exg_option("--epsilon"), exg_option_double("--epsilon", 0, 0, 1e9)},
		.cpu = checked_cpu(exg_option("--mcpu")),
		.mode = exg_option_mode(),
		.baseline = exg_option("--baseline"),
		.opcodes = exg_option_list("--opcode"),
		.against = exg_option("--against"),
	};
}

static int write_report(struct exg_table_reader *reader, const struct exg_report_options *options)
{
	struct exg_check check = {0};
	struct exg_error error;

	exg_or_die(is_for_exegesis() ? exg_write_clusters_csv(reader, stdout, &error)
	                             : exg_report_write(reader, options, &check, &error),
	           &error);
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
	struct exg_report_options options;
	struct exg_error error;
	int status;

	exg_cli_start(help, argc, argv);
	options = read_options();
	refuse_conflicts(&options);
	if ((exg_option("--model") && !(mended = exg_mended_read(exg_option("--model"), &error))) ||
	    (has_findings(&options) &&
	     !(weights = exg_weights_read(exg_option("--weights"), &error))))
		exg_die("%s", error.text);
	options.mended = mended;
	options.weights = weights;
	reader = exg_table_open((size_t)(argc - optind), argv + optind);
	status = write_report(reader, &options);
	exg_table_close(reader);
	exg_weights_free(weights);
	exg_mended_free(mended);
	return exg_cli_finish(status);
}
