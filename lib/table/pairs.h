/* pairs.h: cells that list key=value words, such as ports and regs. */
#ifndef EXG_TABLE_PAIRS_H
#define EXG_TABLE_PAIRS_H

#include "base/buffer.h"

/* Both parts point into the cell. value is empty when the word has no equals sign. */
struct exg_pair_text {
	const char *key, *value;
	size_t key_length, value_length;
};

/* Takes the next word from *rest; false at the end. */
bool exg_pairs_next(const char **rest, struct exg_pair_text *pair);
/* The first word with that key. */
bool exg_pairs_find(const char *cell, const char *key, size_t key_length,
                    struct exg_pair_text *pair);
/* False unless the value is one finite number. */
bool exg_pair_number(const struct exg_pair_text *pair, double *number);

/* Free text as a key or value: spaces, controls, '=', ',' and '%' become %XX, and back. */
void exg_pairs_escape(struct exg_buffer *out, const char *text);
void exg_pairs_unescape(struct exg_buffer *out, const char *text, size_t length);

#endif
