/* register_chain.h: the dependencies through registers from one pass of a body to the next. */
#ifndef EXG_MODEL_REGISTER_CHAIN_H
#define EXG_MODEL_REGISTER_CHAIN_H

#include "model/body.h"
#include "model/model.h"

/* Cycles a pass with units to spare, by llvm-mca's rules. Every instruction must have a model. */
double exg_longest_register_chain(struct exg_model *model, const struct exg_body *body);

#endif
