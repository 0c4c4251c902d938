/* parse.c: a batch's YAML as a list of scalars, by libyaml. */
#include <yaml.h>

#include "yaml/private.h"

struct document_parser {
	yaml_parser_t yaml;
	yaml_event_t event; /* the present one */
	struct exg_batch *batch;
	unsigned measurements; /* of the present document */
};

enum { REQUIRED = 1, LIST = 2, MAPPING = 4, MAY_BE_BLANK = 8 };

#define FIELD(parent, field, name, form) {name, EXG_YAML_##parent, EXG_YAML_##field, form}

static const struct document_field {
	const char *name;
	enum exg_yaml_field parent, field;
	unsigned form;
} fields[] = {
	FIELD(DOCUMENT, MODE, "mode", REQUIRED),
	FIELD(DOCUMENT, KEY, "key", REQUIRED | MAPPING),
	FIELD(DOCUMENT, CPU, "cpu_name", REQUIRED),
	FIELD(DOCUMENT, TRIPLE, "llvm_triple", REQUIRED),
	FIELD(DOCUMENT, MIN_INSTRUCTIONS, "min_instructions", 0),
	FIELD(DOCUMENT, REPETITIONS, "num_repetitions", 0),
	FIELD(DOCUMENT, MEASUREMENT, "measurements", REQUIRED | LIST | MAPPING | MAY_BE_BLANK),
	FIELD(DOCUMENT, ERROR, "error", REQUIRED),
	FIELD(DOCUMENT, INFO, "info", 0),
	FIELD(DOCUMENT, SNIPPET, "assembled_snippet", 0),
	FIELD(KEY, INSTRUCTION, "instructions", REQUIRED | LIST | MAY_BE_BLANK),
	FIELD(KEY, CONFIG, "config", 0),
	FIELD(KEY, REGISTER, "register_initial_values", REQUIRED | LIST | MAY_BE_BLANK),
	FIELD(MEASUREMENT, MEASURED, "key", REQUIRED),
	FIELD(MEASUREMENT, VALUE, "value", REQUIRED),
	FIELD(MEASUREMENT, PER_SNIPPET, "per_snippet_value", 0),
	FIELD(MEASUREMENT, DEBUG_STRING, "debug_string", 0),
	FIELD(MEASUREMENT, COUNTERS, "validation_counters", MAPPING | MAY_BE_BLANK),
	FIELD(COUNTERS, COUNTER, "instructions-retired", 0),
	FIELD(COUNTERS, COUNTER, "l1d-cache-load-misses", 0),
	FIELD(COUNTERS, COUNTER, "l1d-cache-store-misses", 0),
	FIELD(COUNTERS, COUNTER, "l1i-cache-load-misses", 0),
	FIELD(COUNTERS, COUNTER, "data-tlb-load-misses", 0),
	FIELD(COUNTERS, COUNTER, "data-tlb-store-misses", 0),
	FIELD(COUNTERS, COUNTER, "instruction-tlb-load-misses", 0),
	FIELD(COUNTERS, COUNTER, "branch-prediction-misses", 0),
};

static struct exg_origin line_at(const struct document_parser *parser, size_t line)
{
	return (struct exg_origin){parser->batch->at.file, parser->batch->at.line + line};
}

#define refuse(parser, ...) exg_fail_at(&(parser)->batch->error, here(parser), __VA_ARGS__)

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
		line += parser->batch->yaml.data[at] == '\n';
	return exg_fail_at(&parser->batch->error, line_at(parser, line), "bad YAML: %s%s%s",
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
	if (is_at(parser, YAML_ALIAS_EVENT))
		return refuse(parser, "aliases are not read; write %s out in full", name);
	return is_at(parser, type) ||
	       refuse(parser, "%s must be %s", name,
	              type == YAML_SCALAR_EVENT           ? "one value, with no deeper nesting"
	              : type == YAML_SEQUENCE_START_EVENT ? "a list"
	                                                  : "a mapping of fields");
}

static bool read_scalar(struct document_parser *parser, const struct document_field *field,
                        const char *name)
{
	struct exg_buffer *texts = &parser->batch->texts;

	if (!expect(parser, YAML_SCALAR_EVENT, name))
		return false;

	const char *text = scalar_text(parser);

	if (strlen(text) != parser->event.data.scalar.length)
		return refuse(parser, "%s holds a NUL, which a table cannot", name);
	*EXG_PUSH(&parser->batch->scalars) = (struct exg_yaml_scalar){
		field->field, field->name, exg_buffer_store(texts, ""), here(parser).line};
	for (const char *stray; (stray = strstr(text, EXG_STRAY_BYTE)); text = stray + 4) {
		bool is_byte = (unsigned char)stray[2] >= 0xbe;

		exg_buffer_add(texts, text, (size_t)(stray - text) + (is_byte ? 0 : 4));
		if (is_byte)
			exg_buffer_putc(texts, (char)((stray[2] & 3) << 6 | (stray[3] & 0x3f)));
	}
	exg_buffer_puts(texts, text);
	return true;
}

static const struct document_field *find_field(struct document_parser *parser,
                                               enum exg_yaml_field parent)
{
	if (!expect(parser, YAML_SCALAR_EVENT, "a key"))
		return NULL;
	EXG_EACH_OF (field, fields)
		if (field->parent == parent && exg_equal_nocase(scalar_text(parser), field->name))
			return field;

	struct exg_suggestions nearest = {.typed = scalar_text(parser)};

	EXG_EACH_OF (field, fields)
		if (field->parent == parent)
			exg_suggest(&nearest, field->name);
	refuse(parser, "unknown key '%.80s'%s", nearest.typed,
	       nearest.count ? exg_suggestions_text(&nearest) : "; remove it");
	return NULL;
}

static bool read_value(struct document_parser *parser, const struct document_field *field);

static bool read_mapping(struct document_parser *parser, enum exg_yaml_field own, const char *name)
{
	const struct exg_origin start = here(parser);
	bool seen[EXG_COUNT(fields)] = {false};

	if (!expect(parser, YAML_MAPPING_START_EVENT, name) || !advance(parser))
		return false;
	while (!is_at(parser, YAML_MAPPING_END_EVENT)) {
		const struct document_field *field = find_field(parser, own);

		if (field && seen[field - fields])
			return refuse(parser, "'%s' is given twice; is a --- missing above?",
			              field->name);
		if (!field || !advance(parser) || !read_value(parser, field) || !advance(parser))
			return false;
		seen[field - fields] = true;
	}
	EXG_EACH_OF (field, fields)
		if (field->parent == own && field->form & REQUIRED && !seen[field - fields])
			return exg_fail_at(&parser->batch->error, start, "%s lacks the key '%s'",
			                   own == EXG_YAML_MEASUREMENT ? "this measurement" : name,
			                   field->name);
	*EXG_PUSH(&parser->batch->scalars) = (struct exg_yaml_scalar){own, .line = start.line};
	return true;
}

static bool read_item(struct document_parser *parser, const struct document_field *field,
                      const char *name)
{
	if (field->field == EXG_YAML_MEASUREMENT && parser->measurements++ == EXG_MAX_MEASUREMENTS)
		return refuse(parser, "more measurements than the limit of %u",
		              EXG_MAX_MEASUREMENTS);
	return field->form & MAPPING ? read_mapping(parser, field->field, name)
	                             : read_scalar(parser, field, name);
}

static bool read_value(struct document_parser *parser, const struct document_field *field)
{
	if (field->form & MAY_BE_BLANK && is_at_nothing(parser))
		return true;
	if (!(field->form & LIST))
		return read_item(parser, field, field->name);
	if (!expect(parser, YAML_SEQUENCE_START_EVENT, field->name) || !advance(parser))
		return false;
	while (!is_at(parser, YAML_SEQUENCE_END_EVENT))
		if (!read_item(parser, field, "each item") || !advance(parser))
			return false;
	return true;
}

static bool is_between_documents(const struct document_parser *parser)
{
	return is_at(parser, YAML_STREAM_START_EVENT) || is_at(parser, YAML_DOCUMENT_START_EVENT) ||
	       is_at(parser, YAML_DOCUMENT_END_EVENT) || is_at_nothing(parser);
}

void exg_batch_parse(struct exg_batch *batch)
{
	struct document_parser parser = {.batch = batch};
	size_t whole = batch->scalars.count = 0;

	exg_buffer_clear(&batch->texts);
	yaml_parser_initialize(&parser.yaml);
	yaml_parser_set_encoding(&parser.yaml, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&parser.yaml, (unsigned char *)batch->yaml.data,
	                             batch->yaml.length);
	while (advance(&parser) && !is_at(&parser, YAML_STREAM_END_EVENT) &&
	       (is_between_documents(&parser) ||
	        read_mapping(&parser, EXG_YAML_DOCUMENT, "this document"))) {
		whole = batch->scalars.count;
		parser.measurements = 0;
	}
	batch->scalars.count = whole;
	batch->failed |= !is_at(&parser, YAML_STREAM_END_EVENT);
	yaml_event_delete(&parser.event);
	yaml_parser_delete(&parser.yaml);
}
