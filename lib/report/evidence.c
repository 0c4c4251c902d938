#include "report/evidence.h"

#include "base/alloc.h"
#include "report/describe.h"

struct exg_evidence exg_evidence_of(const struct exg_report *report,
                                    const struct exg_finding *finding, size_t most_per_mode)
{
	const size_t count = report->options.unstable ? finding->cases.count : finding->disagreeing;
	size_t seen[EXG_MODE_COUNT + 1] = {0};
	struct exg_evidence evidence = {0};

	for (size_t i = 0; i < count; i++) {
		const struct exg_case *item = &finding->cases.items[i];

		if (seen[item->row->sample.mode]++ < most_per_mode)
			*EXG_PUSH(&evidence) = item;
	}
	evidence.left_out = count - evidence.count;
	return evidence;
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
