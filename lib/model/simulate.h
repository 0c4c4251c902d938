/* simulate.h: one pass through a loop body by LLVM's pipeline simulator, as llvm-mca runs it. */
#ifndef EXG_MODEL_SIMULATE_H
#define EXG_MODEL_SIMULATE_H

#include "model/body.h"
#include "model/model.h"

/* Sets *cycles to llvm-mca's cycles for an iteration once its pipeline is full. Each instruction's
 * costs come from exg_model_class_of, so that a mended model is simulated as its patch would be.
 * Returns NULL, or why the body cannot be simulated, as a static sentence. */
const char *exg_simulate_pass(struct exg_model *model, const struct exg_body *body, double *cycles);

#endif
