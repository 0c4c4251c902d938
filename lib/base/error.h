/* error.h: how lib reports a failure to the tool that prints it. */
#ifndef EXG_BASE_ERROR_H
#define EXG_BASE_ERROR_H

#include <stdbool.h>

#define EXG_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define EXG_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Reads "file:line: what is wrong; what to do". The tool adds its own name. */
struct exg_error {
	char text[768];
};

/* Where a record came from. file lives as long as the process; line is 0 when unknown. */
struct exg_origin {
	const char *file;
	unsigned long line;
};

/* What a reader returns. */
enum exg_read { EXG_READ_FAILED = -1, EXG_READ_END = 0, EXG_READ_OK = 1 };

/* Both fill in the error and return false, so that a caller can `return exg_fail(...)`. */
bool exg_fail(struct exg_error *error, const char *format, ...) EXG_PRINTF(2, 3);
bool exg_fail_at(struct exg_error *error, struct exg_origin at, const char *format, ...)
	EXG_PRINTF(3, 4);

#endif
