#include "report/loop_facts.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/fields.h"
#include "report/phrases.h"

static const struct {
	const char *name;
	bool is_number;
} facts[EXG_LOOP_FACT_COUNT] = {
	[EXG_LOOP_TITLE] = {"loop", false},    [EXG_LOOP_FUNCTION] = {"function", false},
	[EXG_LOOP_SOURCE] = {"source", false}, [EXG_LOOP_MODE] = {"mode", false},
	[EXG_LOOP_SHARE] = {"share", true},    [EXG_LOOP_VALUE] = {"value", true},
	[EXG_LOOP_RANGE] = {"range", false},   [EXG_LOOP_PER_BYTE] = {"cycles/byte", true},
	[EXG_LOOP_EXPECTED] = {"model", true}, [EXG_LOOP_OTHER_PER_BYTE] = {"other/byte", true},
	[EXG_LOOP_SPEEDUP] = {"speed", false}, [EXG_LOOP_OUTCOME] = {"verdict", false},
};

const char *exg_loop_fact_name(const struct exg_report *report, enum exg_loop_fact fact)
{
	return fact == EXG_LOOP_EXPECTED && report->options.against ? "other" : facts[fact].name;
}

bool exg_loop_fact_is_number(enum exg_loop_fact fact)
{
	return facts[fact].is_number;
}

static void put_title(const struct exg_sample *sample, struct exg_buffer *out)
{
	if (!exg_starts_with(sample->name, sample->function))
		exg_buffer_printf(out, "%s ", sample->function);
	exg_buffer_puts(out, sample->name);
}

static void put_range(const char *range, struct exg_buffer *out)
{
	const int low_length = (int)strcspn(range, " ");

	if (range[low_length])
		exg_buffer_printf(out, "%.*s..%s", low_length, range, range + low_length + 1);
}

/* NAN for a sample that does not step through memory, or that counts uops. */
static double per_byte(const struct exg_sample *sample)
{
	if (!sample || sample->mode == EXG_UOPS || !(sample->stride > 0))
		return NAN;
	return sample->value / sample->stride;
}

static void put_per_byte(const struct exg_sample *sample, struct exg_buffer *out)
{
	if (!isnan(per_byte(sample)))
		exg_buffer_printf(out, "%.3f", per_byte(sample));
}

static void put_speedup(const struct exg_judged *row, struct exg_buffer *out)
{
	double ratio;

	if (!row->other || row->sample.mode == EXG_UOPS || row->verdict == EXG_UNKNOWN)
		return;
	ratio = row->sample.value / exg_expected_to_scale(row);
	if (row->verdict == EXG_MATCH)
		exg_buffer_puts(out, "same speed");
	else if (ratio > 0 && isfinite(ratio))
		exg_buffer_printf(out, "%.2fx %s", fmax(ratio, 1 / ratio),
		                  ratio < 1 ? "faster" : "slower");
}

const char *exg_loop_fact(const struct exg_report *report, const struct exg_judged *row,
                          enum exg_loop_fact fact, struct exg_buffer *scratch)
{
	const struct exg_sample *sample = &row->sample;

	exg_buffer_clear(scratch);
	switch (fact) {
	case EXG_LOOP_TITLE:
		put_title(sample, scratch);
		break;
	case EXG_LOOP_FUNCTION:
		return exg_starts_with(sample->name, sample->function) ? "" : sample->function;
	case EXG_LOOP_SOURCE:
		return sample->source;
	case EXG_LOOP_MODE:
		return exg_short_mode(row, false);
	case EXG_LOOP_SHARE:
		if (!isnan(sample->share))
			exg_buffer_printf(scratch, "%.0f%%", 100 * sample->share);
		break;
	case EXG_LOOP_VALUE:
		return exg_value_text(sample, "<=", scratch);
	case EXG_LOOP_EXPECTED:
		return exg_number_text(row->expected.value, EXG_SHORT_DECIMALS, scratch);
	case EXG_LOOP_RANGE:
		put_range(sample->range, scratch);
		break;
	case EXG_LOOP_PER_BYTE:
	case EXG_LOOP_OTHER_PER_BYTE:
		put_per_byte(fact == EXG_LOOP_PER_BYTE ? sample : row->other, scratch);
		break;
	case EXG_LOOP_SPEEDUP:
		put_speedup(row, scratch);
		break;
	default:
		put_speedup(row, scratch);
		if (!scratch->length)
			return exg_outcome(report, row);
	}
	return exg_buffer_text(scratch);
}
