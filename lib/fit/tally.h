/* tally.h: a finding's counts, impact and clusters, from its cases. */
#ifndef EXG_FIT_TALLY_H
#define EXG_FIT_TALLY_H

#include "fit/finding.h"

/* The cases of an opcode must stand together. Returns a title, for the caller to free, that names
 * the weightiest of the opcodes that disagree, or of all. */
char *exg_tally_cases(struct exg_finding *finding, const struct exg_weights *weights,
                      bool name_all);
void exg_tally_clusters(struct exg_finding *finding);
void exg_sort_cases(struct exg_finding *finding);

/* For sorting: factors that differ by noise alone would scatter an opcode's rows. */
double exg_coarse_factor(double factor);

#endif
