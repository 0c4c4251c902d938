#include "report/write.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "report/baseline.h"
#include "report/exegesis.h"
#include "report/fields.h"
#include "report/terminal.h"

enum { MOST_HELD_WHILE_STREAMING = 10000 };

static bool streams(const struct exg_report_options *options)
{
	return options->format == EXG_REPORT_CSV && !options->findings &&
	       options->view == EXG_VIEW_ROWS;
}

static void check_row(const struct exg_report *report, const struct exg_judged *row,
                      struct exg_check *check)
{
	const struct exg_sample *sample = &row->sample;

	if (!report->options.check || !exg_disagrees(row->verdict) || row->in_baseline)
		return;
	if (check->count++ < EXG_COUNT(check->first))
		exg_fail(&check->first[check->count - 1], "%s: %s %s%s%s: %.2f against %.2f%s",
		         exg_verdict_name(row->verdict, report->options.against),
		         *sample->name ? sample->name : sample->opcode, sample->mode_name,
		         *sample->label ? " " : "", sample->label, sample->value,
		         row->expected.value, row->ports_only ? ", on other ports" : "");
}

static bool read_rows(struct exg_report *report, struct exg_judge *judge,
                      struct exg_baseline *baseline, struct exg_check *check,
                      struct exg_error *error)
{
	struct exg_judged row;

	for (size_t count = 0; !ferror(report->out);) {
		const enum exg_read result = exg_judge_next(judge, &row, error);

		if (result == EXG_READ_END && !count && report->options.opcodes)
			return exg_fail(error, "no row has an opcode that matches '%.200s'",
			                report->options.opcodes);
		if (result != EXG_READ_OK)
			return result == EXG_READ_END;
		if (!exg_is_chosen(report->options.opcodes, row.sample.opcode))
			continue;
		row.in_baseline = exg_disagrees(row.verdict) && exg_baseline_has(baseline, &row);
		if (!report->options.findings)
			check_row(report, &row, check);
		if (!count++ && streams(&report->options))
			exg_csv_header(report);
		if (streams(&report->options))
			exg_csv_row(report, &row);
		else
			*EXG_PUSH(&report->rows) = row;
	}
	return true;
}

static void write_findings(const struct exg_report *report)
{
	if (report->options.format == EXG_REPORT_JSON)
		exg_json_findings(report);
	else if (report->options.format == EXG_REPORT_TABLE)
		exg_terminal_findings(report);
	else
		exg_csv_findings(report);
}

static void write_view(const struct exg_report *report)
{
	if (report->options.view == EXG_VIEW_BY_OPCODE) {
		exg_write_by_opcode(report);
	} else if (report->options.view == EXG_VIEW_SUMMARY) {
		exg_write_summary(report);
	} else if (report->options.format == EXG_REPORT_JSON) {
		exg_json_rows(report);
	} else if (report->options.format == EXG_REPORT_TABLE) {
		exg_terminal_instructions(report);
		exg_terminal_loops(report);
	}
}

static void write_whole(struct exg_report *report, struct exg_check *check)
{
	const struct exg_report_options *options = &report->options;
	const bool for_people =
		options->format == EXG_REPORT_TABLE || options->format == EXG_REPORT_HTML;
	const struct exg_findings_options wanted = {.unstable = options->unstable,
	                                            .advise = !options->against,
	                                            .by_change = for_people ||
	                                                         options->rank == EXG_RANK_IMPACT,
	                                            .by_impact = options->rank == EXG_RANK_IMPACT,
	                                            .tolerance = options->tolerance,
	                                            .weights = options->weights};

	if (options->findings || options->format == EXG_REPORT_HTML)
		report->findings = exg_find(&report->rows, wanted);
	for (size_t i = 0; options->findings && i < report->findings.count; i++)
		for (size_t k = 0; k < report->findings.items[i].disagreeing; k++)
			check_row(report, report->findings.items[i].cases.items[k].row, check);
	if (options->format == EXG_REPORT_HTML)
		exg_html(report);
	else
		(options->findings ? write_findings : write_view)(report);
	exg_findings_free(&report->findings);
}

bool exg_report_write(struct exg_table_reader *in, const struct exg_report_options *options,
                      FILE *out, struct exg_check *check, struct exg_error *error)
{
	struct exg_judge_options judging = {
		.cpu = options->cpu,
		.mode = options->mode,
		.tolerance = options->tolerance,
		.mended = options->mended,
		.simulate = options->simulate,
		.keep_snippets = options->format == EXG_REPORT_HTML,
		.most_held = streams(options) ? MOST_HELD_WHILE_STREAMING : 0,
		.is_extra = exg_is_users_column,
	};
	struct exg_report report = {.out = out, .options = *options};
	struct exg_baseline baseline = {0};
	struct exg_judge *judge;
	bool done;

	if (options->format == EXG_REPORT_EXEGESIS)
		return exg_report_exegesis(in, out, error);
	if (options->against &&
	    !(judging.against = exg_other_run_read(options->against, options->mode, error)))
		return false;
	judge = exg_judge_open(in, judging);
	report.extras = exg_judge_extras(judge);
	done = (!options->baseline || exg_baseline_read(&baseline, options->baseline, error)) &&
	       read_rows(&report, judge, &baseline, check, error);
	if (done)
		write_whole(&report, check);
	free(report.rows.items);
	exg_baseline_free(&baseline);
	exg_judge_close(judge);
	exg_other_run_free(judging.against);
	return done;
}
