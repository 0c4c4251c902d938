#include "report/baseline.h"

#include <stdio.h>
#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "base/utf8.h"
#include "table/table.h"
#include "yaml/scalar.h"

enum { DEEPEST_JSON = 16 };

/* In valid UTF-8, since that is how a JSON report has a name. */
static void make_key(struct exg_baseline *baseline, const struct exg_sample *sample,
                     const char *verdict)
{
	const struct exg_buffer *parts = &baseline->parts;

	exg_sample_key(sample, &baseline->parts);
	exg_key_add(&baseline->parts, sample->cpu, verdict, NULL);
	exg_buffer_clear(&baseline->key);
	for (size_t at = 0; at < parts->length; at += strlen(parts->data + at) + 1)
		exg_key_add(&baseline->key, exg_valid_utf8(parts->data + at), NULL);
}

static bool add_row(struct exg_baseline *baseline, const struct exg_row *row,
                    struct exg_error *error)
{
	const exg_column verdict = exg_column_named("verdict");
	struct exg_sample sample;

	if (!exg_row_has(row, verdict))
		return exg_fail_at(error, exg_row_origin(row),
		                   "a baseline needs a verdict column; make one with exg-report");
	if (!exg_sample_read(&sample, row, &baseline->pool, error))
		return false;
	for (enum exg_verdict known = EXG_HIGH; known <= EXG_LOW; known++)
		if (exg_equal_nocase(exg_row_get(row, verdict), exg_verdict_name(known, false)) ||
		    exg_equal_nocase(exg_row_get(row, verdict), exg_verdict_name(known, true))) {
			make_key(baseline, &sample, exg_verdict_name(known, false));
			exg_map_add(&baseline->known, baseline->key.data, baseline->key.length);
		}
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

struct json_reader {
	struct exg_row *row; /* the members of the object opened last */
	struct exg_origin at;
	struct exg_buffer key;
	bool has_key, is_report;
	int depth;
};

static void take_scalar(struct json_reader *json, const char *text)
{
	exg_column column = EXG_COL_OPCODE;

	json->has_key = !json->has_key;
	if (json->has_key) {
		exg_buffer_clear(&json->key);
		exg_buffer_puts(&json->key, text);
		json->is_report |= json->depth == 1 &&
		                   (exg_equal(text, "rows") || exg_equal(text, "findings"));
	} else if (exg_equal(exg_buffer_text(&json->key), "opcode_name") ||
	           exg_column_find(exg_buffer_text(&json->key), &column)) {
		exg_row_set(json->row, column,
		            column == EXG_COL_VALUE || column == EXG_COL_SPREAD ? "" : text);
	}
}

static bool take_event(struct exg_baseline *baseline, struct json_reader *json,
                       const yaml_event_t *event, struct exg_error *error)
{
	const exg_column verdict = exg_column_named("verdict");

	json->at.line = event->start_mark.line + 1;
	if (event->type == YAML_SCALAR_EVENT) {
		take_scalar(json, (const char *)event->data.scalar.value);
		return true;
	}
	if (event->type == YAML_MAPPING_END_EVENT && exg_row_has(json->row, verdict) &&
	    !add_row(baseline, json->row, error))
		return false;
	exg_row_reset(json->row, json->at);
	json->has_key = false;
	json->depth +=
		event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
	json->depth -=
		event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT;
	return json->depth <= DEEPEST_JSON ||
	       exg_fail_at(error, json->at, "nested deeper than the limit of %d", DEEPEST_JSON);
}

/* The code of an escape like \ud83d, or 0. */
static unsigned escaped_code(const char *text)
{
	char digits[5] = "";
	uint64_t code;

	if (exg_starts_with(text, "\\u"))
		snprintf(digits, sizeof digits, "%.4s", text + 2);
	return strlen(digits) == 4 && exg_parse_unsigned(digits, 16, &code) ? (unsigned)code : 0;
}

/* JSON is YAML but for surrogate pairs, and for characters that YAML allows only as escapes. */
static void rewrite_as_yaml(const char *json, struct exg_buffer *yaml)
{
	enum { ESCAPE = 6, HIGH = 0xd800, LOW = 0xdc00, HALF = 0x3ff };

	for (size_t length; *json; json += length) {
		unsigned code = escaped_code(json), half = code & ~(unsigned)HALF;
		unsigned next = half == HIGH ? escaped_code(json + ESCAPE) : 0;

		if ((next & ~(unsigned)HALF) == LOW) {
			length = 2 * (size_t)ESCAPE;
			exg_buffer_printf(yaml, "\\U%08x",
			                  0x10000 + ((code & HALF) << 10) + (next & HALF));
		} else if (half == HIGH || half == LOW) {
			length = ESCAPE;
			exg_buffer_puts(yaml, "\\ufffd");
		} else if ((length = exg_yaml_unprintable(json, &code)) && code > ' ') {
			exg_buffer_printf(yaml, "\\u%04x", code);
		} else {
			length = *json == '\\' && json[1] ? 2 : 1;
			exg_buffer_add(yaml, json, length);
		}
	}
}

static bool read_json(struct exg_baseline *baseline, const char *name,
                      const struct exg_buffer *text, struct exg_error *error)
{
	struct json_reader json = {.row = exg_row_new(), .at = {name, 0}};
	bool good = true, ended = false;
	struct exg_buffer yaml = {0};
	yaml_parser_t parser;
	yaml_event_t event;

	rewrite_as_yaml(exg_valid_utf8(text->data), &yaml);
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, (const unsigned char *)yaml.data, yaml.length);
	while (good && !ended) {
		if (!yaml_parser_parse(&parser, &event)) {
			json.at.line = parser.problem_mark.line + 1;
			good = exg_fail_at(error, json.at, "not JSON: %s", parser.problem);
			break;
		}
		ended = event.type == YAML_STREAM_END_EVENT;
		good = take_event(baseline, &json, &event, error);
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	exg_row_free(json.row);
	exg_buffer_free(&json.key);
	exg_buffer_free(&yaml);
	return good &&
	       (json.is_report || exg_fail(error, "%s: this JSON is not from exg-report", name));
}

bool exg_baseline_read(struct exg_baseline *baseline, const char *path, struct exg_error *error)
{
	struct exg_input *input = exg_input_open(path, error);
	enum exg_read result = EXG_READ_FAILED;
	struct exg_buffer text = {0};
	struct exg_line line;
	bool good = false;

	while (input && (result = exg_input_line(input, &line, error)) == EXG_READ_OK)
		exg_buffer_printf(&text, "%s%s", line.text, line.terminated ? "\n" : "");
	if (result == EXG_READ_END) {
		const char *start = exg_buffer_text(&text);

		start += strspn(start, " \t\n");
		if (*start == '<')
			exg_fail(error,
			         "%s: HTML cannot be a baseline; use a report in CSV or JSON",
			         path);
		else
			good = (*start == '{' ? read_json : read_table)(baseline, path, &text,
			                                                error);
	}
	exg_input_close(input);
	exg_buffer_free(&text);
	return good;
}

bool exg_baseline_has(struct exg_baseline *baseline, const struct exg_judged *row)
{
	size_t number;

	make_key(baseline, &row->sample, exg_verdict_name(row->verdict, false));
	return exg_map_find(&baseline->known, baseline->key.data, baseline->key.length, &number);
}

void exg_baseline_free(struct exg_baseline *baseline)
{
	exg_map_free(&baseline->known);
	exg_map_free(&baseline->pool);
	exg_buffer_free(&baseline->parts);
	exg_buffer_free(&baseline->key);
}
