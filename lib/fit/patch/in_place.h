/* in_place.h: edits to the records that the model has already. */
#ifndef EXG_FIT_PATCH_IN_PLACE_H
#define EXG_FIT_PATCH_IN_PLACE_H

#include "fit/patch/style.h"

/* Changes each write whose opcodes all want the same of it, in the file and in plan->records. */
void exg_edit_agreed_writes(struct exg_patch_plan *plan, const struct exg_td_style *style);
void exg_edit_issue_width(struct exg_patch_plan *plan, unsigned width);

#endif
