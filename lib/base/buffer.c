#include "base/base.h"

static char *room_for(struct exg_buffer *buffer, size_t length)
{
	size_t needed = buffer->length + length + 1;

	if (!buffer->data || needed > buffer->capacity) {
		buffer->capacity = needed + needed / 2 + 32;
		buffer->data = exg_realloc(buffer->data, buffer->capacity, 1);
	}
	return buffer->data + buffer->length;
}

static void advance(struct exg_buffer *buffer, size_t length)
{
	buffer->length += length;
	buffer->data[buffer->length] = '\0';
}

void exg_buffer_add(struct exg_buffer *buffer, const void *bytes, size_t length)
{
	char *end = room_for(buffer, length);

	if (length)
		memcpy(end, bytes, length);
	advance(buffer, length);
}

void exg_buffer_puts(struct exg_buffer *buffer, const char *text)
{
	exg_buffer_add(buffer, text, strlen(text));
}

void exg_buffer_putc(struct exg_buffer *buffer, char c)
{
	*room_for(buffer, 1) = c;
	advance(buffer, 1);
}

void exg_buffer_vprintf(struct exg_buffer *buffer, const char *format, va_list args)
{
	size_t wanted = 64, room;

	do {
		char *end = room_for(buffer, wanted);
		va_list copy;

		room = buffer->capacity - buffer->length;
		va_copy(copy, args);
		int written = vsnprintf(end, room, format, copy);
		va_end(copy);
		wanted = written < 0 ? 0 : (size_t)written;
	} while (wanted >= room);
	advance(buffer, wanted);
}

void exg_buffer_printf(struct exg_buffer *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	exg_buffer_vprintf(buffer, format, args);
	va_end(args);
}

char *exg_buffer_set(struct exg_buffer *buffer, const char *format, ...)
{
	va_list args;

	exg_buffer_clear(buffer);
	va_start(args, format);
	exg_buffer_vprintf(buffer, format, args);
	va_end(args);
	return buffer->data;
}

void exg_buffer_join(struct exg_buffer *buffer, const char *separator, const char *format, ...)
{
	va_list args;

	exg_buffer_separate(buffer, separator);
	va_start(args, format);
	exg_buffer_vprintf(buffer, format, args);
	va_end(args);
}

void exg_buffer_separate(struct exg_buffer *buffer, const char *separator)
{
	if (buffer->length)
		exg_buffer_puts(buffer, separator);
}

void exg_buffer_put_item(struct exg_buffer *buffer, const char *separator, const char *text)
{
	exg_buffer_separate(buffer, separator);
	exg_buffer_puts(buffer, text);
}

void exg_buffer_put_cased(struct exg_buffer *buffer, const char *text, size_t length,
                          int (*recase)(int))
{
	char *end = room_for(buffer, length);

	for (size_t i = 0; i < length; i++)
		end[i] = (char)recase((unsigned char)text[i]);
	advance(buffer, length);
}

size_t exg_buffer_store(struct exg_buffer *buffer, const char *text)
{
	exg_buffer_putc(buffer, '\0');
	exg_buffer_puts(buffer, text);
	return buffer->length - strlen(text);
}

void exg_buffer_put_hex(struct exg_buffer *buffer, const void *bytes, size_t length)
{
	static const char digits[] = "0123456789abcdef";
	const unsigned char *byte = bytes;
	char *end = room_for(buffer, 2 * length);

	for (size_t i = 0; i < length; i++) {
		end[2 * i] = digits[byte[i] >> 4];
		end[2 * i + 1] = digits[byte[i] & 15];
	}
	advance(buffer, 2 * length);
}

bool exg_buffer_add_from_hex(struct exg_buffer *buffer, const char *digits, size_t length)
{
	if (length % 2)
		return false;

	char *end = room_for(buffer, length / 2);

	for (size_t i = 0; i < length / 2; i++) {
		int high = exg_hex_digit(digits[2 * i]), low = exg_hex_digit(digits[2 * i + 1]);

		if (high < 0 || low < 0) {
			advance(buffer, 0);
			return false;
		}
		end[i] = (char)(high << 4 | low);
	}
	advance(buffer, length / 2);
	return true;
}

const char *exg_buffer_text(const struct exg_buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

void exg_buffer_truncate(struct exg_buffer *buffer, size_t length)
{
	if (length < buffer->length) {
		buffer->length = length;
		buffer->data[length] = '\0';
	}
}

void exg_buffer_drop_front(struct exg_buffer *buffer, size_t length)
{
	if (length == 0)
		return;
	memmove(buffer->data, buffer->data + length, buffer->length - length);
	exg_buffer_truncate(buffer, buffer->length - length);
}

void exg_buffer_clear(struct exg_buffer *buffer)
{
	exg_buffer_truncate(buffer, 0);
}

void exg_buffer_free(struct exg_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct exg_buffer){0};
}
