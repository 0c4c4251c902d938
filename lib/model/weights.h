/* weights.h: how often real code runs each opcode, to rank what is wrong with a model. */
#ifndef EXG_MODEL_WEIGHTS_H
#define EXG_MODEL_WEIGHTS_H

#include "model/body.h"

/* A block or loop of the user's table that exg-run has timed: `ok`, and not a mere bound. */
struct exg_timed_block {
	struct exg_body body;
	double cycles; /* for one pass */
	char *cpu;     /* "" when the row does not say */
};

struct exg_weights {
	double *shares; /* by opcode: its part of all instructions run, 0 to 1 */
	struct {
		struct exg_timed_block *items;
		size_t count, capacity;
	} timed;
};

/* path is a table from exg-asm or exg-capture, measured or not, or NULL for the built-in
 * frequencies. Each instruction of a row counts `weight` times, or once without that column; a
 * row's `share` is divided among its instructions. NULL on failure. */
struct exg_weights *exg_weights_read(const char *path, struct exg_error *error);
void exg_weights_free(struct exg_weights *weights); /* accepts NULL */

#endif
