/* wording.h: advice as sentences. */
#ifndef EXG_MODEL_WORDING_H
#define EXG_MODEL_WORDING_H

#include "model/findings.h"

/* Sets the diagnosis and the advice from the changes, which must so far be only those of the
 * class's value. opcodes is how many of the class's were measured. */
void exg_word_diagnosis(struct exg_finding *finding, size_t opcodes);
/* The caller frees the text. */
char *exg_word_change(const struct exg_change *change);

#endif
