/* columns.h: the cells that say what a row runs, read and written. For example:
 *
 *	hex      480fafc3           regs    rbx=7 v1=3f800000*
 *	uses     rax rbx xmm        memory  10000000:64:0102
 */
#ifndef EXG_JOB_COLUMNS_H
#define EXG_JOB_COLUMNS_H

#include "job/cell.h"
#include "job/code.h"
#include "job/setup.h"

/* The columns that hold code: hex, cut, rest, fixups and helpers */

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

/* Each adds to a cell. */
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

/* The regs and uses columns */

/* One entry of the regs column. */
struct exg_register_value {
	unsigned slot;                 /* an EXG_SLOT_ constant, plus the register's number */
	uint8_t bytes[EXG_SLOT_BYTES]; /* least significant first; zeros after `length` */
	size_t length;
	bool repeats; /* to fill the register */
};

/* Each adds to a cell. `uses` holds EXG_USES_ bits. */
void exg_regs_add(struct exg_buffer *cell, const struct exg_register_value *value);
void exg_uses_add(struct exg_buffer *cell, uint32_t uses);
/* "rax", "v3", "rflags" */
void exg_slot_name(struct exg_buffer *text, unsigned slot);
bool exg_general_find(struct exg_span name, unsigned *number);

/* Takes the next entry off a regs cell. */
enum exg_read exg_regs_next(const char **cell, struct exg_register_value *value,
                            struct exg_error *error);
bool exg_regs_read(struct exg_setup *setup, const char *cell, struct exg_error *error);
/* Adds the cell's EXG_USES_ bits. */
bool exg_uses_read(uint32_t *uses, const char *cell, struct exg_error *error);

/* The memory and address columns */

/* Adds a block of `size` bytes that repeats the pattern. An empty pattern stands for random bytes,
 * which are the same in every run. */
void exg_memory_add(struct exg_buffer *cell, uint64_t address, uint64_t size, const void *pattern,
                    size_t pattern_length);
bool exg_memory_read(struct exg_setup *setup, const char *cell, struct exg_error *error);

void exg_address_set(struct exg_buffer *cell, uint64_t address);
bool exg_address_read(struct exg_setup *setup, const char *cell, struct exg_error *error);

#endif
