/* advice.h: the changes to the model that would mend one class. */
#ifndef EXG_MODEL_ADVICE_H
#define EXG_MODEL_ADVICE_H

#include "model/findings.h"

/* Sets the diagnosis, advice and changes, and each case's wanted value.
 * The cases of an opcode must be next to each other. */
void exg_advise(struct exg_finding *finding, const struct exg_tolerance *tolerance);

#endif
