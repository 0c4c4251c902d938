/* words.h: the parts of a line of assembly. */
#ifndef EXG_SNIPPET_WORDS_H
#define EXG_SNIPPET_WORDS_H

#include <stdbool.h>
#include <stddef.h>

#include "isa/names.h"

const char *exg_skip_blanks(const char *text);
const char *exg_skip_labels(const char *code);

/* Of the name or number that the text begins with; 0 for anything else. */
size_t exg_word_length(const char *text);
/* Of a "string" or a 'c' at the start of the text; 1 for any other character. */
size_t exg_literal_length(const char *text);
/* Up to the first semicolon outside such literals. */
size_t exg_statement_length(const char *code);

/* Whether the text's first word is one of the list's, in any letter case. */
bool exg_first_word_in(const char *text, const char *lower_case_list);

/* The register that a word names, without a %. */
struct exg_register exg_register_of_word(const char *word, size_t length);
/* Whether that is a general, vector, mask or MMX register. */
bool exg_is_register_word(const char *word, size_t length);

#endif
