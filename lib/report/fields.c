/* fields.c: what can be said of a row, as the cells of a table. */

#include "report/parts.h"

/* How a field's cell is made. */
enum source { COPIED_TEXT, NUMBER, WORKED_OUT };

#define NUMBER_AT(member) .source = NUMBER, .offset = offsetof(struct exg_judged, member)
#define COPY_OF(member) .source = COPIED_TEXT, .offset = offsetof(struct exg_judged, member)

static const struct {
	const char *name;
	const char *heading; /* where people get another word */
	enum source source;
	size_t offset;
	bool align_right; /* although it is no plain number */
} fields[EXG_FIRST_EXTRA_FIELD] = {
	[EXG_FIELD_CLUSTER] = {"cluster_id", "cluster", COPY_OF(sample.cluster)},
	[EXG_FIELD_OPCODE] = {"opcode_name", "opcode", COPY_OF(sample.opcode)},
	[EXG_FIELD_CONFIG] = {"config", COPY_OF(sample.label)},
	[EXG_FIELD_CLASS] = {"sched_class", .source = WORKED_OUT},
	[EXG_FIELD_MODE] = {"mode", COPY_OF(sample.mode_name)},
	[EXG_FIELD_VALUE] = {"value", NUMBER_AT(sample.value)},
	[EXG_FIELD_SPREAD] = {"spread", .source = NUMBER},
	[EXG_FIELD_EXPECTED] = {"model", NUMBER_AT(expected.value)},
	[EXG_FIELD_VERDICT] = {"verdict", .source = WORKED_OUT},
	[EXG_FIELD_NAME] = {"name", COPY_OF(sample.name)},
	[EXG_FIELD_STATUS] = {"status", COPY_OF(sample.status)},
	[EXG_FIELD_BOUND] = {"bound", COPY_OF(sample.bound)},
	[EXG_FIELD_METHOD] = {"method", COPY_OF(sample.method)},
	[EXG_FIELD_CPU] = {"cpu", COPY_OF(sample.cpu)},
	[EXG_FIELD_REASON] = {"reason", COPY_OF(sample.reason)},
	[EXG_FIELD_NOTE] = {"note", COPY_OF(sample.note)},
	[EXG_FIELD_DEVIATION] = {"deviation", .source = NUMBER},
	[EXG_FIELD_PORTS] = {"ports", .source = WORKED_OUT},
	[EXG_FIELD_MODEL_PORTS] = {"model_ports", .source = WORKED_OUT},
	[EXG_FIELD_SRC] = {"src", COPY_OF(sample.src)},
	[EXG_FIELD_DST] = {"dst", COPY_OF(sample.dst)},
	[EXG_FIELD_VARIANT] = {"variant", COPY_OF(sample.variant)},
	[EXG_FIELD_UNSTABLE] = {"unstable", .source = NUMBER},
	[EXG_FIELD_MODEL_CPU] = {"model_cpu", .source = WORKED_OUT},
	[EXG_FIELD_BASELINE] = {"baseline", .source = WORKED_OUT},
	[EXG_FIELD_WHY] = {"why", COPY_OF(why)},
	[EXG_FIELD_FUNCTION] = {"function", COPY_OF(sample.function)},
	[EXG_FIELD_SOURCE] = {"source", COPY_OF(sample.source)},
	[EXG_FIELD_SHARE] = {"share", NUMBER_AT(sample.share)},
	[EXG_FIELD_WEIGHT] = {"weight", NUMBER_AT(sample.weight)},
	[EXG_FIELD_STRIDE] = {"stride", NUMBER_AT(sample.stride)},
	[EXG_FIELD_CYCLES_PER_BYTE] = {"cycles_per_byte", "cycles/byte", .source = NUMBER},
	[EXG_FIELD_FLOOR] = {"floor", NUMBER_AT(sample.floor)},
	[EXG_FIELD_RANGE] = {"range", COPY_OF(sample.range)},
	[EXG_FIELD_CORE] = {"core", COPY_OF(sample.core)},
	[EXG_FIELD_CODE] = {"code", .source = WORKED_OUT},
	[EXG_FIELD_TITLE] = {"loop", .source = WORKED_OUT},
	[EXG_FIELD_SHORT_MODE] = {"mode", .source = WORKED_OUT},
	[EXG_FIELD_BOUNDED_VALUE] = {"value", .source = WORKED_OUT, .align_right = true},
	[EXG_FIELD_LIVE_VALUE] = {"live", .source = WORKED_OUT, .align_right = true},
	[EXG_FIELD_OTHER_PER_BYTE] = {"other/byte", .source = WORKED_OUT, .align_right = true},
	[EXG_FIELD_SPEEDUP] = {"speed", .source = WORKED_OUT},
	[EXG_FIELD_OUTCOME] = {"verdict", .source = WORKED_OUT},
};

static bool is_live_time(exg_column column)
{
	return column >= EXG_COL_OBSERVED && column <= EXG_COL_SECONDS;
}

/* An earlier report's own columns are made anew. Outside a captured table, names such as threads
 * and bytes are the user's. */
bool exg_is_users_column(exg_column column)
{
	const char *name = exg_column_name(column);

	for (size_t field = 0; field < EXG_FIELD_TITLE; field++)
		if (exg_equal_nocase(name, fields[field].name))
			return false;
	return exg_column_is_captured(column) ||
	       (column >= EXG_KNOWN_COLUMN_COUNT && !exg_equal_nocase(name, "other"));
}

bool exg_is_extra_of_capture(exg_column column)
{
	return exg_column_is_captured(column) ? is_live_time(column) : exg_is_users_column(column);
}

bool exg_is_live_time_field(const struct exg_report *report, size_t field)
{
	return field >= EXG_FIRST_EXTRA_FIELD && report->is_captured &&
	       is_live_time(report->extras->items[field - EXG_FIRST_EXTRA_FIELD]);
}

/* In CSV a user's column may hold numbers, which need no guard against formulas. */
struct exg_view_column exg_field_column(const struct exg_report *report, size_t field)
{
	if (field >= EXG_FIRST_EXTRA_FIELD)
		return (struct exg_view_column){
			.name = exg_column_name(
				report->extras->items[field - EXG_FIRST_EXTRA_FIELD]),
			.is_number = exg_is_live_time_field(report, field) ||
		                     report->sink->format == EXG_FORMAT_CSV};
	return (struct exg_view_column){
		.name = field == EXG_FIELD_EXPECTED && report->options.against ? "other"
	                                                                       : fields[field].name,
		.heading = fields[field].heading,
		.is_number = fields[field].source == NUMBER || fields[field].align_right};
}

const char *exg_at_most(const struct exg_report *report)
{
	return report->sink->format == EXG_FORMAT_HTML ? "\u2264" : "<=";
}

/* Of the bytes used, not of the stride. NAN for a sample that does not step through memory, or that
 * counts uops. */
static double per_byte(const struct exg_sample *sample)
{
	if (!sample || sample->mode == EXG_UOPS || !(sample->bytes > 0))
		return NAN;
	return sample->value / sample->bytes;
}

static double number_of(const struct exg_judged *row, size_t field)
{
	const struct exg_sample *sample = &row->sample;

	switch (field) {
	case EXG_FIELD_SPREAD:
		return sample->has_spread ? sample->spread : NAN;
	case EXG_FIELD_UNSTABLE:
		return sample->unstable ? 1 : *sample->cluster ? 0 : NAN;
	case EXG_FIELD_CYCLES_PER_BYTE:
		return per_byte(sample);
	case EXG_FIELD_DEVIATION:
		return row->verdict == EXG_UNKNOWN ? NAN
		                                   : sample->value - exg_expected_to_scale(row);
	default:
		return *(const double *)((const char *)row + fields[field].offset);
	}
}

static const char *text_for_programs(const struct exg_report *report, const struct exg_judged *row,
                                     size_t field, struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;
	const struct exg_prediction *expected = &row->expected;
	const bool has_model = expected->model && !report->options.against;

	if (fields[field].source == COPIED_TEXT)
		return *(const char *const *)((const char *)row + fields[field].offset);
	switch (field) {
	case EXG_FIELD_CLASS:
		return expected->class ? expected->class->name : "";
	case EXG_FIELD_VERDICT:
		return exg_verdict_name(row->verdict, report->options.against);
	case EXG_FIELD_PORTS:
		if (!expected->model || !*sample->ports)
			return sample->ports;
		exg_ports_of_sample(expected->model, sample, out);
		break;
	case EXG_FIELD_MODEL_PORTS:
		if (has_model && sample->mode == EXG_UOPS && expected->class && !*sample->name)
			exg_ports_of_class(expected->model, expected->class, out);
		break;
	case EXG_FIELD_CODE:
		if (sample->code)
			exg_buffer_printf(out, "0x%016" PRIx64, sample->code);
		break;
	case EXG_FIELD_MODEL_CPU:
		return has_model ? expected->model->cpu : "";
	case EXG_FIELD_BASELINE:
		if (!report->options.baseline || !exg_disagrees(row->verdict))
			return "";
		return row->in_baseline ? "known" : "new";
	default:
		return exg_number_text(number_of(row, field),
		                       exg_is_for_people(report->sink) ? EXG_SHORT_DECIMALS
		                                                       : EXG_LONG_DECIMALS,
		                       out);
	}
	return exg_buffer_text(out);
}

static void add_bounded(const struct exg_report *report, const struct exg_sample *sample,
                        double number, int decimals, struct exg_buffer *out)
{
	if (!isnan(number))
		exg_buffer_printf(out, "%s%.*f", sample && sample->upper ? exg_at_most(report) : "",
		                  decimals, number);
}

static void add_speedup(const struct exg_judged *row, struct exg_buffer *out)
{
	if (!row->other || !*row->sample.name || row->sample.mode == EXG_UOPS ||
	    row->verdict == EXG_UNKNOWN)
		return;

	const double ratio = row->sample.value / exg_expected_to_scale(row);

	if (row->verdict == EXG_MATCH)
		exg_buffer_puts(out, "same speed");
	else if (ratio > 0 && isfinite(ratio))
		exg_buffer_printf(out, "%s%.2fx %s",
		                  row->sample.upper || row->other->upper ? "at least " : "",
		                  fmax(ratio, 1 / ratio), ratio < 1 ? "faster" : "slower");
}

static double observed_of(const struct exg_report *report, const struct exg_judged *row)
{
	double cycles;

	for (size_t i = 0; report->is_captured && i < report->extras->count; i++)
		if (report->extras->items[i] == EXG_COL_OBSERVED &&
		    exg_parse_double(row->extras[i], &cycles))
			return cycles;
	return NAN;
}

static const char *text_for_people(const struct exg_report *report, const struct exg_judged *row,
                                   size_t field, struct exg_buffer *out)
{
	const struct exg_sample *sample = &row->sample;
	const bool names_function = exg_starts_with(sample->name, sample->function);
	const int low_length = (int)strcspn(sample->range, " ");

	switch (field) {
	case EXG_FIELD_CLASS:
		return row->expected.class ? exg_short_class_name(row->expected.class, out) : "";
	case EXG_FIELD_MODEL_CPU:
		return row->expected.model && !report->options.against &&
		                       !exg_equal(row->expected.model->cpu, sample->cpu)
		               ? row->expected.model->cpu
		               : "";
	case EXG_FIELD_UNSTABLE:
		return sample->unstable ? "yes" : "";
	case EXG_FIELD_FUNCTION:
		return names_function ? "" : sample->function;
	case EXG_FIELD_SHORT_MODE:
		return sample->mode == EXG_INVERSE_THROUGHPUT ? "throughput" : sample->mode_name;
	case EXG_FIELD_TITLE:
		exg_buffer_puts(out, names_function ? "" : sample->function);
		exg_buffer_put_item(out, " ", sample->name);
		break;
	case EXG_FIELD_SHARE:
		if (!isnan(sample->share))
			exg_buffer_printf(out, "%.0f%%", 100 * sample->share);
		break;
	case EXG_FIELD_RANGE:
		if (sample->range[low_length])
			exg_buffer_printf(out, "%.*s..%s", low_length, sample->range,
			                  sample->range + low_length + 1);
		break;
	case EXG_FIELD_BOUNDED_VALUE:
		if (sample->upper && sample->floor > 0 && !isnan(sample->value))
			exg_buffer_printf(out, "%.2f..", sample->floor);
		add_bounded(report, sample, sample->value, EXG_SHORT_DECIMALS, out);
		break;
	case EXG_FIELD_LIVE_VALUE:
		return exg_number_text(observed_of(report, row), EXG_SHORT_DECIMALS, out);
	case EXG_FIELD_EXPECTED:
		add_bounded(report, row->other, row->expected.value, EXG_SHORT_DECIMALS, out);
		break;
	case EXG_FIELD_CYCLES_PER_BYTE:
		add_bounded(report, sample, per_byte(sample), 3, out);
		break;
	case EXG_FIELD_OTHER_PER_BYTE:
		add_bounded(report, row->other, per_byte(row->other), 3, out);
		break;
	case EXG_FIELD_SPEEDUP:
		add_speedup(row, out);
		break;
	case EXG_FIELD_OUTCOME:
		if (*sample->status && !exg_equal(sample->status, "ok"))
			return sample->status;
		add_speedup(row, out);
		return out->length ? out->data
		                   : exg_verdict_name(row->verdict, report->options.against);
	default:
		return text_for_programs(report, row, field, out);
	}
	return exg_buffer_text(out);
}

const char *exg_field_text(const struct exg_report *report, const struct exg_judged *row,
                           size_t field, struct exg_buffer *out)
{
	if (field >= EXG_FIRST_EXTRA_FIELD)
		return row->extras[field - EXG_FIRST_EXTRA_FIELD];
	exg_buffer_clear(out);
	return (exg_is_for_people(report->sink) ? text_for_people : text_for_programs)(report, row,
	                                                                               field, out);
}

static enum exg_style style_of(const struct exg_judged *row, size_t field)
{
	if (field != EXG_FIELD_VERDICT && field != EXG_FIELD_OUTCOME)
		return EXG_PLAIN;
	if (exg_disagrees(row->verdict))
		return EXG_RED;
	return row->verdict == EXG_MATCH ? EXG_GREEN : EXG_FAINT;
}

void exg_field_add(struct exg_report *report, struct exg_view *view, const struct exg_judged *row,
                   size_t field)
{
	double number;

	if (field < EXG_FIRST_EXTRA_FIELD && fields[field].source == NUMBER &&
	    !exg_is_for_people(report->sink))
		exg_view_number(view, number_of(row, field),
		                field == EXG_FIELD_UNSTABLE ? 0 : EXG_LONG_DECIMALS);
	else if (exg_is_live_time_field(report, field) &&
	         exg_parse_double(row->extras[field - EXG_FIRST_EXTRA_FIELD], &number))
		exg_view_number(view, number, EXG_LONG_DECIMALS);
	else
		exg_view_text(view, exg_field_text(report, row, field, &report->scratch),
		              style_of(row, field));
}
