/* advice.h: what the fit has to say about a finding. */
#ifndef EXG_FIT_ADVICE_H
#define EXG_FIT_ADVICE_H

#include "fit/finding.h"

/* For a class in one mode: sets the diagnosis, the advice and its items. The cases of an opcode
 * must stand together. */
void exg_advise_on_class(struct exg_finding *finding, const struct exg_fit *fit);
/* Sets the summary, and lets it serve as the advice if there is none. The worst case must be
 * first. fit is NULL when the CPU has only hand-written rows. */
void exg_advise_in_a_line(struct exg_finding *finding, const struct exg_fit *fit);
void exg_advice_free(struct exg_finding *finding);

/* The class's latency, throughput or uops, by the case's mode, once the fit is applied. */
double exg_class_should_be(const struct exg_case *item);
const char *exg_diagnosis_name(enum exg_diagnosis diagnosis);

#endif
