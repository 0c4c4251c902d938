/* refusals.h: why an opcode gets no snippet. */
#ifndef EXG_GEN_REFUSALS_H
#define EXG_GEN_REFUSALS_H

#include "gen/tested.h"

/* The row's reason, when the opcode cannot be measured on any CPU; else NULL. */
const char *exg_refusal(const struct exg_tested *tested);

#endif
