/* buffer.h: a growing run of bytes, always followed by a NUL. A zeroed buffer is empty. */
#ifndef EXG_BASE_BUFFER_H
#define EXG_BASE_BUFFER_H

#include <stddef.h>

#include "base/error.h"

struct exg_buffer {
	char *data; /* NULL until something is added */
	size_t length, capacity;
};

void exg_buffer_add(struct exg_buffer *buffer, const void *bytes, size_t length);
void exg_buffer_puts(struct exg_buffer *buffer, const char *text);
void exg_buffer_putc(struct exg_buffer *buffer, char c);
void exg_buffer_printf(struct exg_buffer *buffer, const char *format, ...) EXG_PRINTF(2, 3);
/* Adds the separator unless the buffer is empty. */
void exg_buffer_separate(struct exg_buffer *buffer, const char *separator);
/* Two lower-case digits for each byte. */
void exg_buffer_put_hex(struct exg_buffer *buffer, const void *bytes, size_t length);
/* Adds the bytes that the digits spell. False for an odd count or another character. */
bool exg_buffer_add_from_hex(struct exg_buffer *buffer, const char *digits, size_t length);

const char *exg_buffer_text(const struct exg_buffer *buffer); /* never NULL */
void exg_buffer_truncate(struct exg_buffer *buffer, size_t length);
void exg_buffer_drop_front(struct exg_buffer *buffer, size_t length);
void exg_buffer_clear(struct exg_buffer *buffer); /* keeps the memory */
void exg_buffer_free(struct exg_buffer *buffer);

#endif
