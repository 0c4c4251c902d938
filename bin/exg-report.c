/* exg-report: measurements beside the scheduling model, with a verdict on each. */
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/cli.h"
#include "report/baseline.h"
#include "report/exegesis.h"
#include "report/fields.h"

enum format { CSV, TABLE, JSON, HTML, EXEGESIS };
enum { MOST_NAMED_DISAGREEMENTS = 10 };

static const char *const formats[] = {"csv", "table", "json", "html", "exegesis", NULL};

static const struct exg_tool tool = {
	.name = "exg-report",
	.help = "usage: exg-report [options] [file ...]\n"
		"Puts measurements beside LLVM's scheduling model, with a verdict on each.\n\n"
		"  --format F         csv, table, json, html or exegesis; table on a terminal\n"
		"  --inconsistencies  the classes that disagree, worst first, and how to mend "
		"them\n"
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

struct options {
	enum format format;
	bool findings, unstable, check;
	char *against, *baseline;
	struct exg_judge_options judge;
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

static struct options read_options(int argc, char *argv[])
{
	struct options options = {.format = isatty(STDOUT_FILENO) ? TABLE : CSV};

	for (int option; (option = exg_cli_option(argc, argv)) != -1;) {
		options.findings |= option == 'i' || option == 'u';
		options.unstable |= option == 'u';
		options.check |= option == 'c';
		if (option == 'f')
			options.format = exg_cli_choice("--format", optarg, formats);
		else if (option == 'e')
			options.judge.tolerance = (struct exg_tolerance){
				true, exg_cli_double("--epsilon", optarg, 0, 1e9)};
		else if (option == 'p')
			options.judge.cpu = checked_cpu(optarg);
		else if (option == 'm')
			options.judge.mode = checked_mode(optarg);
		else if (option == 'a')
			options.against = optarg;
		else if (option == 'b')
			options.baseline = optarg;
	}
	if (options.format == EXEGESIS &&
	    (options.findings || options.check || options.against || options.baseline))
		exg_usage_error("--format exegesis has clusters and no verdicts; leave out "
		                "--inconsistencies, --unstable, --check, --baseline and --against");
	options.judge.keep_snippets = options.format == HTML;
	options.judge.is_extra = exg_is_users_column;
	return options;
}

/* Names the first few, so that the log of a failed check says what failed. */
static void count_disagreement(const struct exg_report *report, const struct exg_judged *row,
                               size_t *count)
{
	const struct exg_sample *sample = &row->sample;

	if (exg_disagrees(row->verdict) && !row->in_baseline &&
	    ++*count <= MOST_NAMED_DISAGREEMENTS)
		exg_warn("%s: %s %s%s%s: %.2f against %.2f%s",
		         exg_verdict_name(row->verdict, report->against_run),
		         *sample->name ? sample->name : sample->opcode, sample->mode_name,
		         *sample->label ? " " : "", sample->label, sample->value,
		         row->expected.value, row->ports_only ? ", on other ports" : "");
}

/* Returns the number of disagreements that fail --check. */
static size_t read_rows(struct exg_judge *judge, const struct options *options,
                        struct exg_report *report)
{
	const bool streams = options->format == CSV && !options->findings;
	struct exg_baseline baseline = {0};
	size_t count = 0, disagreements = 0;
	struct exg_error error;
	struct exg_judged row;
	enum exg_read result;

	if (options->baseline && !exg_baseline_read(&baseline, options->baseline, &error))
		exg_die("%s", error.text);
	for (; (result = exg_judge_next(judge, &row, &error)) == EXG_READ_OK; count++) {
		row.in_baseline = exg_disagrees(row.verdict) && exg_baseline_has(&baseline, &row);
		if (options->check && !options->findings)
			count_disagreement(report, &row, &disagreements);
		if (streams && !count)
			exg_csv_header(report);
		if (streams)
			exg_csv_row(report, &row);
		else
			*EXG_PUSH(&report->rows) = row;
		exg_cli_check_output();
	}
	if (result == EXG_READ_FAILED)
		exg_die("%s", error.text);
	exg_baseline_free(&baseline);
	return disagreements;
}

static void write_whole(const struct exg_report *report, const struct options *options)
{
	if (options->format == HTML)
		exg_html(report, options->findings);
	else if (options->format == JSON)
		(options->findings ? exg_json_findings : exg_json_rows)(report);
	else if (options->format == TABLE)
		(options->findings ? exg_terminal_findings : exg_terminal_rows)(report);
	else if (options->findings)
		exg_csv_findings(report);
}

static int judge_table(struct exg_table_reader *reader, const struct options *options)
{
	struct exg_judge *judge = exg_judge_open(reader, options->judge);
	struct exg_report report = {
		.out = stdout,
		.colour = exg_cli_colour(stdout),
		.against_run = options->against,
		.has_baseline = options->baseline,
		.unstable = options->unstable,
		.tolerance = options->judge.tolerance,
		.cpu = options->judge.cpu,
		.extras = exg_judge_extras(judge),
	};
	size_t disagreements = read_rows(judge, options, &report);

	if (options->findings || options->format == HTML)
		report.findings =
			exg_find(&report.rows,
		                 (struct exg_findings_options){options->unstable, !options->against,
		                                               report.tolerance});
	write_whole(&report, options);
	fflush(stdout);
	for (size_t i = 0; options->check && options->findings && i < report.findings.count; i++)
		for (size_t k = 0; k < report.findings.items[i].disagreeing; k++)
			count_disagreement(&report, report.findings.items[i].cases.items[k].row,
			                   &disagreements);
	if (disagreements)
		exg_warn("%zu %sdisagreement%s", disagreements, options->baseline ? "new " : "",
		         disagreements == 1 ? "" : "s");
	exg_findings_free(&report.findings);
	free(report.rows.items);
	exg_judge_close(judge);
	return disagreements ? EXG_EXIT_DISAGREEMENT : 0;
}

int main(int argc, char *argv[])
{
	struct exg_table_reader *reader;
	struct options options;
	struct exg_error error;
	int status = 0;

	exg_cli_start(&tool);
	options = read_options(argc, argv);
	if (options.against && !(options.judge.against = exg_other_run_read(
					 options.against, options.judge.mode, &error)))
		exg_die("%s", error.text);
	reader = exg_table_open((size_t)(argc - optind), argv + optind);
	if (options.format != EXEGESIS)
		status = judge_table(reader, &options);
	else if (!exg_report_exegesis(reader, stdout, &error))
		exg_die("%s", error.text);
	exg_table_close(reader);
	exg_other_run_free(options.judge.against);
	return exg_cli_finish(status);
}
