#include "run/record.h"

#include <cpuid.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "job/cell.h"
#include "llvm/host.h"

static const char *signature(void)
{
	static char text[16];
	unsigned eax, ebx, ecx, edx;

	if (!*text) {
		__cpuid(1, eax, ebx, ecx, edx);
		snprintf(text, sizeof text, "0x%08x", eax);
	}
	return text;
}

bool exg_record_add_event(struct exg_settings *settings, const char *name, struct exg_error *error)
{
	for (size_t i = 0; i < settings->event_count; i++)
		if (exg_equal_nocase(settings->events[i].name, name))
			return true;
	if (settings->event_count == EXG_MOST_EVENTS)
		return exg_fail(error, "more than %d events; count the rest in another run",
		                EXG_MOST_EVENTS);
	return exg_event_encode(name, &settings->events[settings->event_count++], error);
}

static void add_missing(struct exg_row *row, exg_column column)
{
	if (!exg_row_has(row, column))
		exg_row_set(row, column, "");
}

static bool host_has_needs(struct exg_row *row)
{
	const char *needs = exg_row_get(row, EXG_COL_NEEDS);
	char feature[64];

	for (struct exg_span word; exg_cell_word(&needs, &word);) {
		snprintf(feature, sizeof feature, "%.*s", (int)word.length, word.text);
		if (exg_host_has_feature(feature))
			continue;
		exg_row_set(row, EXG_COL_STATUS, "skipped");
		exg_row_setf(row, EXG_COL_REASON, "unsupported: this CPU lacks %s", feature);
		return false;
	}
	return true;
}

bool exg_record_begin(struct exg_row *row, const struct exg_settings *settings)
{
	const char *status = exg_row_get(row, EXG_COL_STATUS);
	bool wanted = !exg_equal(status, "skipped") && !exg_equal(status, "error");

	add_missing(row, EXG_COL_STATUS);
	add_missing(row, EXG_COL_REASON);
	add_missing(row, EXG_COL_NOTE);
	exg_row_set(row, EXG_COL_VALUE, "");
	exg_row_set(row, EXG_COL_SPREAD, "");
	add_missing(row, EXG_COL_BOUND);
	exg_row_set(row, EXG_COL_PORTS, "");
	exg_row_set(row, EXG_COL_METHOD, settings->use_counters ? "pmu" : "clock");
	exg_row_set(row, EXG_COL_CPU, settings->cpu);
	exg_row_set(row, EXG_COL_CPUID, signature());
	exg_row_set(row, EXG_COL_TRIPLE, exg_host_triple());
	for (size_t i = 0; i < settings->event_count; i++)
		exg_row_set(row, exg_column_named(settings->events[i].name), "");
	return wanted && host_has_needs(row);
}

static void set_value(struct exg_row *row, double value, double spread)
{
	/* Two decimals would be 3 % of the fastest throughputs. */
	int decimals = value < 0.95 ? 3 : 2;
	double unit = pow(10, -decimals);

	exg_row_setf(row, EXG_COL_VALUE, "%.*f", decimals, value);
	exg_row_setf(row, EXG_COL_SPREAD, "%.*f", decimals, ceil(spread / unit) * unit);
}

void exg_record_result(struct exg_row *row, const struct exg_settings *settings,
                       const struct exg_result *result)
{
	static const char *const statuses[EXG_OUTCOME_COUNT] = {
		[EXG_OUTCOME_OK] = "ok",        [EXG_OUTCOME_UNSETTLED] = "noisy",
		[EXG_OUTCOME_SHARED] = "noisy", [EXG_OUTCOME_SKIPPED] = "skipped",
		[EXG_OUTCOME_ERROR] = "error",
	};

	exg_row_set(row, EXG_COL_STATUS, statuses[result->outcome]);
	exg_row_set(row, EXG_COL_REASON, result->reason);
	if (result->inferred)
		exg_row_set(row, EXG_COL_METHOD, "inferred");
	if (result->outcome > EXG_OUTCOME_SHARED)
		return;
	if (isnan(result->value)) {
		exg_row_set(row, EXG_COL_STATUS, "error");
		exg_row_set(row, EXG_COL_REASON,
		            "counters: every sample was void; try --method clock");
		return;
	}
	set_value(row, result->value, result->spread);
	exg_row_set(row, EXG_COL_BOUND, result->upper ? "upper" : "exact");
	exg_row_set(row, EXG_COL_PORTS, result->ports);
	if (*result->note)
		exg_row_add_note(row, result->note);
	for (size_t i = 0; i < settings->event_count; i++)
		if (!isnan(result->events[i]))
			exg_row_setf(row, exg_column_named(settings->events[i].name), "%.4f",
			             result->events[i]);
}
