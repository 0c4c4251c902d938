/* utf8.h: cells hold whatever bytes their file had, but JSON, HTML and YAML must be UTF-8. */
#ifndef EXG_BASE_UTF8_H
#define EXG_BASE_UTF8_H

#include <stddef.h>

/* How many of the text's first bytes are well-formed UTF-8. */
size_t exg_utf8_span(const char *text);
/* The text itself if it is UTF-8. Else a copy, valid until the next call, with U+FFFD for each
 * byte that is not. */
const char *exg_valid_utf8(const char *text);

#endif
