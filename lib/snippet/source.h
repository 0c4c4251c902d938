/* source.h: a stretch of input that is assembled by itself, as lines of code and comment. */
#ifndef EXG_SNIPPET_SOURCE_H
#define EXG_SNIPPET_SOURCE_H

#include <stdint.h>

#include "base/buffer.h"
#include "input/input.h"
#include "snippet/annotation.h"

struct exg_source_line {
	uint32_t code, comment, arguments; /* into the source's text */
	uint32_t indent;                   /* the blanks before the code */
	enum exg_annotation annotation;
};

struct exg_source {
	struct exg_source_line *items;
	size_t count, capacity;
	struct exg_buffer text;
	struct exg_origin at; /* of the first line */
	size_t *annotated;    /* the lines that have an annotation other than EXG-INST */
	size_t annotated_count, annotated_capacity;
	bool has_header, has_code;
};

/* Lines are counted from 0. Code is trimmed, and a comment keeps its marker. */
const char *exg_source_code(const struct exg_source *source, size_t line);
const char *exg_source_comment(const struct exg_source *source, size_t line);
const char *exg_source_arguments(const struct exg_source *source, size_t line);
struct exg_origin exg_source_origin(const struct exg_source *source, size_t line);
/* Leaves one empty line, whose number is 0. */
void exg_source_make_empty(struct exg_source *source, const char *file);
void exg_source_free(struct exg_source *source);

/* Cuts one file into sources. Start with {.input = ..., .line_by_line = ...}. */
struct exg_source_reader {
	struct exg_input *input;
	bool line_by_line; /* a source ends with each line of code, not at each EXG-SNIPPET */
	struct exg_buffer code, comment; /* of the last line read */
	struct exg_origin at;
	bool in_comment, line_waits;
	bool in_dump; /* whose source lines may begin a comment and lack its end */
};

/* Replaces the source's lines. A source with neither code nor annotation is never returned. */
enum exg_read exg_source_read(struct exg_source_reader *reader, struct exg_source *source,
                              struct exg_error *error);
/* Closes the input too, and leaves the reader zeroed. */
void exg_source_reader_close(struct exg_source_reader *reader);

#endif
