/* data.h: memory for the data that a body names: the fixups column, and part of memory. */
#ifndef EXG_ASM_DATA_H
#define EXG_ASM_DATA_H

#include "asm/body.h"

/* Appends to both. Data that the source defines comes with its bytes. */
bool exg_data_place(struct exg_excerpt code, struct exg_buffer *fixups, struct exg_buffer *memory,
                    struct exg_asm_failure *failure);

#endif
