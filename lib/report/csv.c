/* csv.c: rows and findings as CSV. */

#include <math.h>

#include "base/text.h"
#include "fit/advice.h"
#include "report/describe.h"
#include "report/fields.h"
#include "report/sheet.h"

/* What a row of a finding has besides the fields of every row. */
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
	"impact",
	"title",
	"not_mended",
};

static void put_number(FILE *out, const char *text)
{
	putc_unlocked(',', out);
	fputs_unlocked(text, out);
}

/* Scripts count on the places of the columns, so the fields that release 0.1 lacked come last:
 * after the user's own columns, and after a finding's. */
enum column_group { LEADING, TRAILING };

static bool is_in(enum column_group group, size_t field)
{
	return (field >= EXG_FIELD_FUNCTION && field < EXG_FIELD_COUNT) == (group == TRAILING);
}

static void put_names(const struct exg_report *report, enum column_group group)
{
	for (size_t field = 0; field < exg_field_count(report); field++)
		if (is_in(group, field))
			exg_csv_text(report->out, exg_field_name(report, field), field == 0);
	if (group == TRAILING)
		putc('\n', report->out);
}

static void put_fields(const struct exg_report *report, const struct exg_judged *row,
                       enum column_group group, struct exg_buffer *scratch)
{
	for (size_t field = 0; field < exg_field_count(report); field++) {
		if (!is_in(group, field))
			continue;

		const char *text = exg_field_text(report, row, field, EXG_LONG_DECIMALS, scratch);
		double number;

		if (exg_field_is_number(field) ||
		    (field >= EXG_FIELD_COUNT && exg_parse_double(text, &number)))
			put_number(report->out, text);
		else
			exg_csv_text(report->out, text, field == 0);
	}
	if (group == TRAILING)
		putc('\n', report->out);
}

void exg_csv_header(const struct exg_report *report)
{
	put_names(report, LEADING);
	put_names(report, TRAILING);
}

void exg_csv_row(const struct exg_report *report, const struct exg_judged *row)
{
	struct exg_buffer scratch = {0};

	put_fields(report, row, LEADING, &scratch);
	put_fields(report, row, TRAILING, &scratch);
	exg_buffer_free(&scratch);
}

static void write_cluster_key(const char *id, enum exg_mode mode, struct exg_buffer *key)
{
	exg_buffer_clear(key);
	exg_buffer_printf(key, "%d %s", mode, id);
}

static void put_cluster(FILE *out, const struct exg_finding *finding,
                        const struct exg_map *clusters, const struct exg_sample *sample,
                        struct exg_buffer *scratch)
{
	const struct exg_cluster_summary *cluster;
	size_t number;

	write_cluster_key(sample->cluster, sample->mode, scratch);
	if (!exg_map_find(clusters, scratch->data, scratch->length, &number)) {
		fputs(",,,", out);
		return;
	}
	cluster = &finding->clusters.items[number];
	put_number(out, exg_number_text(cluster->centroid, EXG_LONG_DECIMALS, scratch));
	put_number(out, exg_number_text(cluster->min, EXG_LONG_DECIMALS, scratch));
	put_number(out, exg_number_text(cluster->max, EXG_LONG_DECIMALS, scratch));
}

static void put_case(const struct exg_report *report, const struct exg_finding *finding,
                     const struct exg_map *clusters, const struct exg_case *item,
                     struct exg_buffer *scratch)
{
	const struct exg_prediction *expected = &item->row->expected;
	const bool described = finding->is_class && !report->options.against;
	FILE *out = report->out;

	put_fields(report, item->row, LEADING, scratch);
	fprintf(out, ",%td", finding - report->findings.items + 1);
	exg_csv_text(out, exg_diagnosis_name(finding->diagnosis), false);
	put_number(out, exg_number_text(finding->diagnosis ? exg_class_should_be(item) : NAN,
	                                EXG_SHORT_DECIMALS, scratch));
	exg_csv_text(out, finding->advice ? finding->advice : "", false);
	fprintf(out, ",%zu", item->repeats);
	put_number(out, exg_number_text(item->min, EXG_LONG_DECIMALS, scratch));
	put_number(out, exg_number_text(item->max, EXG_LONG_DECIMALS, scratch));
	put_cluster(out, finding, clusters, &item->row->sample, scratch);
	exg_csv_text(out, described ? exg_describe_costs(expected->class, scratch) : "", false);
	exg_csv_text(out, described ? exg_describe_resources(expected, scratch) : "", false);
	exg_csv_text(out, described ? exg_describe_pressure(expected, scratch) : "", false);
	fprintf(out, ",%.4g", finding->impact);
	exg_csv_text(out, finding->title, false);
	exg_csv_text(out, item->fitted.left ? item->fitted.left : "", false);
	put_fields(report, item->row, TRAILING, scratch);
}

static void put_finding(const struct exg_report *report, const struct exg_finding *finding,
                        struct exg_buffer *scratch)
{
	struct exg_map clusters = {0};

	for (size_t i = 0; i < finding->clusters.count; i++) {
		write_cluster_key(finding->clusters.items[i].id, finding->clusters.items[i].mode,
		                  scratch);
		exg_map_add(&clusters, scratch->data, scratch->length);
	}
	for (size_t i = 0; i < finding->cases.count; i++)
		put_case(report, finding, &clusters, &finding->cases.items[i], scratch);
	exg_map_free(&clusters);
}

void exg_csv_findings(const struct exg_report *report)
{
	const size_t top = report->options.top;
	struct exg_buffer scratch = {0};

	put_names(report, LEADING);
	for (size_t i = 0; i < EXG_COUNT(finding_columns); i++)
		exg_csv_text(report->out, finding_columns[i], false);
	put_names(report, TRAILING);
	for (size_t i = 0; i < report->findings.count && (!top || i < top); i++)
		put_finding(report, &report->findings.items[i], &scratch);
	exg_buffer_free(&scratch);
}
