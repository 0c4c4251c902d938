/* written.h: the cells that only a hand-written or compiled snippet has. */
#ifndef EXG_ASM_WRITTEN_H
#define EXG_ASM_WRITTEN_H

#include "asm/body.h"
#include "snippet/setup.h"
#include "table/columns.h"

/* Confines the copied body, and fills in stride, counter and the notes on what was assumed. */
bool exg_written_confine(struct exg_buffer cells[EXG_KNOWN_COLUMN_COUNT], struct exg_asm_body *body,
                         struct exg_excerpt code, const struct exg_callees *callees,
                         const struct exg_snippet_setup *setup, struct exg_asm_failure *failure);
/* Adds to needs and needed_by. */
void exg_written_needs(struct exg_buffer cells[EXG_KNOWN_COLUMN_COUNT],
                       const struct exg_asm_body *body);

#endif
