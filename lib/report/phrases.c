#include "report/phrases.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_CLASS_NAME = 32 };

const char *exg_expected_by(const struct exg_report *report)
{
	if (report->options.against)
		return "the other run";
	return report->options.mended ? "the mended model" : "LLVM";
}

const char *exg_short_mode(const struct exg_judged *row, bool name_ports)
{
	if (name_ports && row->ports_only)
		return "ports";
	return row->sample.mode == EXG_INVERSE_THROUGHPUT ? "throughput" : row->sample.mode_name;
}

const char *exg_value_text(const struct exg_sample *sample, const char *at_most,
                           struct exg_buffer *out)
{
	exg_buffer_clear(out);
	if (isnan(sample->value))
		return "";
	if (sample->upper && sample->floor > 0)
		exg_buffer_printf(out, "%.2f..", sample->floor);
	else if (sample->upper)
		exg_buffer_puts(out, at_most);
	exg_buffer_printf(out, "%.2f", sample->value);
	return out->data;
}

const char *exg_outcome(const struct exg_report *report, const struct exg_judged *row)
{
	if (*row->sample.status && !exg_equal(row->sample.status, "ok"))
		return row->sample.status;
	return exg_verdict_name(row->verdict, report->options.against);
}

const char *exg_short_class_name(const struct exg_class *class, struct exg_buffer *scratch)
{
	if (strlen(class->name) <= LONGEST_CLASS_NAME)
		return class->name;
	exg_buffer_clear(scratch);
	exg_buffer_printf(scratch, "%.*s...", LONGEST_CLASS_NAME - 3, class->name);
	return scratch->data;
}
