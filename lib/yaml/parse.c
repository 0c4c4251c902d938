/* parse.c: a batch's YAML to benchmarks, by libyaml. */
#include <yaml.h>

#include "yaml/private.h"

enum { USUAL_TEXT_BYTES = 512 };

struct document_parser {
	yaml_parser_t yaml;
	yaml_event_t event; /* the present one */
	const char *text;
	struct exg_origin start;
	struct exg_benchmark benchmark;
	struct exg_error *error;
};

struct document_field;

/* Reads the value that begins at the present event into the member at `target`. */
typedef bool read_value(struct document_parser *parser, const char *name, void *target);
static read_value read_scalar, read_list, read_key, read_measurements, read_counters, read_counter;

struct document_field {
	const char *name;
	read_value *read;
	size_t offset;
	bool required;
};

#define IN_BENCHMARK(member) offsetof(struct exg_benchmark, member)
#define IN_MEASUREMENT(member) offsetof(struct exg_yaml_measurement, member)

static const struct document_field document_fields[] = {
	{"mode", read_scalar, IN_BENCHMARK(mode), true},
	{"key", read_key, 0, true},
	{"cpu_name", read_scalar, IN_BENCHMARK(cpu_name), true},
	{"llvm_triple", read_scalar, IN_BENCHMARK(llvm_triple), true},
	{"min_instructions", read_scalar, IN_BENCHMARK(min_instructions), false},
	{"num_repetitions", read_scalar, IN_BENCHMARK(num_repetitions), false},
	{"measurements", read_measurements, 0, true},
	{"error", read_scalar, IN_BENCHMARK(error), true},
	{"info", read_scalar, IN_BENCHMARK(info), false},
	{"assembled_snippet", read_scalar, IN_BENCHMARK(assembled_snippet), false},
	{0},
};

static const struct document_field key_fields[] = {
	{"instructions", read_list, IN_BENCHMARK(instructions), true},
	{"config", read_scalar, IN_BENCHMARK(config), false},
	{"register_initial_values", read_list, IN_BENCHMARK(register_initial_values), true},
	{0},
};

static const struct document_field measurement_fields[] = {
	{"key", read_scalar, IN_MEASUREMENT(key), true},
	{"value", read_scalar, IN_MEASUREMENT(value), true},
	{"per_snippet_value", read_scalar, IN_MEASUREMENT(per_snippet_value), false},
	{"debug_string", read_scalar, IN_MEASUREMENT(debug_string), false},
	{"validation_counters", read_counters, 0, false},
	{0},
};

static const struct document_field counter_fields[] = {
	{"instructions-retired", read_counter, 0, false},
	{"l1d-cache-load-misses", read_counter, 0, false},
	{"l1d-cache-store-misses", read_counter, 0, false},
	{"l1i-cache-load-misses", read_counter, 0, false},
	{"data-tlb-load-misses", read_counter, 0, false},
	{"data-tlb-store-misses", read_counter, 0, false},
	{"instruction-tlb-load-misses", read_counter, 0, false},
	{"branch-prediction-misses", read_counter, 0, false},
	{0},
};

static struct exg_origin line_at(const struct document_parser *parser, size_t line)
{
	return (struct exg_origin){parser->start.file, parser->start.line + line};
}

static struct exg_origin here(const struct document_parser *parser)
{
	return line_at(parser, parser->event.start_mark.line);
}

static bool advance(struct document_parser *parser)
{
	const yaml_parser_t *yaml = &parser->yaml;

	yaml_event_delete(&parser->event);
	if (yaml_parser_parse(&parser->yaml, &parser->event))
		return true;

	size_t line = yaml->problem_mark.line;

	/* libyaml checks characters before it counts their lines. */
	for (size_t at = 0; yaml->error == YAML_READER_ERROR && at < yaml->problem_offset; at++)
		line += parser->text[at] == '\n';
	return exg_fail_at(parser->error, line_at(parser, line), "bad YAML: %s%s%s",
	                   yaml->problem ? yaml->problem : "out of memory",
	                   yaml->context ? " " : "", yaml->context ? yaml->context : "");
}

static bool is_at(const struct document_parser *parser, yaml_event_type_t type)
{
	return parser->event.type == type;
}

static const char *scalar_text(const struct document_parser *parser)
{
	return (const char *)parser->event.data.scalar.value;
}

/* A list or a mapping that is left blank. */
static bool is_at_nothing(const struct document_parser *parser)
{
	return is_at(parser, YAML_SCALAR_EVENT) &&
	       (!*scalar_text(parser) || exg_equal(scalar_text(parser), "~") ||
	        exg_equal(scalar_text(parser), "null"));
}

static bool expect(struct document_parser *parser, yaml_event_type_t type, const char *name)
{
	struct exg_origin at = here(parser);

	if (is_at(parser, type))
		return true;
	if (is_at(parser, YAML_ALIAS_EVENT))
		return exg_fail_at(parser->error, at, "aliases are not read; write %s out in full",
		                   name);
	return exg_fail_at(parser->error, at, "%s must be %s", name,
	                   type == YAML_SCALAR_EVENT           ? "one value, with no deeper nesting"
	                   : type == YAML_SEQUENCE_START_EVENT ? "a list"
	                                                       : "a mapping of fields");
}

static struct exg_scalar keep(struct document_parser *parser, const char *text)
{
	struct exg_scalar scalar = {parser->benchmark.text.length, here(parser).line};

	for (const char *stray; (stray = strstr(text, EXG_STRAY_BYTE)); text = stray + 4) {
		bool is_byte = (unsigned char)stray[2] >= 0xbe;

		exg_buffer_add(&parser->benchmark.text, text,
		               (size_t)(stray - text) + (is_byte ? 0 : 4));
		if (is_byte)
			exg_buffer_putc(&parser->benchmark.text,
			                (char)((stray[2] & 3) << 6 | (stray[3] & 0x3f)));
	}
	exg_buffer_add(&parser->benchmark.text, text, strlen(text) + 1);
	return scalar;
}

static bool read_scalar(struct document_parser *parser, const char *name, void *target)
{
	if (!expect(parser, YAML_SCALAR_EVENT, name))
		return false;
	if (strlen(scalar_text(parser)) != parser->event.data.scalar.length)
		return exg_fail_at(parser->error, here(parser),
		                   "%s holds a NUL, which a table cannot", name);
	*(struct exg_scalar *)target = keep(parser, scalar_text(parser));
	return true;
}

static const struct document_field *find_field(struct document_parser *parser,
                                               const struct document_field *fields)
{
	for (const struct document_field *field = fields; field->name; field++)
		if ((*scalar_text(parser) | 0x20) == *field->name &&
		    exg_equal_nocase(scalar_text(parser), field->name))
			return field;

	struct exg_suggestions nearest = {.typed = scalar_text(parser)};

	for (const struct document_field *field = fields; field->name; field++)
		exg_suggest(&nearest, field->name);
	exg_fail_at(parser->error, here(parser), "unknown key '%.80s'%s", nearest.typed,
	            nearest.count ? exg_suggestions_text(&nearest) : "; remove it");
	return NULL;
}

static bool read_mapping(struct document_parser *parser, const char *name,
                         const struct document_field *fields, void *target)
{
	struct exg_origin start = here(parser);
	unsigned seen = 0;

	if (!expect(parser, YAML_MAPPING_START_EVENT, name) || !advance(parser))
		return false;
	while (!is_at(parser, YAML_MAPPING_END_EVENT)) {
		const struct document_field *field = expect(parser, YAML_SCALAR_EVENT, "a key")
		                                             ? find_field(parser, fields)
		                                             : NULL;

		if (!field)
			return false;
		if (seen >> (field - fields) & 1)
			return exg_fail_at(parser->error, here(parser),
			                   "'%s' is given twice; is a --- missing above?",
			                   field->name);
		seen |= 1u << (field - fields);
		if (!advance(parser) ||
		    !field->read(parser, field->name, (char *)target + field->offset) ||
		    !advance(parser))
			return false;
	}
	for (const struct document_field *field = fields; field->name; field++)
		if (field->required && !(seen >> (field - fields) & 1))
			return exg_fail_at(parser->error, start, "%s lacks the key '%s'", name,
			                   field->name);
	return true;
}

static bool read_sequence(struct document_parser *parser, const char *name, read_value *read_item,
                          void *target)
{
	if (is_at_nothing(parser))
		return true;
	if (!expect(parser, YAML_SEQUENCE_START_EVENT, name) || !advance(parser))
		return false;
	while (!is_at(parser, YAML_SEQUENCE_END_EVENT))
		if (!read_item(parser, "each item", target) || !advance(parser))
			return false;
	return true;
}

static bool append_scalar(struct document_parser *parser, const char *name, void *target)
{
	struct exg_scalars *list = target;

	return read_scalar(parser, name, EXG_PUSH(list));
}

static bool read_list(struct document_parser *parser, const char *name, void *target)
{
	return read_sequence(parser, name, append_scalar, target);
}

static bool read_key(struct document_parser *parser, const char *name, void *target)
{
	return read_mapping(parser, name, key_fields, target);
}

static bool read_counter(struct document_parser *parser, const char *name, void *target)
{
	struct exg_scalars *counters = target;

	*EXG_PUSH(counters) = keep(parser, name);
	return append_scalar(parser, name, counters);
}

static bool read_counters(struct document_parser *parser, const char *name, void *target)
{
	(void)target;
	return is_at_nothing(parser) ||
	       read_mapping(parser, name, counter_fields, &parser->benchmark.counters);
}

static bool append_measurement(struct document_parser *parser, const char *name, void *target)
{
	struct exg_benchmark *benchmark = target;
	struct exg_yaml_measurement measurement = {0};

	if (benchmark->measurements.count == EXG_MAX_MEASUREMENTS)
		return exg_fail_at(parser->error, here(parser),
		                   "more measurements than the limit of %u", EXG_MAX_MEASUREMENTS);
	if (!expect(parser, YAML_MAPPING_START_EVENT, name) ||
	    !read_mapping(parser, "this measurement", measurement_fields, &measurement))
		return false;
	measurement.counters_end = benchmark->counters.count;
	*EXG_PUSH(&benchmark->measurements) = measurement;
	return true;
}

static bool read_measurements(struct document_parser *parser, const char *name, void *target)
{
	return read_sequence(parser, name, append_measurement, target);
}

static bool is_between_documents(const struct document_parser *parser)
{
	return is_at(parser, YAML_STREAM_START_EVENT) || is_at(parser, YAML_DOCUMENT_START_EVENT) ||
	       is_at(parser, YAML_DOCUMENT_END_EVENT) || is_at_nothing(parser);
}

static bool read_documents(struct document_parser *parser, struct exg_batch *batch)
{
	while (advance(parser)) {
		if (is_at(parser, YAML_STREAM_END_EVENT))
			return true;
		if (is_between_documents(parser))
			continue;
		parser->benchmark = (struct exg_benchmark){.at = here(parser)};
		parser->benchmark.text.data =
			exg_grow(NULL, &parser->benchmark.text.capacity, USUAL_TEXT_BYTES, 1);
		if (!read_mapping(parser, "this document", document_fields, &parser->benchmark)) {
			exg_benchmark_free(&parser->benchmark);
			return false;
		}
		*EXG_PUSH(&batch->benchmarks) = parser->benchmark;
	}
	return false;
}

void exg_batch_parse(struct exg_batch *batch)
{
	struct document_parser parser = {
		.start = batch->at, .text = exg_buffer_text(&batch->yaml), .error = &batch->error};

	yaml_parser_initialize(&parser.yaml);
	yaml_parser_set_encoding(&parser.yaml, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&parser.yaml, (const unsigned char *)parser.text,
	                             batch->yaml.length);
	batch->failed |= !read_documents(&parser, batch);
	yaml_event_delete(&parser.event);
	yaml_parser_delete(&parser.yaml);
}
