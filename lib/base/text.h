/* text.h: words and numbers. No tool calls setlocale, so the locale changes nothing. */
#ifndef EXG_BASE_TEXT_H
#define EXG_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool exg_equal(const char *a, const char *b);
bool exg_equal_nocase(const char *a, const char *b);
bool exg_starts_with(const char *text, const char *prefix);
bool exg_ends_with(const char *text, const char *suffix);
/* Whether word is one of the space-separated words of list. */
bool exg_has_word(const char *list, const char *word);
/* Cuts white space off both ends, in place. */
char *exg_trim(char *text);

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

#endif
