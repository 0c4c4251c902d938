/* identity.h: what a row is a measurement of. Rows of one CPU and one identity are repeats. */
#ifndef EXG_TABLE_IDENTITY_H
#define EXG_TABLE_IDENTITY_H

#include <stdint.h>

#include "table/row.h"

/* A digest of what the row runs: its bytes, and the registers and memory that they start from.
 * A report has it in the column `code`, as 0x and hex digits. 0 if the row does not say. */
uint64_t exg_row_code(const struct exg_row *row);

/* exg_row_code for a hand-written or captured row, whose name may stand for any code. 0 for a
 * generated one: its opcode and config say what it measures, whichever release chose the bytes. */
uint64_t exg_row_identifying_code(const struct exg_row *row);

/* Appends the row's opcode, name, mode, config and identifying code, as a key for a map. */
void exg_row_identity(const struct exg_row *row, struct exg_buffer *key);

#endif
