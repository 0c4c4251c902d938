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

const char *exg_loop_fact(const struct exg_report *report, const struct exg_judged *row,
                          enum exg_loop_fact fact, struct exg_buffer *scratch)
{
	const struct exg_sample *sample = &row->sample;

	exg_buffer_clear(scratch);
	switch (fact) {
	case EXG_LOOP_TITLE:
		return sample->name;
	case EXG_LOOP_MODE:
		return exg_short_mode(row, false);
	case EXG_LOOP_VALUE:
		if (!isnan(sample->value))
			exg_buffer_printf(scratch, "%s%.2f", sample->upper ? "<=" : "",
			                  sample->value);
		break;
	case EXG_LOOP_EXPECTED:
		return exg_number_text(row->expected.value, EXG_SHORT_DECIMALS, scratch);
	case EXG_LOOP_OUTCOME:
		return exg_outcome(report, row);
	default:
		break;
	}
	return exg_buffer_text(scratch);
}
