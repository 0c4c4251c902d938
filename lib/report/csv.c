/* csv.c: rows and findings as CSV. */

#include "base/text.h"
#include "report/describe.h"
#include "report/fields.h"
#include "report/sheet.h"

/* What a row of a finding has after the fields of every row. */
static const char *const finding_columns[] = {
	"rank",
	"diagnosis",
	"class_should_be",
	"advice",
	"repeats",
	"min",
	"max",
	"cluster_centroid",
	"cluster_min",
	"cluster_max",
	"class_costs",
	"class_resources",
	"class_pressure",
};

static void put_number(FILE *out, const char *text)
{
	putc_unlocked(',', out);
	fputs_unlocked(text, out);
}

static void put_names(const struct exg_report *report)
{
	for (size_t field = 0; field < exg_field_count(report); field++)
		exg_csv_text(report->out, exg_field_name(report, field), field == 0);
}

static void put_fields(const struct exg_report *report, const struct exg_judged *row,
                       struct exg_buffer *scratch)
{
	for (size_t field = 0; field < exg_field_count(report); field++) {
		const char *text = exg_field_text(report, row, field, EXG_LONG_DECIMALS, scratch);
		double number;

		if (exg_field_is_number(field) ||
		    (field >= EXG_FIELD_COUNT && exg_parse_double(text, &number)))
			put_number(report->out, text);
		else
			exg_csv_text(report->out, text, field == 0);
	}
}

void exg_csv_header(const struct exg_report *report)
{
	put_names(report);
	putc('\n', report->out);
}

void exg_csv_row(const struct exg_report *report, const struct exg_judged *row)
{
	struct exg_buffer scratch = {0};

	put_fields(report, row, &scratch);
	putc('\n', report->out);
	exg_buffer_free(&scratch);
}

static void put_cluster(FILE *out, const struct exg_finding *finding, const char *id,
                        struct exg_buffer *scratch)
{
	for (size_t i = 0; i < finding->clusters.count; i++) {
		const struct exg_cluster_summary *cluster = &finding->clusters.items[i];

		if (!exg_equal(cluster->id, id))
			continue;
		put_number(out, exg_number_text(cluster->centroid, EXG_LONG_DECIMALS, scratch));
		put_number(out, exg_number_text(cluster->min, EXG_LONG_DECIMALS, scratch));
		put_number(out, exg_number_text(cluster->max, EXG_LONG_DECIMALS, scratch));
		return;
	}
	fputs(",,,", out);
}

static void put_case(const struct exg_report *report, const struct exg_finding *finding,
                     const struct exg_case *item, struct exg_buffer *scratch)
{
	const struct exg_prediction *expected = &item->row->expected;
	const bool described = finding->is_class && !report->options.against;
	FILE *out = report->out;

	put_fields(report, item->row, scratch);
	fprintf(out, ",%td", finding - report->findings.items + 1);
	exg_csv_text(out, exg_diagnosis_name(finding->diagnosis), false);
	put_number(out, exg_number_text(item->wanted, EXG_SHORT_DECIMALS, scratch));
	exg_csv_text(out, finding->advice ? finding->advice : "", false);
	fprintf(out, ",%zu", item->repeats);
	put_number(out, exg_number_text(item->min, EXG_LONG_DECIMALS, scratch));
	put_number(out, exg_number_text(item->max, EXG_LONG_DECIMALS, scratch));
	put_cluster(out, finding, item->row->sample.cluster, scratch);
	exg_csv_text(out, described ? exg_describe_costs(expected->class, scratch) : "", false);
	exg_csv_text(out, described ? exg_describe_resources(expected, scratch) : "", false);
	exg_csv_text(out, described ? exg_describe_pressure(expected, scratch) : "", false);
	putc('\n', out);
}

void exg_csv_findings(const struct exg_report *report)
{
	struct exg_buffer scratch = {0};

	put_names(report);
	for (size_t i = 0; i < EXG_COUNT(finding_columns); i++)
		exg_csv_text(report->out, finding_columns[i], false);
	putc('\n', report->out);
	for (size_t i = 0; i < report->findings.count; i++) {
		const struct exg_finding *finding = &report->findings.items[i];

		for (size_t k = 0; k < finding->cases.count; k++)
			put_case(report, finding, &finding->cases.items[k], &scratch);
	}
	exg_buffer_free(&scratch);
}
