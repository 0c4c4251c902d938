/* write.c: reads and judges the rows, checks them, and picks what to write. */

#include "report/parts.h"

enum { MOST_HELD_WHILE_STREAMING = 10000 };

struct report_run {
	struct exg_report report;
	struct exg_judge *judge;
	struct exg_baseline baseline;
	struct exg_check *check;
	struct exg_view rows; /* for programs */
};

/* JSON waits for the last row, since a part of it would be no JSON. */
static bool streams(const struct exg_report_options *options)
{
	return options->subject == EXG_OF_ROWS &&
	       (options->sink.format == EXG_FORMAT_CSV || options->sink.format == EXG_FORMAT_TSV);
}

static void check_row(struct report_run *run, const struct exg_judged *row)
{
	struct exg_report *report = &run->report;
	const struct exg_sample *sample = &row->sample;
	struct exg_check *check = run->check;
	enum exg_novelty novelty = EXG_NEW;

	if (!report->options.check || !exg_disagrees(row->verdict))
		return;
	exg_buffer_clear(&report->scratch);
	if (report->options.baseline)
		novelty = exg_baseline_look_up(&run->baseline, report, row, &report->scratch);
	check->newly_judged += novelty == EXG_NEWLY_JUDGED;
	if (novelty != EXG_NEW || check->count++ >= EXG_COUNT(check->first))
		return;
	exg_fail(&check->first[check->count - 1], "%s: %s %s%s%s: %s%.2f against %.2f%s%s%s",
	         exg_verdict_name(row->verdict, report->options.against),
	         *sample->name ? sample->name : sample->opcode, sample->mode_name,
	         *sample->label ? " " : "", sample->label, sample->upper ? "<=" : "", sample->value,
	         row->expected.value, row->ports_only ? ", on other ports" : "",
	         report->options.baseline ? "; " : "", exg_buffer_text(&report->scratch));
}

static void write_row(struct report_run *run, const struct exg_judged *row)
{
	if (!run->rows.rows)
		exg_row_columns(&run->report, &run->rows, EXG_ALL_FIELDS);
	exg_row_cells(&run->report, &run->rows, row, EXG_ALL_FIELDS);
	exg_view_end_row(&run->rows);
}

static bool read_rows(struct report_run *run, struct exg_error *error)
{
	struct exg_report *report = &run->report;
	const struct exg_report_options *options = &report->options;
	struct exg_judged row;

	for (size_t count = 0; !ferror(report->sink->stream);) {
		const enum exg_read result = exg_judge_next(run->judge, &row, error);

		if (result == EXG_READ_END && !count && options->opcodes)
			return exg_fail(error, "no row has an opcode that matches '%.200s'",
			                options->opcodes);
		if (result != EXG_READ_OK)
			return result == EXG_READ_END;
		if (!exg_is_chosen(options->opcodes, row.sample.opcode))
			continue;
		count++;
		row.in_baseline = report->options.baseline && exg_disagrees(row.verdict) &&
		                  exg_baseline_look_up(&run->baseline, report, &row,
		                                       &report->scratch) != EXG_NEW;
		if (options->subject != EXG_OF_FINDINGS)
			check_row(run, &row);
		if (streams(options))
			write_row(run, &row);
		else
			*EXG_PUSH(&report->rows) = row;
	}
	return true;
}

static void find(struct report_run *run)
{
	struct exg_report *report = &run->report;
	const struct exg_report_options *options = &report->options;
	const bool by_impact = options->rank == EXG_RANK_IMPACT;
	const struct exg_findings_options wanted = {.unstable = options->unstable,
	                                            .advise = !options->against,
	                                            .by_change = by_impact ||
	                                                         exg_is_for_people(report->sink),
	                                            .by_impact = by_impact,
	                                            .tolerance = options->tolerance,
	                                            .weights = options->weights};

	report->findings = exg_find(&report->rows, wanted);
	for (size_t i = 0; options->subject == EXG_OF_FINDINGS && i < report->findings.count; i++)
		for (size_t k = 0; k < report->findings.items[i].disagreeing; k++)
			check_row(run, report->findings.items[i].cases.items[k].row);
}

static void write_the_rest(struct report_run *run)
{
	struct exg_report *report = &run->report;
	const enum exg_report_subject subject = report->options.subject;
	const enum exg_format format = report->sink->format;

	if (subject == EXG_OF_FINDINGS || format == EXG_FORMAT_HTML)
		find(run);
	if (format == EXG_FORMAT_HTML) {
		exg_write_page(report);
	} else if (subject == EXG_OF_FINDINGS) {
		(format == EXG_FORMAT_TEXT ? exg_print_findings : exg_write_findings)(report);
	} else if (subject == EXG_OF_OPCODES) {
		exg_write_by_opcode(report);
	} else if (subject == EXG_OF_SUMMARY) {
		exg_write_summary(report);
	} else if (format == EXG_FORMAT_TEXT) {
		exg_print_instructions(report);
		exg_print_loops(report);
	} else {
		EXG_EACH (row, &report->rows)
			write_row(run, row);
		exg_view_end(&run->rows);
	}
}

bool exg_report_write(struct exg_table_reader *in, const struct exg_report_options *options,
                      struct exg_check *check, struct exg_error *error)
{
	const struct exg_row *first = exg_table_peek(in);
	const bool is_captured = first && exg_row_has(first, EXG_COL_LOOP);
	struct exg_judge_options judging = {
		.cpu = options->cpu,
		.mode = options->mode,
		.tolerance = options->tolerance,
		.mended = options->mended,
		.simulate = options->simulate,
		.keep_snippets = options->sink.format == EXG_FORMAT_HTML,
		.most_held = streams(options) ? MOST_HELD_WHILE_STREAMING : 0,
		.is_extra = is_captured ? exg_is_extra_of_capture : exg_is_users_column,
	};
	struct report_run run = {
		.report = {.options = *options, .sink = &options->sink, .is_captured = is_captured},
		.check = check,
		.rows = {.sink = &options->sink, .name = "rows"}};
	bool done;

	if (first && exg_is_structure(first))
		return exg_write_structure(in, &options->sink, error);
	if (options->against &&
	    !(judging.against = exg_other_run_read(options->against, options->mode, error)))
		return false;
	run.judge = exg_judge_open(in, judging);
	run.report.extras = exg_judge_extras(run.judge);
	done = (!options->baseline || exg_baseline_read(&run.baseline, options->baseline, error)) &&
	       read_rows(&run, error);
	if (done)
		write_the_rest(&run);
	exg_view_free(&run.rows);
	exg_findings_free(&run.report.findings);
	free(run.report.rows.items);
	exg_buffer_free(&run.report.scratch);
	exg_baseline_free(&run.baseline);
	exg_judge_close(run.judge);
	exg_other_run_free(judging.against);
	return done;
}
