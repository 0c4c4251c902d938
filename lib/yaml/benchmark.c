#include "yaml/benchmark.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/suggest.h"
#include "base/text.h"
#include "yaml/events.h"

struct exg_benchmark_reader {
	struct exg_events events;
	struct exg_benchmark benchmark;
	struct exg_error *error;
};

struct field;

/* Reads the value that begins at the present event into the member at `target`. */
typedef bool read_value(struct exg_benchmark_reader *reader, const char *name, void *target);
static read_value read_scalar, read_list, read_key, read_measurements, read_counters, read_counter;

struct field {
	const char *name;
	read_value *read;
	size_t offset;
	bool required;
};

#define IN_BENCHMARK(member) offsetof(struct exg_benchmark, member)
#define IN_MEASUREMENT(member) offsetof(struct exg_yaml_measurement, member)

static const struct field document_fields[] = {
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

static const struct field key_fields[] = {
	{"instructions", read_list, IN_BENCHMARK(instructions), true},
	{"config", read_scalar, IN_BENCHMARK(config), false},
	{"register_initial_values", read_list, IN_BENCHMARK(register_initial_values), true},
	{0},
};

static const struct field measurement_fields[] = {
	{"key", read_scalar, IN_MEASUREMENT(key), true},
	{"value", read_scalar, IN_MEASUREMENT(value), true},
	{"per_snippet_value", read_scalar, IN_MEASUREMENT(per_snippet_value), false},
	{"debug_string", read_scalar, IN_MEASUREMENT(debug_string), false},
	{"validation_counters", read_counters, 0, false},
	{0},
};

static const struct field counter_fields[] = {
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

static bool advance(struct exg_benchmark_reader *reader)
{
	return exg_events_next(&reader->events, reader->error);
}

static bool is_at(const struct exg_benchmark_reader *reader, yaml_event_type_t type)
{
	return reader->events.event.type == type;
}

static const char *scalar_text(const struct exg_benchmark_reader *reader)
{
	return (const char *)reader->events.event.data.scalar.value;
}

/* A list or a mapping that is left blank. */
static bool is_at_nothing(const struct exg_benchmark_reader *reader)
{
	return is_at(reader, YAML_SCALAR_EVENT) &&
	       (!*scalar_text(reader) || exg_equal(scalar_text(reader), "~") ||
	        exg_equal(scalar_text(reader), "null"));
}

static bool expect(struct exg_benchmark_reader *reader, yaml_event_type_t type, const char *name)
{
	struct exg_origin at = exg_events_origin(&reader->events);

	if (is_at(reader, type))
		return true;
	if (is_at(reader, YAML_ALIAS_EVENT))
		return exg_fail_at(reader->error, at, "aliases are not read; write %s out in full",
		                   name);
	return exg_fail_at(reader->error, at, "%s must be %s", name,
	                   type == YAML_SCALAR_EVENT           ? "one value, with no deeper nesting"
	                   : type == YAML_SEQUENCE_START_EVENT ? "a list"
	                                                       : "a mapping of fields");
}

static struct exg_scalar keep(struct exg_benchmark_reader *reader, const char *text)
{
	struct exg_scalar scalar = {reader->benchmark.text.length,
	                            exg_events_origin(&reader->events).line};

	exg_buffer_add(&reader->benchmark.text, text, strlen(text) + 1);
	return scalar;
}

static bool read_scalar(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	if (!expect(reader, YAML_SCALAR_EVENT, name))
		return false;
	if (strlen(scalar_text(reader)) != reader->events.event.data.scalar.length)
		return exg_fail_at(reader->error, exg_events_origin(&reader->events),
		                   "%s holds a NUL, which a table cannot", name);
	*(struct exg_scalar *)target = keep(reader, scalar_text(reader));
	return true;
}

static const struct field *find_field(struct exg_benchmark_reader *reader,
                                      const struct field *fields)
{
	for (const struct field *field = fields; field->name; field++)
		if (exg_equal_nocase(scalar_text(reader), field->name))
			return field;

	struct exg_suggestions nearest = {.typed = scalar_text(reader)};

	for (const struct field *field = fields; field->name; field++)
		exg_suggest(&nearest, field->name);
	exg_fail_at(reader->error, exg_events_origin(&reader->events), "unknown key '%.80s'%s",
	            nearest.typed, nearest.count ? exg_suggestions_text(&nearest) : "; remove it");
	return NULL;
}

static bool read_mapping(struct exg_benchmark_reader *reader, const char *name,
                         const struct field *fields, void *target)
{
	struct exg_origin start = exg_events_origin(&reader->events);
	unsigned seen = 0;

	if (!expect(reader, YAML_MAPPING_START_EVENT, name) || !advance(reader))
		return false;
	while (!is_at(reader, YAML_MAPPING_END_EVENT)) {
		const struct field *field = expect(reader, YAML_SCALAR_EVENT, "a key")
		                                    ? find_field(reader, fields)
		                                    : NULL;

		if (!field)
			return false;
		if (seen >> (field - fields) & 1)
			return exg_fail_at(reader->error, exg_events_origin(&reader->events),
			                   "'%s' is given twice; is a --- missing above?",
			                   field->name);
		seen |= 1u << (field - fields);
		if (!advance(reader) ||
		    !field->read(reader, field->name, (char *)target + field->offset) ||
		    !advance(reader))
			return false;
	}
	for (const struct field *field = fields; field->name; field++)
		if (field->required && !(seen >> (field - fields) & 1))
			return exg_fail_at(reader->error, start, "%s lacks the key '%s'", name,
			                   field->name);
	return true;
}

static bool read_sequence(struct exg_benchmark_reader *reader, const char *name,
                          read_value *read_item, void *target)
{
	if (is_at_nothing(reader))
		return true;
	if (!expect(reader, YAML_SEQUENCE_START_EVENT, name) || !advance(reader))
		return false;
	while (!is_at(reader, YAML_SEQUENCE_END_EVENT))
		if (!read_item(reader, "each item", target) || !advance(reader))
			return false;
	return true;
}

static bool append_scalar(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	struct exg_scalars *list = target;

	return read_scalar(reader, name, EXG_PUSH(list));
}

static bool read_list(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	return read_sequence(reader, name, append_scalar, target);
}

static bool read_key(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	return read_mapping(reader, name, key_fields, target);
}

static bool read_counter(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	struct exg_scalars *counters = target;

	*EXG_PUSH(counters) = keep(reader, name);
	return append_scalar(reader, name, counters);
}

static bool read_counters(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	(void)target;
	return is_at_nothing(reader) ||
	       read_mapping(reader, name, counter_fields, &reader->benchmark.counters);
}

static bool append_measurement(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	struct exg_benchmark *benchmark = target;
	struct exg_yaml_measurement measurement = {0};

	if (benchmark->measurements.count == EXG_MAX_MEASUREMENTS)
		return exg_fail_at(reader->error, exg_events_origin(&reader->events),
		                   "more measurements than the limit of %u", EXG_MAX_MEASUREMENTS);
	if (!expect(reader, YAML_MAPPING_START_EVENT, name) ||
	    !read_mapping(reader, "this measurement", measurement_fields, &measurement))
		return false;
	measurement.counters_end = benchmark->counters.count;
	*EXG_PUSH(&benchmark->measurements) = measurement;
	return true;
}

static bool read_measurements(struct exg_benchmark_reader *reader, const char *name, void *target)
{
	return read_sequence(reader, name, append_measurement, target);
}

static void free_benchmark(struct exg_benchmark *benchmark)
{
	exg_buffer_free(&benchmark->text);
	free(benchmark->instructions.items);
	free(benchmark->register_initial_values.items);
	free(benchmark->counters.items);
	free(benchmark->measurements.items);
}

struct exg_benchmark_reader *exg_benchmarks_open(struct exg_input *input)
{
	struct exg_benchmark_reader *reader = exg_alloc(1, sizeof *reader);

	exg_events_open(&reader->events, input);
	return reader;
}

void exg_benchmarks_close(struct exg_benchmark_reader *reader)
{
	exg_events_close(&reader->events);
	free_benchmark(&reader->benchmark);
	free(reader);
}

enum exg_read exg_benchmark_read(struct exg_benchmark_reader *reader,
                                 const struct exg_benchmark **benchmark, struct exg_error *error)
{
	reader->error = error;
	do {
		if (!advance(reader))
			return EXG_READ_FAILED;
		if (is_at(reader, YAML_STREAM_END_EVENT))
			return EXG_READ_END;
	} while (is_at(reader, YAML_STREAM_START_EVENT) ||
	         is_at(reader, YAML_DOCUMENT_START_EVENT) ||
	         is_at(reader, YAML_DOCUMENT_END_EVENT) || is_at_nothing(reader));

	free_benchmark(&reader->benchmark);
	reader->benchmark = (struct exg_benchmark){.at = exg_events_origin(&reader->events)};
	*benchmark = &reader->benchmark;
	return read_mapping(reader, "this document", document_fields, &reader->benchmark)
	               ? EXG_READ_OK
	               : EXG_READ_FAILED;
}
