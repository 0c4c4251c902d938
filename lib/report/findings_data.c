/* findings_data.c: findings for programs: a row for each case, or in JSON a tree. */

#include "report/parts.h"
#include "view/json.h"

/* An impact is a share of all the instructions that real code runs, and so may be tiny. */
enum { IMPACT_DECIMALS = 9 };

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* A finding has few clusters. NULL if the row is in none. */
static const struct exg_cluster_summary *cluster_of(const struct exg_finding *finding,
                                                    const struct exg_sample *sample)
{
	EXG_EACH (cluster, &finding->clusters)
		if (cluster->mode == sample->mode && exg_equal(cluster->id, sample->cluster))
			return cluster;
	return NULL;
}

static void add_case(struct exg_report *report, struct exg_view *view,
                     const struct exg_finding *finding, const struct exg_case *item)
{
	const struct exg_cluster_summary *cluster = cluster_of(finding, &item->row->sample);
	const struct exg_prediction *expected = &item->row->expected;
	const bool described = finding->is_class && !report->options.against;
	struct exg_buffer *scratch = &report->scratch;

	exg_row_cells(report, view, item->row, EXG_LEADING_FIELDS);
	exg_view_number(view, (double)(finding - report->findings.items + 1), 0);
	exg_view_text(view, exg_diagnosis_name(finding->diagnosis), EXG_PLAIN);
	exg_view_number(view, finding->diagnosis ? exg_class_should_be(item) : NAN,
	                EXG_SHORT_DECIMALS);
	exg_view_text(view, or_empty(finding->advice), EXG_PLAIN);
	exg_view_number(view, (double)item->repeats, 0);
	exg_view_number(view, item->min, EXG_LONG_DECIMALS);
	exg_view_number(view, item->max, EXG_LONG_DECIMALS);
	exg_view_number(view, cluster ? cluster->centroid : NAN, EXG_LONG_DECIMALS);
	exg_view_number(view, cluster ? cluster->min : NAN, EXG_LONG_DECIMALS);
	exg_view_number(view, cluster ? cluster->max : NAN, EXG_LONG_DECIMALS);
	exg_view_text(view, described ? exg_describe_costs(expected->class, scratch) : "",
	              EXG_PLAIN);
	exg_view_text(view, described ? exg_describe_resources(expected, scratch) : "", EXG_PLAIN);
	exg_view_text(view, described ? exg_describe_pressure(expected, scratch) : "", EXG_PLAIN);
	exg_view_number(view, finding->impact, IMPACT_DECIMALS);
	exg_view_text(view, finding->title, EXG_PLAIN);
	exg_view_text(view, or_empty(item->fitted.left), EXG_PLAIN);
	exg_row_cells(report, view, item->row, EXG_TRAILING_FIELDS);
	exg_view_end_row(view);
}

static void write_rows(struct exg_report *report)
{
	/* clang-format off */
	static const struct exg_view_column columns[] = {
		{.name = "rank", true}, {.name = "diagnosis"}, {.name = "class_should_be", true},
		{.name = "advice"}, {.name = "repeats", true}, {.name = "min", true},
		{.name = "max", true}, {.name = "cluster_centroid", true},
		{.name = "cluster_min", true}, {.name = "cluster_max", true}, {.name = "class_costs"},
		{.name = "class_resources"}, {.name = "class_pressure"}, {.name = "impact", true},
		{.name = "title"}, {.name = "not_mended"},
	};
	/* clang-format on */
	struct exg_view view = {.sink = report->sink};

	exg_row_columns(report, &view, EXG_LEADING_FIELDS);
	EXG_EACH_OF (column, columns)
		exg_view_column(&view, *column);
	exg_row_columns(report, &view, EXG_TRAILING_FIELDS);
	for (size_t i = 0; i < exg_findings_to_show(report); i++)
		for (size_t k = 0; k < report->findings.items[i].cases.count; k++)
			add_case(report, &view, &report->findings.items[i],
			         &report->findings.items[i].cases.items[k]);
	exg_view_end(&view);
}

static json_t *real(double number)
{
	return exg_json_real(number, EXG_LONG_DECIMALS);
}

static json_t *class_json(struct exg_report *report, const struct exg_model *model,
                          const struct exg_class *class)
{
	json_t *latencies = json_array(), *resources = json_object(), *busy = json_object();
	double pressure[EXG_MAX_UNITS];

	for (unsigned i = 0; i < class->raw.write_count; i++)
		json_array_append_new(latencies, json_integer(class->raw.writes[i].cycles));
	for (size_t i = 0; i < class->demand_count; i++) {
		exg_buffer_clear(&report->scratch);
		exg_units_describe(model, class->demands[i].units, &report->scratch);
		json_object_set_new(resources, report->scratch.data,
		                    real(class->demands[i].cycles));
	}
	exg_class_pressure(model, class, pressure);
	for (unsigned unit = 0; unit < model->unit_count; unit++)
		if (pressure[unit] > 0)
			json_object_set_new(busy, model->unit_ports[unit], real(pressure[unit]));
	return json_pack("{so si so sb so so so}", "cpu", exg_json_string(model->cpu), "uops",
	                 (int)class->raw.uops, "latencies", latencies, "placeholder",
	                 exg_class_is_placeholder(class), "inverse_throughput",
	                 real(class->throughput), "resources", resources, "pressure", busy);
}

static json_t *changes_json(const struct exg_finding *finding)
{
	static const char *const kinds[] = {[EXG_ADVICE_CLASS] = "class",
	                                    [EXG_ADVICE_KEEP] = "keep",
	                                    [EXG_ADVICE_CASE] = "case"};
	json_t *list = json_array();

	EXG_EACH (change, &finding->advice_items) {
		json_t *opcodes = json_array();

		EXG_EACH (opcode, &change->opcodes)
			json_array_append_new(opcodes, exg_json_string(*opcode));
		json_array_append_new(
			list, json_pack("{ss so sb so so}", "kind", kinds[change->kind], "value",
		                        real(change->value), "at_most", change->at_most, "text",
		                        exg_json_string(change->text), "opcodes", opcodes));
	}
	return list;
}

static json_t *clusters_json(const struct exg_finding *finding)
{
	json_t *list = json_array();

	EXG_EACH (cluster, &finding->clusters)
		json_array_append_new(
			list,
			json_pack("{so so so so sI sI}", "cluster_id", exg_json_string(cluster->id),
		                  "centroid", real(cluster->centroid), "min", real(cluster->min),
		                  "max", real(cluster->max), "rows", (json_int_t)cluster->rows,
		                  "disagreeing", (json_int_t)cluster->disagreeing));
	return list;
}

static json_t *cases_json(struct exg_report *report, const struct exg_case *first,
                          const struct exg_case *end)
{
	struct exg_view view = {.sink = report->sink};
	json_t *list = json_array();

	exg_row_columns(report, &view, EXG_ALL_FIELDS);
	for (const struct exg_case *item = first; item < end; item++) {
		exg_row_cells(report, &view, item->row, EXG_ALL_FIELDS);
		exg_view_put_number(&view, "repeats", (double)item->repeats, 0);
		exg_view_put_number(&view, "min", item->min, EXG_LONG_DECIMALS);
		exg_view_put_number(&view, "max", item->max, EXG_LONG_DECIMALS);
		exg_view_put(&view, "not_mended", or_empty(item->fitted.left));
		json_array_append_new(list, exg_json_take_row(&view));
	}
	exg_view_free(&view);
	return list;
}

static json_t *finding_json(struct exg_report *report, const struct exg_finding *finding)
{
	const struct exg_judged *first = finding->first;
	const struct exg_case *cases = finding->cases.items,
			      *matching = cases + finding->disagreeing,
			      *unknown = matching + finding->matching;
	const bool described = finding->is_class && !report->options.against;

	/* clang-format off */
	return json_pack("{so so so so so so so so* ss so so so so so so}",
		finding->is_class ? "sched_class" : "name",
			exg_json_string(finding->is_class ? first->expected.class->name : finding->title),
		"cpu", exg_json_string(first->sample.cpu),
		"mode", exg_json_string(finding->several_modes ? "" : first->sample.mode_name),
		"factor", real(finding->factor),
		"impact", exg_json_real(finding->impact, IMPACT_DECIMALS),
		"title", exg_json_string(finding->title),
		"summary", exg_json_string(finding->summary),
		"model", described ? class_json(report, first->expected.model, first->expected.class)
		                   : NULL,
		"diagnosis", exg_diagnosis_name(finding->diagnosis),
		"advice", exg_json_string(finding->advice),
		"changes", changes_json(finding),
		"clusters", clusters_json(finding),
		"disagreeing", cases_json(report, cases, matching),
		"matching", cases_json(report, matching, unknown),
		"unknown", cases_json(report, unknown, cases + finding->cases.count));
	/* clang-format on */
}

void exg_write_findings(struct exg_report *report)
{
	struct exg_json_list list = {.stream = report->sink->stream, .name = "findings"};

	if (report->sink->format != EXG_FORMAT_JSON) {
		write_rows(report);
		return;
	}
	for (size_t i = 0; i < exg_findings_to_show(report); i++)
		exg_json_list_add(&list, finding_json(report, &report->findings.items[i]));
	exg_json_list_end(&list);
}
