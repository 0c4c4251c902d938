/* reloads.h: whether a body loads what it has stored, which no scheduling model times. */
#ifndef EXG_MODEL_RELOADS_H
#define EXG_MODEL_RELOADS_H

#include "model/body.h"

/* In the same pass or one of the next few. Follows pointers that are copied or that step by
 * constants; different pointers are taken not to overlap. */
bool exg_reloads_a_store(const struct exg_body *body);

#endif
