/* json.c: rows and findings as JSON. */
#include <math.h>

#include "fit/advice.h"
#include "report/fields.h"
#include "report/json_writer.h"

static void put_fields(struct exg_json *json, const struct exg_report *report,
                       const struct exg_judged *row)
{
	struct exg_buffer scratch = {0};

	for (size_t field = 0; field < exg_field_count(report); field++) {
		const char *text = exg_field_text(report, row, field, EXG_LONG_DECIMALS, &scratch);

		if (exg_field_is_number(field))
			exg_json_literal(json, exg_field_name(report, field),
			                 *text ? text : "null");
		else
			exg_json_text(json, exg_field_name(report, field), text);
	}
	exg_buffer_free(&scratch);
}

static void put_rounded(struct exg_json *json, const char *key, double number)
{
	exg_json_number(json, key, round(number * 1e4) / 1e4);
}

static void begin_report(struct exg_json *json, const char *list)
{
	exg_json_open(json, NULL, '{', false);
	exg_json_text(json, "llvm", EXG_LLVM_VERSION);
	exg_json_open(json, list, '[', false);
}

void exg_json_rows(const struct exg_report *report)
{
	struct exg_json json = {.out = report->out};

	begin_report(&json, "rows");
	for (size_t i = 0; i < report->rows.count; i++) {
		exg_json_open(&json, NULL, '{', true);
		put_fields(&json, report, &report->rows.items[i]);
		exg_json_close(&json, '}');
	}
	exg_json_close(&json, ']');
	exg_json_close(&json, '}');
}

static void put_class(struct exg_json *json, const struct exg_model *model,
                      const struct exg_class *class)
{
	double pressure[EXG_MAX_UNITS];
	struct exg_buffer ports = {0};

	exg_json_open(json, "model", '{', false);
	exg_json_text(json, "cpu", model->cpu);
	exg_json_number(json, "uops", class->raw.uops);
	exg_json_open(json, "latencies", '[', true);
	for (unsigned i = 0; i < class->raw.write_count; i++)
		exg_json_number(json, NULL, class->raw.writes[i].cycles);
	exg_json_close(json, ']');
	exg_json_bool(json, "placeholder", exg_class_is_placeholder(class));
	put_rounded(json, "inverse_throughput", class->throughput);
	exg_json_open(json, "resources", '{', true);
	for (size_t i = 0; i < class->demand_count; i++) {
		exg_buffer_clear(&ports);
		exg_units_describe(model, class->demands[i].units, &ports);
		exg_json_number(json, ports.data, class->demands[i].cycles);
	}
	exg_buffer_free(&ports);
	exg_json_close(json, '}');
	exg_class_pressure(model, class, pressure);
	exg_json_open(json, "pressure", '{', true);
	for (unsigned unit = 0; unit < model->unit_count; unit++)
		if (pressure[unit] > 0)
			put_rounded(json, model->unit_ports[unit], pressure[unit]);
	exg_json_close(json, '}');
	exg_json_close(json, '}');
}

static void put_cluster(struct exg_json *json, const struct exg_cluster_summary *cluster)
{
	exg_json_open(json, NULL, '{', true);
	exg_json_text(json, "cluster_id", cluster->id);
	put_rounded(json, "centroid", cluster->centroid);
	put_rounded(json, "min", cluster->min);
	put_rounded(json, "max", cluster->max);
	exg_json_number(json, "rows", (double)cluster->rows);
	exg_json_number(json, "disagreeing", (double)cluster->disagreeing);
	exg_json_close(json, '}');
}

static void put_change(struct exg_json *json, const struct exg_advice_item *change)
{
	static const char *const kinds[] = {[EXG_ADVICE_CLASS] = "class",
	                                    [EXG_ADVICE_KEEP] = "keep",
	                                    [EXG_ADVICE_CASE] = "case"};

	exg_json_open(json, NULL, '{', true);
	exg_json_text(json, "kind", kinds[change->kind]);
	put_rounded(json, "value", change->value);
	exg_json_bool(json, "at_most", change->at_most);
	exg_json_text(json, "text", change->text);
	exg_json_open(json, "opcodes", '[', true);
	for (size_t i = 0; i < change->opcodes.count; i++)
		exg_json_text(json, NULL, change->opcodes.items[i]);
	exg_json_close(json, ']');
	exg_json_close(json, '}');
}

static void put_cases(struct exg_json *json, const struct exg_report *report, const char *key,
                      const struct exg_case *first, const struct exg_case *end)
{
	exg_json_open(json, key, '[', false);
	for (const struct exg_case *item = first; item < end; item++) {
		exg_json_open(json, NULL, '{', true);
		put_fields(json, report, item->row);
		exg_json_number(json, "repeats", (double)item->repeats);
		put_rounded(json, "min", item->min);
		put_rounded(json, "max", item->max);
		exg_json_text(json, "not_mended", item->fitted.left ? item->fitted.left : "");
		exg_json_close(json, '}');
	}
	exg_json_close(json, ']');
}

static void put_finding(struct exg_json *json, const struct exg_report *report,
                        const struct exg_finding *finding)
{
	const struct exg_case *cases = finding->cases.items,
			      *matching = cases + finding->disagreeing;

	exg_json_open(json, NULL, '{', false);
	if (finding->is_class)
		exg_json_text(json, "sched_class", finding->first->expected.class->name);
	else
		exg_json_text(json, "name", finding->title);
	exg_json_text(json, "cpu", finding->first->sample.cpu);
	exg_json_text(json, "mode", finding->several_modes ? "" : finding->first->sample.mode_name);
	put_rounded(json, "factor", finding->factor);
	exg_json_number(json, "impact", round(finding->impact * 1e9) / 1e9);
	exg_json_text(json, "title", finding->title);
	exg_json_text(json, "summary", finding->summary ? finding->summary : "");
	if (finding->is_class && !report->options.against)
		put_class(json, finding->first->expected.model, finding->first->expected.class);
	exg_json_text(json, "diagnosis", exg_diagnosis_name(finding->diagnosis));
	exg_json_text(json, "advice", finding->advice ? finding->advice : "");
	exg_json_open(json, "changes", '[', false);
	for (size_t i = 0; i < finding->advice_items.count; i++)
		put_change(json, &finding->advice_items.items[i]);
	exg_json_close(json, ']');
	exg_json_open(json, "clusters", '[', false);
	for (size_t i = 0; i < finding->clusters.count; i++)
		put_cluster(json, &finding->clusters.items[i]);
	exg_json_close(json, ']');
	put_cases(json, report, "disagreeing", cases, matching);
	put_cases(json, report, "matching", matching, matching + finding->matching);
	put_cases(json, report, "unknown", matching + finding->matching,
	          cases + finding->cases.count);
	exg_json_close(json, '}');
}

void exg_json_findings(const struct exg_report *report)
{
	struct exg_json json = {.out = report->out};

	begin_report(&json, "findings");
	for (size_t i = 0;
	     i < report->findings.count && (!report->options.top || i < report->options.top); i++)
		put_finding(&json, report, &report->findings.items[i]);
	exg_json_close(&json, ']');
	exg_json_close(&json, '}');
}
