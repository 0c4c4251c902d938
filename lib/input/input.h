/* input.h: the lines of one file. UTF-16 arrives as UTF-8, and all other bytes as they are.
 * Byte order marks and CRLF or CR line ends never reach the caller.
 *
 *	while (exg_input_line(input, &line, &error) == EXG_READ_OK)
 *		printf("%s:%lu: %s\n", line.at.file, line.at.line, line.text);
 */
#ifndef EXG_INPUT_INPUT_H
#define EXG_INPUT_INPUT_H

#include "base/base.h"

#define EXG_MAX_LINE_BYTES (16u << 20)

struct exg_input;

struct exg_line {
	char *text; /* without its line end; the caller may change it; valid until the next call */
	size_t length;
	struct exg_origin at;
	bool terminated; /* false for a last line with no line end */
};

/* "-" is stdin. NULL on failure. */
struct exg_input *exg_input_open(const char *path, struct exg_error *error);
/* Reads a copy of the bytes as if they were the file `name`. */
struct exg_input *exg_input_from_memory(const char *name, const void *bytes, size_t length);
void exg_input_close(struct exg_input *input); /* accepts NULL */

/* Flushes stdout before it waits for a writer, so that a pipeline streams. */
enum exg_read exg_input_line(struct exg_input *input, struct exg_line *line,
                             struct exg_error *error);
/* Whether the next line, or the end, can be had without waiting for a writer. */
bool exg_input_ready(struct exg_input *input);
/* The bytes not yet read, followed by a NUL: at least `wanted`, unless the input ends first.
 * Consumes nothing, and is valid until the next call. */
const char *exg_input_peek(struct exg_input *input, size_t wanted, size_t *length);
/* The same for all of a binary file; NULL if it has more bytes than the limit. */
const char *exg_input_whole(struct exg_input *input, size_t limit, size_t *length);

const char *exg_input_name(const struct exg_input *input);
bool exg_input_is_utf16(const struct exg_input *input);
/* Whether a mark, UTF-16 or a CR has shown that another program saved the file. */
bool exg_input_was_resaved(const struct exg_input *input);

/* What the start of the input looks like, so that input for another tool can be named. */
enum exg_input_kind {
	EXG_INPUT_EMPTY,
	EXG_INPUT_TABLE,
	EXG_INPUT_ASSEMBLY,
	EXG_INPUT_YAML,
	EXG_INPUT_BINARY,
	EXG_INPUT_UNKNOWN,
};

/* Consumes nothing. It waits only for the first bytes, so that a pipeline streams. */
enum exg_input_kind exg_input_kind(struct exg_input *input);
/* The same, but it waits for the lines below comments and titles. */
enum exg_input_kind exg_input_await_kind(struct exg_input *input);

#endif
