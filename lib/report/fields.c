#include "report/fields.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

#define COPY_OF(member) true, offsetof(struct exg_judged, member)

static const struct {
	const char *name;
	bool copied; /* from the text at that offset in the row */
	size_t offset;
} fields[EXG_FIELD_COUNT] = {
	[EXG_FIELD_CLUSTER] = {"cluster_id", COPY_OF(sample.cluster)},
	[EXG_FIELD_OPCODE] = {"opcode_name", COPY_OF(sample.opcode)},
	[EXG_FIELD_CONFIG] = {"config", COPY_OF(sample.label)},
	[EXG_FIELD_CLASS] = {"sched_class", false, 0},
	[EXG_FIELD_MODE] = {"mode", COPY_OF(sample.mode_name)},
	[EXG_FIELD_VALUE] = {"value", false, 0},
	[EXG_FIELD_SPREAD] = {"spread", false, 0},
	[EXG_FIELD_EXPECTED] = {"model", false, 0},
	[EXG_FIELD_VERDICT] = {"verdict", false, 0},
	[EXG_FIELD_NAME] = {"name", COPY_OF(sample.name)},
	[EXG_FIELD_STATUS] = {"status", COPY_OF(sample.status)},
	[EXG_FIELD_BOUND] = {"bound", COPY_OF(sample.bound)},
	[EXG_FIELD_METHOD] = {"method", COPY_OF(sample.method)},
	[EXG_FIELD_CPU] = {"cpu", COPY_OF(sample.cpu)},
	[EXG_FIELD_REASON] = {"reason", COPY_OF(sample.reason)},
	[EXG_FIELD_NOTE] = {"note", COPY_OF(sample.note)},
	[EXG_FIELD_DEVIATION] = {"deviation", false, 0},
	[EXG_FIELD_PORTS] = {"ports", false, 0},
	[EXG_FIELD_MODEL_PORTS] = {"model_ports", false, 0},
	[EXG_FIELD_SRC] = {"src", COPY_OF(sample.src)},
	[EXG_FIELD_DST] = {"dst", COPY_OF(sample.dst)},
	[EXG_FIELD_VARIANT] = {"variant", COPY_OF(sample.variant)},
	[EXG_FIELD_UNSTABLE] = {"unstable", false, 0},
	[EXG_FIELD_MODEL_CPU] = {"model_cpu", false, 0},
	[EXG_FIELD_BASELINE] = {"baseline", false, 0},
	[EXG_FIELD_WHY] = {"why", COPY_OF(why)},
	[EXG_FIELD_FUNCTION] = {"function", COPY_OF(sample.function)},
	[EXG_FIELD_SOURCE] = {"source", COPY_OF(sample.source)},
	[EXG_FIELD_SHARE] = {"share", false, 0},
	[EXG_FIELD_WEIGHT] = {"weight", false, 0},
	[EXG_FIELD_STRIDE] = {"stride", false, 0},
	[EXG_FIELD_CYCLES_PER_BYTE] = {"cycles_per_byte", false, 0},
	[EXG_FIELD_FLOOR] = {"floor", false, 0},
	[EXG_FIELD_RANGE] = {"range", COPY_OF(sample.range)},
	[EXG_FIELD_CORE] = {"core", COPY_OF(sample.core)},
	[EXG_FIELD_CODE] = {"code", false, 0},
};

size_t exg_field_count(const struct exg_report *report)
{
	return EXG_FIELD_COUNT + report->extras->count;
}

const char *exg_field_name(const struct exg_report *report, size_t field)
{
	if (field >= EXG_FIELD_COUNT)
		return exg_column_name(report->extras->items[field - EXG_FIELD_COUNT]);
	return field == EXG_FIELD_EXPECTED && report->options.against ? "other"
	                                                              : fields[field].name;
}

bool exg_field_is_number(size_t field)
{
	return field == EXG_FIELD_VALUE || field == EXG_FIELD_SPREAD ||
	       field == EXG_FIELD_EXPECTED || field == EXG_FIELD_DEVIATION ||
	       field == EXG_FIELD_UNSTABLE ||
	       (field >= EXG_FIELD_SHARE && field <= EXG_FIELD_FLOOR);
}

/* An earlier report's own columns are made anew. */
bool exg_is_users_column(exg_column column)
{
	const char *name = exg_column_name(column);

	for (size_t field = 0; field < EXG_FIELD_COUNT; field++)
		if (exg_equal_nocase(name, fields[field].name))
			return false;
	return column >= EXG_KNOWN_COLUMN_COUNT && !exg_equal_nocase(name, "other");
}

static double number_of(const struct exg_judged *row, size_t field)
{
	const double value = row->sample.value;

	switch (field) {
	case EXG_FIELD_VALUE:
		return value;
	case EXG_FIELD_SPREAD:
		return row->sample.has_spread ? row->sample.spread : NAN;
	case EXG_FIELD_EXPECTED:
		return row->expected.value;
	case EXG_FIELD_SHARE:
		return row->sample.share;
	case EXG_FIELD_WEIGHT:
		return row->sample.weight;
	case EXG_FIELD_STRIDE:
		return row->sample.stride;
	case EXG_FIELD_CYCLES_PER_BYTE:
		return row->sample.mode == EXG_UOPS ? NAN : value / row->sample.stride;
	case EXG_FIELD_FLOOR:
		return row->sample.floor;
	default:
		return row->verdict == EXG_UNKNOWN ? NAN : value - exg_expected_to_scale(row);
	}
}

static const char *model_ports(const struct exg_report *report, const struct exg_judged *row,
                               struct exg_buffer *scratch)
{
	exg_buffer_clear(scratch);
	if (row->sample.mode == EXG_UOPS && row->expected.class && !*row->sample.name &&
	    !report->options.against)
		exg_ports_of_class(row->expected.model, row->expected.class, scratch);
	return exg_buffer_text(scratch);
}

const char *exg_field_text(const struct exg_report *report, const struct exg_judged *row,
                           size_t field, int decimals, struct exg_buffer *scratch)
{
	const struct exg_sample *sample = &row->sample;
	const struct exg_prediction *expected = &row->expected;

	if (field >= EXG_FIELD_COUNT)
		return row->extras[field - EXG_FIELD_COUNT];
	if (fields[field].copied)
		return *(const char *const *)((const char *)row + fields[field].offset);
	switch (field) {
	case EXG_FIELD_CLASS:
		return expected->class ? expected->class->name : "";
	case EXG_FIELD_VERDICT:
		return exg_verdict_name(row->verdict, report->options.against);
	case EXG_FIELD_PORTS:
		if (!expected->model || !*sample->ports)
			return sample->ports;
		exg_buffer_clear(scratch);
		exg_ports_of_sample(expected->model, sample, scratch);
		return exg_buffer_text(scratch);
	case EXG_FIELD_CODE:
		exg_buffer_clear(scratch);
		if (sample->code)
			exg_buffer_printf(scratch, "0x%016" PRIx64, sample->code);
		return exg_buffer_text(scratch);
	case EXG_FIELD_MODEL_PORTS:
		return model_ports(report, row, scratch);
	case EXG_FIELD_UNSTABLE:
		return sample->unstable ? "1" : *sample->cluster ? "0" : "";
	case EXG_FIELD_MODEL_CPU:
		return expected->model && !report->options.against ? expected->model->cpu : "";
	case EXG_FIELD_BASELINE:
		if (!report->options.baseline || !exg_disagrees(row->verdict))
			return "";
		return row->in_baseline ? "known" : "new";
	default:
		return exg_number_text(number_of(row, field), decimals, scratch);
	}
}
