/* registers.h: the regs and uses columns, read and written. */
#ifndef EXG_JOB_REGISTERS_H
#define EXG_JOB_REGISTERS_H

#include "job/cell.h"
#include "job/setup.h"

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

#endif
