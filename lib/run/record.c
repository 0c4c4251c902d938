#include "run/run.h"

#include "cpu/cpu.h"
#include "job/columns.h"
#include "llvm/host.h"

static const char *signature(void)
{
	static char text[16];

	if (!*text)
		snprintf(text, sizeof text, "0x%08x", exg_host_signature().eax);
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

/* One of the instructions of a cell that joins them with "; ", counted from 0. */
static struct exg_span instruction_in(const struct exg_row *row, exg_column column, size_t number)
{
	struct exg_span rest = exg_span_of(exg_row_get(row, column)), item;

	do
		item = exg_span_field(&rest, ';');
	while (number-- > 0);
	size_t blanks = item.length ? strspn(item.text, " ") : 0;

	return (struct exg_span){item.text + blanks, item.length - blanks};
}

static bool host_has_needs(struct exg_row *row)
{
	const char *needs = exg_row_get(row, EXG_COL_NEEDS);
	char feature[64];
	size_t number = 0;

	for (struct exg_span word; exg_cell_word(&needs, &word); number++) {
		snprintf(feature, sizeof feature, "%.*s", (int)word.length, word.text);
		if (exg_host_has_feature(feature))
			continue;
		struct exg_span user = instruction_in(row, EXG_COL_NEEDED_BY, number);

		exg_row_setf(row, EXG_COL_REASON, "unsupported: this CPU lacks %s%s%.*s", feature,
		             user.length ? ", needed by " : "", (int)user.length, user.text);
		exg_row_set(row, EXG_COL_STATUS, "skipped");
		return false;
	}
	return true;
}

bool exg_record_begin(struct exg_row *row, const struct exg_settings *settings)
{
	static const exg_column optional_results[] = {EXG_COL_PASS_CYCLES, EXG_COL_FLOOR,
	                                              EXG_COL_RANGE, EXG_COL_CORE};
	const char *status = exg_row_get(row, EXG_COL_STATUS);
	bool wanted = !exg_equal(status, "skipped") && !exg_equal(status, "error");

	/* Only the stage that named the opcodes knows its release; an old table's stays unknown. */
	add_missing(row, EXG_COL_LLVM);
	add_missing(row, EXG_COL_STATUS);
	add_missing(row, EXG_COL_REASON);
	add_missing(row, EXG_COL_NOTE);
	exg_row_set(row, EXG_COL_VALUE, "");
	exg_row_set(row, EXG_COL_SPREAD, "");
	add_missing(row, EXG_COL_BOUND);
	exg_row_set(row, EXG_COL_PORTS, "");
	exg_row_set(row, EXG_COL_HOLDS, "");
	exg_row_set(row, EXG_COL_METHOD,
	            settings->use_counters && !*exg_row_get(row, EXG_COL_LOOP) ? "pmu" : "clock");
	exg_row_set(row, EXG_COL_CPU, settings->cpu);
	exg_row_set(row, EXG_COL_CPUID, signature());
	exg_row_set(row, EXG_COL_TRIPLE, exg_host_triple());
	EXG_EACH_OF (result, optional_results)
		exg_row_set(row, *result, "");
	for (size_t i = 0; i < settings->event_count; i++)
		exg_row_set(row, exg_column_named(settings->events[i].name), "");
	return wanted && host_has_needs(row);
}

static void set_values(struct exg_row *row, const struct exg_result *result)
{
	int decimals = exg_decimals_for(result->value);
	double unit = pow(10, -decimals);

	exg_row_setf(row, EXG_COL_VALUE, "%.*f", decimals, result->value);
	exg_row_setf(row, EXG_COL_SPREAD, "%.*f", decimals, ceil(result->spread / unit) * unit);
	if (result->pass_cycles > 0)
		exg_row_setf(row, EXG_COL_PASS_CYCLES, "%.*f",
		             exg_decimals_for(result->pass_cycles), result->pass_cycles);
	if (result->floor >= unit)
		exg_row_setf(row, EXG_COL_FLOOR, "%.*f", decimals,
		             floor(result->floor / unit) * unit);
	if (result->range[1] > 0)
		exg_row_setf(row, EXG_COL_RANGE, "%.*f %.*f", decimals, result->range[0], decimals,
		             result->range[1]);
}

/* A bare ud2 or int3 is meant to trap, and the offset says enough of it. */
static void name_trapping_instruction(struct exg_row *row, const struct exg_result *result)
{
	struct exg_span text = instruction_in(row, EXG_COL_ASM, result->trapping_instruction - 1);

	if (text.length && !exg_span_is(text, "ud2") && !exg_span_is(text, "int3"))
		exg_row_setf(row, EXG_COL_REASON, "%s: %.*s", result->reason, (int)text.length,
		             text.text);
}

void exg_record_result(struct exg_row *row, const struct exg_settings *settings,
                       const struct exg_result *result)
{
	static const char *const statuses[EXG_OUTCOME_COUNT] = {
		[EXG_OUTCOME_OK] = "ok",        [EXG_OUTCOME_UNSETTLED] = "noisy",
		[EXG_OUTCOME_SHARED] = "noisy", [EXG_OUTCOME_SKIPPED] = "skipped",
		[EXG_OUTCOME_VOID] = "error",   [EXG_OUTCOME_ERROR] = "error",
	};

	exg_row_set(row, EXG_COL_STATUS, statuses[result->outcome]);
	exg_row_set(row, EXG_COL_REASON, result->reason);
	if (result->inferred)
		exg_row_set(row, EXG_COL_METHOD, "inferred");
	if (result->from_efficiency_core)
		exg_row_set(row, EXG_COL_CORE, "efficiency");
	if (result->trapping_instruction)
		name_trapping_instruction(row, result);
	if (result->outcome > EXG_OUTCOME_SHARED)
		return;
	set_values(row, result);
	exg_row_set(row, EXG_COL_BOUND, result->upper ? "upper" : "exact");
	exg_row_set(row, EXG_COL_PORTS, result->ports);
	exg_row_set(row, EXG_COL_HOLDS, result->holds);
	if (*result->note)
		exg_row_add_note(row, result->note);
	for (size_t i = 0; i < settings->event_count; i++)
		if (!isnan(result->events[i]))
			exg_row_setf(row, exg_column_named(settings->events[i].name), "%.4f",
			             result->events[i]);
}
