/* base.h: what every module uses: the standard library, errors, memory, buffers, maps and words.
 *
 *	struct exg_buffer names = {0};
 *
 *	for (size_t i = 0; i < count; i++)
 *		if (exg_map_is_new(&seen, opcodes[i]))
 *			exg_buffer_join(&names, ", ", "%s", opcodes[i]);
 *	return !names.length || exg_fail_at(error, at, "unknown opcodes: %s", names.data);
 */
#ifndef EXG_BASE_BASE_H
#define EXG_BASE_BASE_H

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

__BEGIN_DECLS

#define EXG_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define EXG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* -1, 0 or 1, as qsort wants it. */
#define EXG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int exg_compare_doubles(const void *a, const void *b)
{
	return EXG_COMPARE(*(const double *)a, *(const double *)b);
}

static inline int exg_compare_uint64s(const void *a, const void *b)
{
	return EXG_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* error.c: how lib reports a failure, or something doubtful, to the tool that prints it. */

/* Reads "file:line: what is wrong; what to do". The tool adds its own name. */
struct exg_error {
	char text[768];
};

/* Where a record came from. file lives as long as the process; line is 0 when unknown. */
struct exg_origin {
	const char *file;
	unsigned long line;
};

enum exg_read { EXG_READ_FAILED = -1, EXG_READ_END = 0, EXG_READ_OK = 1 };

/* Both fill in the error and return false, so that a caller can `return exg_fail(...)`. */
bool exg_fail(struct exg_error *error, const char *format, ...) EXG_PRINTF(2, 3);
bool exg_fail_at(struct exg_error *error, struct exg_origin at, const char *format, ...)
	EXG_PRINTF(3, 4);
/* Each puts its context and ": " before what the error already says, and returns false. */
bool exg_prefix(struct exg_error *error, const char *context);
bool exg_locate(struct exg_error *error, struct exg_origin at);
/* Warnings are dropped until there is a handler. exg_cli_start sets one that prints them. */
void exg_on_warning(void (*handler)(const char *text));
void exg_warn(const char *format, ...) EXG_PRINTF(1, 2);
void exg_warn_at(struct exg_origin at, const char *text);

/* alloc.c: running out of memory ends the process, so none of these returns NULL. */

#define EXG_NEVER_NULL __attribute__((returns_nonnull))

void *exg_alloc(size_t count, size_t size) EXG_NEVER_NULL; /* zeroed */
void *exg_realloc(void *old, size_t count, size_t size) EXG_NEVER_NULL;
char *exg_strdup(const char *text) EXG_NEVER_NULL;
char *exg_strndup(const char *text, size_t length) EXG_NEVER_NULL;
/* Returns items with room for at least `needed`; new room is zeroed. */
void *exg_grow(void *items, size_t *capacity, size_t needed, size_t size) EXG_NEVER_NULL;

/* A growing array, which is empty when zeroed. */
#define EXG_LIST(type)                                                                             \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}
/* Appends one item to a struct with those three members, and points at it. */
#define EXG_PUSH(list)                                                                             \
	((list)->items = exg_grow((list)->items, &(list)->capacity, (list)->count + 1,             \
	                          sizeof *(list)->items),                                          \
	 &(list)->items[(list)->count++])
/* Points `item` at each item of such a struct in turn. The loop must not add any. */
#define EXG_EACH(item, list)                                                                       \
	for (__auto_type(item) = (list)->items;                                                    \
	     (list)->count && (item) < (list)->items + (list)->count; (item)++)
/* The same for each element of an array. */
#define EXG_EACH_OF(item, array)                                                                   \
	for (__auto_type(item) = (array); (item) < (array) + EXG_COUNT(array); (item)++)

/* Local variables that are freed when their block ends:
 *
 *	EXG_SCOPED(buffer) text = {0};                    by exg_buffer_free
 *	EXG_AUTOFREE char *copy = exg_strdup(name);       a pointer, or a list with its items first
 */
#define EXG_SCOPED(kind) __attribute__((cleanup(exg_##kind##_free))) struct exg_##kind
#define EXG_AUTOFREE __attribute__((cleanup(exg_free_variable)))
void exg_free_variable(const void *variable);

/* buffer.c: a growing run of bytes, always followed by a NUL. A zeroed buffer is empty. */

struct exg_buffer {
	char *data; /* NULL until something is added */
	size_t length, capacity;
};

void exg_buffer_add(struct exg_buffer *buffer, const void *bytes, size_t length);
void exg_buffer_puts(struct exg_buffer *buffer, const char *text);
void exg_buffer_putc(struct exg_buffer *buffer, char c);
void exg_buffer_printf(struct exg_buffer *buffer, const char *format, ...) EXG_PRINTF(2, 3);
void exg_buffer_vprintf(struct exg_buffer *buffer, const char *format, va_list args)
	EXG_PRINTF(2, 0);
/* Replaces the text, and returns it. No argument may lie in the buffer. */
char *exg_buffer_set(struct exg_buffer *buffer, const char *format, ...) EXG_PRINTF(2, 3);
/* Each adds the separator unless the buffer is empty. The last two then add an item. */
void exg_buffer_separate(struct exg_buffer *buffer, const char *separator);
void exg_buffer_put_item(struct exg_buffer *buffer, const char *separator, const char *text);
void exg_buffer_join(struct exg_buffer *buffer, const char *separator, const char *format, ...)
	EXG_PRINTF(3, 4);
/* Adds the bytes through tolower or toupper. */
void exg_buffer_put_cased(struct exg_buffer *buffer, const char *text, size_t length,
                          int (*recase)(int));
/* For a buffer of many texts: ends the last one, adds this one, and returns its offset. The text at
 * offset 0 is empty. */
size_t exg_buffer_store(struct exg_buffer *buffer, const char *text);
/* Two lower-case digits for each byte. */
void exg_buffer_put_hex(struct exg_buffer *buffer, const void *bytes, size_t length);
/* Adds the bytes that the digits spell. False for an odd count or another character. */
bool exg_buffer_add_from_hex(struct exg_buffer *buffer, const char *digits, size_t length);

const char *exg_buffer_text(const struct exg_buffer *buffer); /* never NULL */
void exg_buffer_truncate(struct exg_buffer *buffer, size_t length);
void exg_buffer_drop_front(struct exg_buffer *buffer, size_t length);
void exg_buffer_clear(struct exg_buffer *buffer); /* keeps the memory */
void exg_buffer_free(struct exg_buffer *buffer);

/* map.c: numbers distinct byte strings 0, 1, 2, ... in order of first appearance. Keep what belongs
 * to a key in an array beside it. A zeroed map is empty. */

struct exg_map_key {
	char *bytes; /* a copy, followed by a NUL */
	size_t length;
	uint64_t hash;
};

struct exg_map {
	struct exg_map_key *items;
	size_t count, capacity;
	uint32_t *slots; /* a key's number plus one, or 0 */
	size_t slot_count;
};

/* The key's number; a new key gets the old count. */
size_t exg_map_add(struct exg_map *map, const void *key, size_t length);
/* Adds the text as a key, and says whether the map lacked it. */
bool exg_map_is_new(struct exg_map *map, const char *text);
bool exg_map_find(const struct exg_map *map, const void *key, size_t length, size_t *number);
void exg_map_free(struct exg_map *map); /* leaves it empty */

/* text.c: words and numbers. No tool calls setlocale, so the locale changes nothing. */

bool exg_equal(const char *a, const char *b);
bool exg_equal_nocase(const char *a, const char *b);
bool exg_starts_with(const char *text, const char *prefix);
bool exg_starts_nocase(const char *text, const char *prefix);
bool exg_ends_with(const char *text, const char *suffix);
/* Whether word is one of the space-separated words of list. */
bool exg_has_word(const char *list, const char *word);
/* Cuts white space off both ends, in place. */
char *exg_trim(char *text);
/* The ending of a noun that is counted: "" or "s". */
const char *exg_plural(size_t count);

#define EXG_HEX_DIGITS "0123456789abcdefABCDEF"

int exg_hex_digit(char c); /* -1 for any other character */
/* The whole text must be the number: no sign, no padding. Base 16 allows a leading 0x. */
bool exg_parse_unsigned(const char *text, int base, uint64_t *value);
/* The whole text must be one finite number. */
bool exg_parse_double(const char *text, double *value);

/* A number for a message, as in printf("%s", exg_figure(cycles, 3).text): that many significant
 * digits, but every digit before the point, no last zeros after it, and never an exponent. */
struct exg_figure {
	char text[48];
};

struct exg_figure exg_figure(double number, int digits);

/* utf8.c: cells hold whatever bytes their file had, but JSON, HTML and YAML must be UTF-8. */

/* How many of the text's first bytes are well-formed UTF-8. */
size_t exg_utf8_span(const char *text);
/* The text itself if it is UTF-8. Else a copy, valid until the next call, with U+FFFD for each
 * byte that is not. */
const char *exg_valid_utf8(const char *text);

/* suggest.c: the known names nearest to a mistyped one. Start with {.typed = word}, offer every
 * known name, then take the text. */

enum { EXG_SUGGESTIONS = 3 };

struct exg_suggestions {
	const char *typed;
	const char *names[EXG_SUGGESTIONS];
	size_t distances[EXG_SUGGESTIONS];
	size_t count;
	char text[256];
};

void exg_suggest(struct exg_suggestions *nearest, const char *name); /* keeps the pointer */
/* "; did you mean A, B or C?", or "" when nothing is near. */
const char *exg_suggestions_text(struct exg_suggestions *nearest);

/* mode.c: the three things that exg measures. */

enum exg_mode { EXG_LATENCY, EXG_INVERSE_THROUGHPUT, EXG_UOPS, EXG_MODE_COUNT };

#define EXG_ALL_MODES ((1u << EXG_MODE_COUNT) - 1)

const char *exg_mode_name(enum exg_mode mode);
/* Any letter case; "throughput" is a synonym. The error suggests the nearest name. */
bool exg_mode_parse(const char *name, enum exg_mode *mode, struct exg_error *error);
/* Adds a comma-separated list to a set that has bit 1 << mode for each member. */
bool exg_modes_parse(const char *list, unsigned *modes, struct exg_error *error);

/* Seconds on that clock; 0 if it cannot be read. */
static inline double exg_seconds(clockid_t clock)
{
	struct timespec now = {0, 0};

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Seconds on a clock that only moves forward. */
static inline double exg_now(void)
{
	return exg_seconds(CLOCK_MONOTONIC);
}

/* Random-looking bits that depend on the seed alone, so that runs repeat. */
static inline uint64_t exg_scramble(uint64_t seed)
{
	for (int round = 0; round < 2; round++) {
		seed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
		seed ^= seed >> 32;
	}
	return seed;
}

__END_DECLS

#endif
