/* memory.h: the memory and address columns, read and written. */
#ifndef EXG_JOB_MEMORY_H
#define EXG_JOB_MEMORY_H

#include "job/setup.h"

/* Adds a block of `size` bytes that repeats the pattern. An empty pattern stands for random bytes,
 * which are the same in every run. */
void exg_memory_add(struct exg_buffer *cell, uint64_t address, uint64_t size, const void *pattern,
                    size_t pattern_length);
bool exg_memory_read(struct exg_setup *setup, const char *cell, struct exg_error *error);

void exg_address_set(struct exg_buffer *cell, uint64_t address);
bool exg_address_read(struct exg_setup *setup, const char *cell, struct exg_error *error);

#endif
