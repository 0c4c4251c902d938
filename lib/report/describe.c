/* describe.c: CPUs, classes and findings in words. */

#include "cpu/cpu.h"
#include "report/parts.h"

enum { LONGEST_CLASS_NAME = 32 };

const char *exg_expected_by(const struct exg_report *report)
{
	if (report->options.against)
		return "the other run";
	return report->options.mended ? "the mended model" : "LLVM";
}

const char *exg_only_cpu(const struct exg_report *report)
{
	const struct exg_judged *rows = report->rows.items;

	for (size_t i = 1; i < report->rows.count; i++)
		if (!exg_equal(rows[i].sample.cpu, rows[0].sample.cpu))
			return "";
	return report->rows.count ? rows[0].sample.cpu : "";
}

const char *exg_cpu_title(const char *name)
{
	static struct exg_buffer text;
	const char *title = exg_cpu_named(name)->title;

	return *title ? exg_buffer_set(&text, "%s (%s)", name, title) : name;
}

const char *exg_short_class_name(const struct exg_class *class, struct exg_buffer *out)
{
	if (strlen(class->name) <= LONGEST_CLASS_NAME)
		return class->name;
	return exg_buffer_set(out, "%.*s...", LONGEST_CLASS_NAME - 3, class->name);
}

const char *exg_describe_costs(const struct exg_class *class, struct exg_buffer *out)
{
	const struct exg_sched_class *raw = &class->raw;

	exg_buffer_set(out, "%u uop%s, latency ", raw->uops, raw->uops == 1 ? "" : "s");
	for (unsigned i = 0; i < raw->write_count; i++)
		exg_buffer_printf(out, "%s%d", i ? " and " : "", raw->writes[i].cycles);
	if (!raw->write_count)
		exg_buffer_putc(out, '0');
	if (exg_class_is_placeholder(class))
		exg_buffer_puts(out, " (a placeholder)");
	for (unsigned i = 0; i < raw->advance_count; i++)
		if (raw->advances[i].cycles)
			exg_buffer_printf(out, ", read %u advanced by %d", raw->advances[i].use,
			                  raw->advances[i].cycles);
	exg_buffer_printf(out, ", inverse throughput %.2f", class->throughput);
	return out->data;
}

const char *exg_describe_resources(const struct exg_prediction *expected, struct exg_buffer *out)
{
	exg_buffer_clear(out);
	exg_ports_of_class(expected->model, expected->class, out);
	return out->length ? out->data : "none";
}

const char *exg_describe_pressure(const struct exg_prediction *expected, struct exg_buffer *out)
{
	const struct exg_model *model = expected->model;
	double pressure[EXG_MAX_UNITS];

	exg_buffer_clear(out);
	exg_class_pressure(model, expected->class, pressure);
	for (unsigned unit = 0; unit < model->unit_count; unit++)
		if (pressure[unit] > 0)
			exg_buffer_join(out, ", ", "%s %.2f", model->unit_ports[unit],
			                pressure[unit]);
	return out->length ? out->data : "none";
}

const char *exg_describe_findings(const struct exg_report *report, struct exg_buffer *out)
{
	const size_t count = report->findings.count, unstable = report->findings.unstable_cases;
	size_t rows = 0, unknown = 0;

	EXG_EACH (row, &report->rows)
		if (!exg_equal(row->sample.status, "skipped")) {
			rows++;
			unknown += row->verdict == EXG_UNKNOWN;
		}
	exg_buffer_clear(out);
	if (count > 1)
		exg_buffer_printf(out, "%zu findings, %s", count,
		                  report->findings.by_impact && !report->options.unstable
		                          ? "by their impact on real code"
		                          : "worst first");
	else if (count)
		exg_buffer_puts(out, "1 finding");
	else
		exg_buffer_puts(out, report->options.unstable ? "Nothing is unstable"
		                                              : "Nothing disagrees");
	exg_buffer_printf(out, ". Of %zu row%s%s%s, %zu had no verdict.", rows, exg_plural(rows),
	                  *exg_only_cpu(report) ? " from " : "",
	                  exg_cpu_title(exg_only_cpu(report)), unknown);
	if (unstable && !report->options.unstable)
		exg_buffer_printf(out, " Unstable cases left out: %zu; --unstable shows them.",
		                  unstable);
	return out->data;
}

const char *exg_describe_repeats(const struct exg_case *item, struct exg_buffer *out)
{
	if (item->repeats <= 1)
		return "";
	return exg_buffer_set(out, "%zu from %.2f to %.2f%s", item->repeats, item->min, item->max,
	                      item->row->sample.upper ? " at most" : "");
}

size_t exg_listed_cases(const struct exg_report *report, const struct exg_finding *finding)
{
	return report->options.unstable ? finding->cases.count : finding->disagreeing;
}

/* Names the modes of the finding's first cases. */
static void name_modes(const struct exg_finding *finding, size_t cases, struct exg_buffer *out)
{
	static const char *const names[EXG_MODE_COUNT + 1] = {"latency", "throughput", "uops",
	                                                      "value"};
	unsigned modes = 0;

	for (size_t i = 0; i < cases; i++)
		modes |= 1u << finding->cases.items[i].row->sample.mode;
	for (enum exg_mode mode = 0; mode <= EXG_MODE_COUNT; mode++)
		if (modes & 1u << mode) {
			exg_buffer_separate(out, modes >> mode == 1 ? " and " : ", ");
			exg_buffer_puts(out, names[mode]);
		}
}

const char *exg_describe_size(const struct exg_report *report, const struct exg_finding *finding,
                              struct exg_buffer *out)
{
	const struct exg_sample *sample = &finding->first->sample;
	const struct exg_model *model = finding->first->expected.model;
	const char *noun = finding->is_class ? "opcode" : "row";
	const size_t count = report->options.unstable ? finding->cases.count : finding->bad_opcodes;

	exg_buffer_clear(out);
	name_modes(finding, exg_listed_cases(report, finding), out);
	if (*sample->cpu)
		exg_buffer_printf(out, " on %s", sample->cpu);
	if (model && !report->options.against && !exg_equal(model->cpu, sample->cpu))
		exg_buffer_printf(out, " against the model of %s", model->cpu);
	exg_buffer_printf(out, ": %zu %s%s", count,
	                  report->options.unstable ? "unstable case" : noun, count == 1 ? "" : "s");
	if (report->options.unstable)
		return out->data;
	if (finding->cases.items[0].row->ports_only) {
		exg_buffer_puts(out, " off, in the ports ");
		exg_units_describe(model, finding->cases.items[0].row->expected.ports.differing,
		                   out);
	} else {
		exg_buffer_printf(out, " off, by up to %.1f times", finding->factor);
	}
	if (finding->first->expected.placeholder)
		exg_buffer_puts(out, ", from a placeholder");
	return out->data;
}

static void add_class(struct exg_map *seen, const struct exg_class *class, bool cut_short,
                      struct exg_buffer *out)
{
	EXG_SCOPED(buffer) name = {0};

	if (class && exg_map_is_new(seen, class->name))
		exg_buffer_put_item(out, ", ",
		                    cut_short ? exg_short_class_name(class, &name) : class->name);
}

const char *exg_describe_classes(const struct exg_finding *finding, bool cut_short,
                                 struct exg_buffer *out)
{
	EXG_SCOPED(map) seen = {0};

	exg_buffer_clear(out);
	for (size_t i = 0; finding->change && i < finding->change->opcodes.count; i++)
		add_class(&seen, finding->change->opcodes.items[i].class, cut_short, out);
	for (size_t i = 0; i < finding->cases.count; i++)
		add_class(&seen, finding->cases.items[i].row->expected.class, cut_short, out);
	return exg_buffer_text(out);
}

const char *exg_describe_fix(const struct exg_finding *finding, struct exg_buffer *out)
{
	const struct exg_change *change = finding->change;
	struct exg_model *model = finding->first->expected.model;
	struct exg_class *mended;

	if (!change)
		return "";
	mended = exg_class_with_costs(model, change->class, &change->costs);
	exg_describe_costs(mended, out);
	exg_class_free(mended);
	if (change->costs.hold_count) {
		exg_buffer_puts(out, ", resources ");
		exg_costs_write(model, &change->costs, EXG_COST_RESOURCES, out);
	}
	return out->data;
}

const char *exg_describe_cluster(const struct exg_cluster_summary *cluster, struct exg_buffer *out)
{
	return exg_buffer_set(out, "%s: centroid %.2f [%.2f; %.2f], %zu of %zu rows disagree",
	                      cluster->id, cluster->centroid, cluster->min, cluster->max,
	                      cluster->disagreeing, cluster->rows);
}
