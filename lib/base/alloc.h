/* alloc.h: allocation that never returns NULL. Running out of memory ends the process. */
#ifndef EXG_BASE_ALLOC_H
#define EXG_BASE_ALLOC_H

#include <stddef.h>

#define EXG_NEVER_NULL __attribute__((returns_nonnull))

void *exg_alloc(size_t count, size_t size) EXG_NEVER_NULL; /* zeroed */
void *exg_realloc(void *old, size_t count, size_t size) EXG_NEVER_NULL;
char *exg_strdup(const char *text) EXG_NEVER_NULL;
char *exg_strndup(const char *text, size_t length) EXG_NEVER_NULL;

/* Returns items with room for at least `needed`; new room is zeroed. */
void *exg_grow(void *items, size_t *capacity, size_t needed, size_t size) EXG_NEVER_NULL;

/* Appends one item to a struct with members items, count and capacity, and points at it. */
#define EXG_PUSH(list)                                                                             \
	((list)->items = exg_grow((list)->items, &(list)->capacity, (list)->count + 1,             \
	                          sizeof *(list)->items),                                          \
	 &(list)->items[(list)->count++])

#endif
