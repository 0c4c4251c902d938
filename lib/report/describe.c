#include "report/describe.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

const char *exg_describe_costs(const struct exg_class *class, struct exg_buffer *out)
{
	const struct exg_sched_class *raw = &class->raw;

	exg_buffer_clear(out);
	exg_buffer_printf(out, "%u uop%s, latency ", raw->uops, raw->uops == 1 ? "" : "s");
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
	for (unsigned unit = 0; unit < model->unit_count; unit++) {
		if (pressure[unit] <= 0)
			continue;
		exg_buffer_separate(out, ", ");
		exg_buffer_printf(out, "%s %.2f", model->unit_ports[unit], pressure[unit]);
	}
	return out->length ? out->data : "none";
}

const char *exg_describe_findings(const struct exg_report *report, struct exg_buffer *out)
{
	const size_t count = report->findings.count, unstable = report->findings.unstable_cases;
	size_t rows = 0, unknown = 0;

	for (size_t i = 0; i < report->rows.count; i++)
		if (!exg_equal(report->rows.items[i].sample.status, "skipped")) {
			rows++;
			unknown += report->rows.items[i].verdict == EXG_UNKNOWN;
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
	exg_buffer_printf(out, ". Of %zu row%s, %zu had no verdict.", rows, rows == 1 ? "" : "s",
	                  unknown);
	if (unstable && !report->options.unstable)
		exg_buffer_printf(out, " Unstable cases left out: %zu; --unstable shows them.",
		                  unstable);
	return out->data;
}

const char *exg_describe_repeats(const struct exg_case *item, struct exg_buffer *out)
{
	exg_buffer_clear(out);
	if (item->repeats > 1)
		exg_buffer_printf(out, "%zu from %.2f to %.2f", item->repeats, item->min,
		                  item->max);
	return exg_buffer_text(out);
}

/* Those of the finding's first cases. */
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
	name_modes(finding, report->options.unstable ? finding->cases.count : finding->disagreeing,
	           out);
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

const char *exg_describe_mended_costs(const struct exg_finding *finding, struct exg_buffer *out)
{
	struct exg_class *mended;

	exg_buffer_clear(out);
	if (!finding->change)
		return "";
	mended = exg_class_with_costs(finding->first->expected.model, finding->change->class,
	                              &finding->change->costs);
	exg_describe_costs(mended, out);
	exg_class_free(mended);
	return out->data;
}

const char *exg_describe_opcodes(const struct exg_finding *finding, struct exg_buffer *out)
{
	exg_buffer_clear(out);
	for (size_t i = 0; finding->change && i < finding->change->opcodes.count; i++) {
		exg_buffer_separate(out, ", ");
		exg_buffer_puts(out, exg_opcode_name(finding->change->opcodes.items[i].opcode));
	}
	return exg_buffer_text(out);
}

const char *exg_describe_cluster(const struct exg_cluster_summary *cluster, struct exg_buffer *out)
{
	exg_buffer_clear(out);
	exg_buffer_printf(out, "%s: centroid %.2f [%.2f; %.2f], %zu of %zu rows disagree",
	                  cluster->id, cluster->centroid, cluster->min, cluster->max,
	                  cluster->disagreeing, cluster->rows);
	return out->data;
}

const char *exg_describe_snippet(const struct exg_judged *row, struct exg_buffer *out)
{
	const char *text = row->assembly;

	exg_buffer_clear(out);
	for (const char *end; (end = strstr(text, "; ")); text = end + strlen("; ")) {
		exg_buffer_add(out, text, (size_t)(end - text));
		exg_buffer_putc(out, '\n');
	}
	exg_buffer_puts(out, text);
	return exg_buffer_text(out);
}

const char *exg_describe_matching(const struct exg_finding *finding, struct exg_buffer *out)
{
	struct exg_map seen = {0};

	exg_buffer_clear(out);
	for (size_t i = 0; i < finding->disagreeing + finding->matching; i++) {
		const char *opcode = finding->cases.items[i].row->sample.opcode;
		const size_t known = seen.count;

		if (exg_map_add(&seen, opcode, strlen(opcode)) < known || i < finding->disagreeing)
			continue;
		exg_buffer_separate(out, ", ");
		exg_buffer_puts(out, opcode);
	}
	exg_map_free(&seen);
	return exg_buffer_text(out);
}

static bool is_plain_word(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!isalnum((unsigned char)*c) && *c != '_' && *c != '-')
			return false;
	return *text;
}

/* As one word for the shell. exg-gen takes it as a pattern, so a pattern's marks are escaped. */
static void put_pattern(struct exg_buffer *out, const char *text)
{
	if (is_plain_word(text)) {
		exg_buffer_puts(out, text);
		return;
	}
	exg_buffer_putc(out, '\'');
	for (; *text; text++) {
		if (strchr("*?[\\", *text))
			exg_buffer_putc(out, '\\');
		if (*text == '\'')
			exg_buffer_puts(out, "'\\'");
		exg_buffer_putc(out, *text);
	}
	exg_buffer_putc(out, '\'');
}

const char *exg_describe_command(const struct exg_report *report, const struct exg_judged *row,
                                 struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;

	exg_buffer_clear(out);
	if (!*(*sample->name ? row->hex : sample->opcode))
		return "";
	exg_buffer_puts(out, *sample->name ? "echo " : "exg-gen --opcode ");
	put_pattern(out, *sample->name ? row->hex : sample->opcode);
	/* An imported row's config is free text, and names nothing that exg-gen makes. */
	if (!*sample->name && *sample->config && (*sample->src || *sample->variant)) {
		exg_buffer_puts(out, " --config ");
		put_pattern(out, sample->config);
	}
	exg_buffer_printf(out, " | exg-asm%s | exg-run", *sample->name ? " --hex" : "");
	if (sample->mode != EXG_MODE_COUNT)
		exg_buffer_printf(out, " --mode %s", exg_mode_name(sample->mode));
	exg_buffer_puts(out, " | exg-report");
	if (report->options.cpu && row->expected.model)
		exg_buffer_printf(out, " --mcpu %s", row->expected.model->cpu);
	return out->data;
}
