/* probes.h: snippets that time what is no opcode's cost: a misprediction, and a denormal number. */
#ifndef EXG_EXPLAIN_PROBES_H
#define EXG_EXPLAIN_PROBES_H

#include <stdio.h>

enum exg_probe {
	EXG_RANDOM_BRANCH,
	EXG_REGULAR_BRANCH,
	EXG_DENORMAL_PRODUCT,
	EXG_DENORMAL_SUM,
	EXG_PROBE_COUNT,
};

/* As text for exg-asm. */
void exg_probes_write(FILE *out);
/* EXG_PROBE_COUNT for any other snippet's name. */
enum exg_probe exg_probe_named(const char *name);
/* From the two branch probes' values: the cycles that a misprediction adds after the branch's
 * condition is known. */
double exg_misprediction_cycles(double random, double regular);

#endif
