/* events.h: libyaml's events from an input, with titles left out and the size of a document
 * bounded. */
#ifndef EXG_YAML_EVENTS_H
#define EXG_YAML_EVENTS_H

#include <yaml.h>

#include "input/input.h"

struct exg_events {
	yaml_event_t event; /* the present one */
	yaml_parser_t parser;
	struct exg_input *input;
	struct exg_line line;
	size_t unsent; /* of the line and its newline */
	size_t document_bytes;
	unsigned title_lines;
	bool in_document, ends_documents, failed;
	struct exg_error error;
};

/* Takes over the input. The struct must not move afterwards. */
void exg_events_open(struct exg_events *events, struct exg_input *input);
void exg_events_close(struct exg_events *events);
bool exg_events_next(struct exg_events *events, struct exg_error *error);
struct exg_origin exg_events_origin(const struct exg_events *events);

#endif
