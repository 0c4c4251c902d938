/* description.h: what a reviewer asks of a patch, as the text above its diff. */
#ifndef EXG_FIT_PATCH_DESCRIPTION_H
#define EXG_FIT_PATCH_DESCRIPTION_H

#include "fit/patch/plan.h"

/* It reads as a commit message, and holds no line that git or patch would take for a diff. */
void exg_describe_patch(const struct exg_patch_plan *plan, const struct exg_fit *fit,
                        const struct exg_weights *weights, struct exg_buffer *out);

#endif
