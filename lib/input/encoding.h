/* encoding.h: the encodings that text is saved in, and their conversion to UTF-8. */
#ifndef EXG_INPUT_ENCODING_H
#define EXG_INPUT_ENCODING_H

#include "base/buffer.h"

enum exg_encoding { EXG_UTF8, EXG_UTF16_LE, EXG_UTF16_BE };

/* The length of the byte order mark that bytes begin with, and its encoding; or 0. */
size_t exg_encoding_mark(const unsigned char *bytes, size_t length, enum exg_encoding *encoding);
/* For the start of a file that has no mark. */
enum exg_encoding exg_encoding_guess(const unsigned char *bytes, size_t length);

size_t exg_encoding_unit_size(enum exg_encoding encoding);
unsigned exg_encoding_unit(enum exg_encoding encoding, const unsigned char *bytes);

/* Adds the text as valid UTF-8. A byte that is not UTF-8 is taken for Windows-1252. */
void exg_encoding_decode(enum exg_encoding encoding, const unsigned char *bytes, size_t length,
                         struct exg_buffer *utf8);

#endif
