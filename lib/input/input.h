/* input.h: the lines of one file, as UTF-8, however the file was saved.
 * A BOM, UTF-16 and CRLF or CR line ends never reach the caller. */
#ifndef EXG_INPUT_INPUT_H
#define EXG_INPUT_INPUT_H

#include <stddef.h>

#include "base/error.h"

#define EXG_MAX_LINE_BYTES (16u << 20)

struct exg_input;

struct exg_line {
	char *text; /* without its line end; the caller may change it; valid until the next read */
	size_t length;
	struct exg_origin at;
	bool terminated; /* false for a last line with no line end */
};

/* "-" is stdin. NULL on failure. */
struct exg_input *exg_input_open(const char *path, struct exg_error *error);
/* Reads a copy of the bytes as if they were the file `name`; for tests and fuzzers. */
struct exg_input *exg_input_from_memory(const char *name, const void *bytes, size_t length);
void exg_input_close(struct exg_input *input); /* accepts NULL */

/* Flushes stdout before it waits for a writer, so that a pipeline streams. */
enum exg_read exg_input_line(struct exg_input *input, struct exg_line *line,
                             struct exg_error *error);
/* Whether the next line, or the end, can be had without waiting for a writer. */
bool exg_input_ready(struct exg_input *input);
const char *exg_input_name(const struct exg_input *input);
/* Whether a BOM, UTF-16 or a CR has shown that another program saved the file. */
bool exg_input_was_resaved(const struct exg_input *input);

/* What the start of the input looks like, so that input for another stage can be named. */
enum exg_input_kind {
	EXG_INPUT_EMPTY,
	EXG_INPUT_TABLE,
	EXG_INPUT_ASSEMBLY,
	EXG_INPUT_YAML,
	EXG_INPUT_BINARY,
	EXG_INPUT_UNKNOWN,
};

/* Consumes nothing. Call it before the first line is read. It waits only for the first line that
 * is not blank, so that a pipeline streams. */
enum exg_input_kind exg_input_kind(struct exg_input *input);
/* The same, but it waits for the lines below a title. */
enum exg_input_kind exg_input_await_kind(struct exg_input *input);

#endif
