/* probes.h: snippets that time what is no opcode's cost: a misprediction, a denormal number, and
 * how far the core looks ahead. */
#ifndef EXG_EXPLAIN_PROBES_H
#define EXG_EXPLAIN_PROBES_H

#include <stdio.h>

enum exg_cost_probe {
	EXG_RANDOM_BRANCH,
	EXG_DENORMAL_PRODUCT,
	EXG_DENORMAL_SUM,
	EXG_BROKEN_CHAIN,
	EXG_PROBE_COUNT,
};

/* As text for exg-asm. */
void exg_probes_write(FILE *out);
/* EXG_PROBE_COUNT for any other snippet's name. */
enum exg_cost_probe exg_probe_named(const char *name);

/* Both take a probe's value, and give NAN for NAN. */

/* The cycles that a misprediction adds after the branch's condition is known. */
double exg_misprediction_cycles(double random_branch, double taken_branch_cycles);
/* The cycles from an instruction's result until the one `window` slots after it can run. */
double exg_turnaround_cycles(double broken_chain, double window);

#endif
