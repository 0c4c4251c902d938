/* baseline.c: an earlier report, whose disagreements are known. */
#include <jansson.h>

#include "report/parts.h"

/* What the baseline says of one case on one CPU. */
struct exg_baseline_case {
	bool has_verdict[EXG_VERDICT_COUNT];
	/* Of its last row. */
	enum exg_verdict verdict;
	double value, expected;
	bool upper, flawed;
	const char *model_ports;
};

/* In valid UTF-8, since that is how a JSON report has a name. */
static void make_key(struct exg_baseline *baseline, const struct exg_sample *sample)
{
	const struct exg_buffer *parts = &baseline->parts;

	exg_sample_key(sample, &baseline->parts);
	exg_key_add(&baseline->parts, sample->cpu, NULL);
	exg_buffer_clear(&baseline->key);
	for (size_t at = 0; at < parts->length; at += strlen(parts->data + at) + 1)
		exg_key_add(&baseline->key, exg_valid_utf8(parts->data + at), NULL);
}

static enum exg_verdict verdict_named(const char *name)
{
	for (enum exg_verdict verdict = 0; verdict < EXG_VERDICT_COUNT; verdict++)
		if (exg_equal_nocase(name, exg_verdict_name(verdict, false)) ||
		    exg_equal_nocase(name, exg_verdict_name(verdict, true)))
			return verdict;
	return EXG_UNKNOWN;
}

static bool add_row(struct exg_baseline *baseline, const struct exg_row *row,
                    struct exg_error *error)
{
	struct exg_sample sample;
	struct exg_baseline_case *entry;

	if (!exg_row_has(row, EXG_COL_VERDICT))
		return exg_fail_at(error, exg_row_origin(row),
		                   "a baseline needs a verdict column; make one with exg-report");
	if (!exg_sample_read(&sample, row, &baseline->pool, error))
		return false;
	make_key(baseline, &sample);

	const size_t number =
		exg_map_add(&baseline->keys, baseline->key.data, baseline->key.length);

	entry = number < baseline->count ? &baseline->items[number] : EXG_PUSH(baseline);
	entry->verdict = verdict_named(exg_row_get(row, EXG_COL_VERDICT));
	entry->has_verdict[entry->verdict] = true;
	entry->value = sample.value;
	entry->upper = sample.upper;
	entry->flawed = exg_sample_flaw(&sample);
	entry->model_ports = exg_pooled(&baseline->pool, exg_row_get(row, EXG_COL_MODEL_PORTS));
	if (!exg_row_number(row, EXG_COL_MODEL, &entry->expected))
		entry->expected = NAN;
	return true;
}

/* A report of no findings is a header alone. */
static bool read_table(struct exg_baseline *baseline, const char *name,
                       const struct exg_buffer *text, struct exg_error *error)
{
	struct exg_table_reader *reader = exg_table_open_input(
		exg_input_from_memory(name, exg_buffer_text(text), text->length));
	enum exg_read result;
	struct exg_row *row;

	do
		result = exg_table_read(reader, &row, error);
	while (result == EXG_READ_OK && add_row(baseline, row, error));
	if (exg_table_was_empty(reader) && strcasestr(exg_buffer_text(text), "verdict"))
		result = EXG_READ_END;
	exg_table_close(reader);
	return result == EXG_READ_END;
}

static bool add_json_rows(struct exg_baseline *baseline, const char *name, json_t *list,
                          struct exg_error *error)
{
	struct exg_row *row = exg_row_new();
	bool good = true;

	for (size_t i = 0; good && i < json_array_size(list); i++) {
		const char *key;
		json_t *cell;

		exg_row_reset(row, (struct exg_origin){name, 0});
		json_object_foreach (json_array_get(list, i), key, cell) {
			exg_column column = EXG_COL_OPCODE;

			if (!exg_equal(key, "opcode_name") && !exg_column_find(key, &column))
				continue;
			if (json_is_number(cell))
				exg_row_setf(row, column, "%.17g", json_number_value(cell));
			else
				exg_row_set(row, column,
				            json_is_string(cell) ? json_string_value(cell) : "");
		}
		good = add_row(baseline, row, error);
	}
	exg_row_free(row);
	return good;
}

static bool read_json(struct exg_baseline *baseline, const char *name, const char *text,
                      struct exg_error *error)
{
	static const char *const lists[] = {"disagreeing", "matching", "unknown"};
	json_error_t mistake;
	json_t *report = json_loads(exg_valid_utf8(text), JSON_DECODE_INT_AS_REAL, &mistake);
	json_t *rows = json_object_get(report, "rows"),
	       *findings = json_object_get(report, "findings");
	bool good;

	if (!report)
		return exg_fail_at(error, (struct exg_origin){name, (unsigned long)mistake.line},
		                   "not JSON: %s", mistake.text);
	good = json_is_array(rows) || json_is_array(findings)
	               ? add_json_rows(baseline, name, rows, error)
	               : exg_fail(error, "%s: this JSON has no rows or findings from exg-report",
	                          name);
	for (size_t i = 0; i < json_array_size(findings); i++)
		for (size_t k = 0; good && k < EXG_COUNT(lists); k++)
			good = add_json_rows(baseline, name,
			                     json_object_get(json_array_get(findings, i), lists[k]),
			                     error);
	json_decref(report);
	return good;
}

bool exg_baseline_read(struct exg_baseline *baseline, const char *path, struct exg_error *error)
{
	struct exg_input *input = exg_input_open(path, error);
	enum exg_read result = EXG_READ_FAILED;
	EXG_SCOPED(buffer) text = {0};
	struct exg_line line;

	while (input && (result = exg_input_line(input, &line, error)) == EXG_READ_OK)
		exg_buffer_printf(&text, "%s%s", line.text, line.terminated ? "\n" : "");
	exg_input_close(input);
	if (result != EXG_READ_END)
		return false;

	const char first = exg_buffer_text(&text)[strspn(exg_buffer_text(&text), " \t\n")];

	if (first == '<')
		return exg_fail(error, "%s: HTML cannot be a baseline; use a report in CSV or JSON",
		                path);
	return first == '{' ? read_json(baseline, path, text.data, error)
	                    : read_table(baseline, path, &text, error);
}

/* Neither the model nor the measurement has changed, so only exg's way to judge them can have. */
static bool is_newly_judged(const struct exg_baseline_case *entry, const struct exg_report *report,
                            const struct exg_judged *row, struct exg_buffer *scratch)
{
	static const double rounding = 0.005;
	const struct exg_sample *sample = &row->sample;

	return entry->verdict == EXG_UNKNOWN && !entry->flawed && entry->upper == sample->upper &&
	       fabs(entry->expected - row->expected.value) <= rounding &&
	       exg_values_agree(&report->options.tolerance, sample->mode, entry->value,
	                        sample->value, 0) &&
	       exg_equal(entry->model_ports,
	                 exg_field_text(report, row, EXG_FIELD_MODEL_PORTS, scratch));
}

enum exg_novelty exg_baseline_look_up(struct exg_baseline *baseline,
                                      const struct exg_report *report, const struct exg_judged *row,
                                      struct exg_buffer *before)
{
	size_t number;

	make_key(baseline, &row->sample);
	if (!exg_map_find(&baseline->keys, baseline->key.data, baseline->key.length, &number)) {
		exg_buffer_set(before, "the baseline lacks it");
		return EXG_NEW;
	}

	const struct exg_baseline_case *entry = &baseline->items[number];

	exg_buffer_set(before, "the baseline has %s",
	               exg_verdict_name(entry->verdict, report->options.against));
	if (!isnan(entry->value) && !isnan(entry->expected))
		exg_buffer_printf(before, ", %s%.2f against %.2f", entry->upper ? "<=" : "",
		                  entry->value, entry->expected);
	if (entry->has_verdict[row->verdict])
		return EXG_KNOWN;
	return is_newly_judged(entry, report, row, &baseline->key) ? EXG_NEWLY_JUDGED : EXG_NEW;
}

void exg_baseline_free(struct exg_baseline *baseline)
{
	free(baseline->items);
	exg_map_free(&baseline->keys);
	exg_map_free(&baseline->pool);
	exg_buffer_free(&baseline->parts);
	exg_buffer_free(&baseline->key);
}
