#include <err.h>

#include "base/base.h"

static void *checked(void *memory)
{
	if (!memory)
		errx(1, "out of memory");
	return memory;
}

void *exg_alloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size ? size : 1));
}

void *exg_realloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, count ? count : 1, size ? size : 1));
}

char *exg_strdup(const char *text)
{
	return checked(strdup(text));
}

char *exg_strndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

void *exg_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	if (items && needed <= *capacity)
		return items;

	size_t old = items ? *capacity : 0;
	size_t grown = old < 4 ? 8 : old * 2;

	*capacity = grown < needed ? needed : grown;
	items = exg_realloc(items, *capacity, size);
	memset((char *)items + old * size, 0, (*capacity - old) * size);
	return items;
}

void exg_free_variable(const void *variable)
{
	free(*(void *const *)variable);
}
