#include "yaml/events.h"

#include <string.h>

#include "base/text.h"
#include "yaml/benchmark.h"

enum { MAX_TITLE_LINES = 32 };

static const char *const first_fields[] = {
	"mode",
	"key",
	"cpu_name",
	"llvm_triple",
	"measurements",
	"min_instructions",
	"num_repetitions",
	"error",
	"info",
	"assembled_snippet",
};

static bool is_marker(const char *line, const char *marker)
{
	return exg_starts_with(line, marker) && strchr(" \t", line[3]);
}

static bool opens_document(const char *line)
{
	const char *text = line + strspn(line, " ");

	for (size_t i = 0; i < EXG_COUNT(first_fields); i++) {
		size_t length = strlen(first_fields[i]);

		if (strncasecmp(text, first_fields[i], length) == 0 && text[length] == ':')
			return true;
	}
	return is_marker(line, "---") || exg_starts_with(line, "%YAML") || *text == '{';
}

/* Between documents stand titles, and what llvm-exegesis prints on the same stream. They become
 * empty lines, so that libyaml counts lines as the file does. */
static bool screen_line(struct exg_events *events)
{
	struct exg_line *line = &events->line;

	if (is_marker(line->text, "---"))
		events->document_bytes = 0;
	if (is_marker(line->text, "...")) {
		events->in_document = false;
		events->ends_documents = true;
		return true;
	}
	if (!events->in_document && !opens_document(line->text)) {
		bool is_blank = strchr("#", line->text[strspn(line->text, " \t")]);

		line->length = 0;
		return is_blank || ++events->title_lines <= MAX_TITLE_LINES ||
		       exg_fail_at(
			       &events->error, line->at,
			       "this is not llvm-exegesis's YAML, whose documents begin with ---");
	}
	events->in_document = true;
	events->title_lines = 0;
	events->document_bytes += line->length + 1;
	if (!line->terminated && events->ends_documents)
		return exg_fail_at(&events->error, line->at,
		                   "the last document is cut short; remove it, or end it with ...");
	return events->document_bytes <= EXG_MAX_DOCUMENT_BYTES ||
	       exg_fail_at(&events->error, line->at,
	                   "this document is larger than the limit of %u MiB",
	                   EXG_MAX_DOCUMENT_BYTES >> 20);
}

static bool next_line(struct exg_events *events)
{
	enum exg_read result = exg_input_line(events->input, &events->line, &events->error);

	events->failed =
		result == EXG_READ_FAILED || (result == EXG_READ_OK && !screen_line(events));
	if (result != EXG_READ_OK || events->failed)
		return false;
	events->line.text[events->line.length] = '\n';
	events->unsent = events->line.length + 1;
	return true;
}

static int supply(void *context, unsigned char *buffer, size_t room, size_t *filled)
{
	struct exg_events *events = context;

	for (*filled = 0; *filled < room && !events->failed;) {
		if (!events->unsent &&
		    ((*filled && !exg_input_ready(events->input)) || !next_line(events)))
			break;

		size_t length = events->unsent < room - *filled ? events->unsent : room - *filled;

		memcpy(buffer + *filled,
		       events->line.text + events->line.length + 1 - events->unsent, length);
		*filled += length;
		events->unsent -= length;
	}
	return *filled || !events->failed;
}

void exg_events_open(struct exg_events *events, struct exg_input *input)
{
	*events = (struct exg_events){.input = input};
	yaml_parser_initialize(&events->parser);
	yaml_parser_set_encoding(&events->parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input(&events->parser, supply, events);
}

void exg_events_close(struct exg_events *events)
{
	yaml_event_delete(&events->event);
	yaml_parser_delete(&events->parser);
	exg_input_close(events->input);
}

bool exg_events_next(struct exg_events *events, struct exg_error *error)
{
	const yaml_parser_t *parser = &events->parser;

	yaml_event_delete(&events->event);
	if (yaml_parser_parse(&events->parser, &events->event))
		return true;
	if (events->failed && parser->error == YAML_READER_ERROR) {
		*error = events->error;
		return false;
	}

	/* libyaml checks characters before it counts their lines. */
	struct exg_origin at = {exg_input_name(events->input),
	                        parser->error == YAML_READER_ERROR ? 0
	                                                           : parser->problem_mark.line + 1};

	return exg_fail_at(error, at, "bad YAML: %s%s%s",
	                   parser->problem ? parser->problem : "out of memory",
	                   parser->context ? " " : "", parser->context ? parser->context : "");
}

struct exg_origin exg_events_origin(const struct exg_events *events)
{
	return (struct exg_origin){exg_input_name(events->input),
	                           events->event.start_mark.line + 1};
}
