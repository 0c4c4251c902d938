/* loops.h: the columns that hold code (hex, cut, rest, fixups, helpers), read and written. */
#ifndef EXG_JOB_LOOPS_H
#define EXG_JOB_LOOPS_H

#include "job/code.h"

/* A loop body that forms one chain of `links` links; the row's body holds `times` of them. */
struct exg_helper_loop {
	bool unit; /* each link is taken to cost one cycle */
	unsigned links, times;
	struct exg_code code;
};

/* Items past `count` keep their memory for the next reading. */
struct exg_helper_loops {
	struct exg_helper_loop *items;
	size_t count, capacity;
};

/* Each adds to a cell. The first serves hex, cut and rest. */
void exg_hex_add(struct exg_buffer *cell, const void *code, size_t length);
void exg_fixups_add(struct exg_buffer *cell, struct exg_code_fixup fixup);
void exg_helpers_add(struct exg_buffer *cell, bool unit, uint64_t links, uint64_t times,
                     const void *code, size_t length);

/* `column` names the cell in the error. */
bool exg_hex_read(struct exg_code *code, const char *column, const char *cell,
                  struct exg_error *error);
/* The code's bytes must have been read. */
bool exg_fixups_read(struct exg_code *code, const char *cell, struct exg_error *error);
bool exg_helpers_read(struct exg_helper_loops *helpers, const char *cell, struct exg_error *error);
void exg_helpers_free(struct exg_helper_loops *helpers);

#endif
