#include "report/shown_cases.h"

#include "base/alloc.h"
#include "report/describe.h"

struct exg_shown_cases exg_cases_to_show(const struct exg_report *report,
                                         const struct exg_finding *finding, size_t most_per_mode)
{
	const size_t count = report->options.unstable ? finding->cases.count : finding->disagreeing;
	size_t seen[EXG_MODE_COUNT + 1] = {0};
	struct exg_shown_cases shown = {0};

	for (size_t i = 0; i < count; i++) {
		const struct exg_case *item = &finding->cases.items[i];

		if (seen[item->row->sample.mode]++ < most_per_mode)
			*EXG_PUSH(&shown) = item;
	}
	shown.left_out = count - shown.count;
	return shown;
}

const char *exg_fix_text(const struct exg_finding *finding, struct exg_buffer *out)
{
	if (*exg_describe_mended_costs(finding, out) && finding->change->costs.hold_count) {
		exg_buffer_puts(out, ", resources ");
		exg_costs_write(finding->first->expected.model, &finding->change->costs,
		                EXG_COST_RESOURCES, out);
	}
	return exg_buffer_text(out);
}
