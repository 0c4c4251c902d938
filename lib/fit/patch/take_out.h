/* take_out.h: removing opcodes from their InstRW, since a model may name each in only one. */
#ifndef EXG_FIT_PATCH_TAKE_OUT_H
#define EXG_FIT_PATCH_TAKE_OUT_H

#include "fit/patch/style.h"

/* leaving has a flag for each opcode. */
void exg_take_out_of_instrws(struct exg_patch_plan *plan, const struct exg_td_style *style,
                             const bool *leaving);
/* Removes the changed opcodes' writes and variants that the edits so far leave without a user. */
void exg_take_out_unused(struct exg_patch_plan *plan);

#endif
