/* overrides.h: new records for the opcodes that cannot keep the writes and reads they have. */
#ifndef EXG_FIT_PATCH_OVERRIDES_H
#define EXG_FIT_PATCH_OVERRIDES_H

#include "fit/patch/style.h"

/* Adds them at the end of the model's block, and takes those opcodes out of their old InstRW.
 * Call it after the edits in place, which leave some opcodes with nothing to ask for. */
void exg_add_overrides(struct exg_patch_plan *plan, const struct exg_td_style *style);

#endif
