/* cell.h: the words of a cell, and the fields of a word. */
#ifndef EXG_JOB_CELL_H
#define EXG_JOB_CELL_H

#include "base/base.h"

struct exg_span {
	const char *text;
	size_t length;
};

struct exg_span exg_span_of(const char *text);
/* Takes the next space-separated word off the cell. False at its end. */
bool exg_cell_word(const char **cell, struct exg_span *word);
/* Takes what precedes the separator, or all that is left, off the word. */
struct exg_span exg_span_field(struct exg_span *word, char separator);
bool exg_span_is(struct exg_span span, const char *text); /* in any letter case */
bool exg_span_number(struct exg_span span, int base, uint64_t most, uint64_t *value);
/* Reads "COLUMN: bad entry 'WORD'; expected FORM", and returns false. */
bool exg_cell_refuse(struct exg_error *error, const char *column, struct exg_span word,
                     const char *form);

#endif
