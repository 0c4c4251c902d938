/* estimate.h: what the model expects one pass through a loop body to take. */
#ifndef EXG_MODEL_ESTIMATE_H
#define EXG_MODEL_ESTIMATE_H

#include "model/body.h"
#include "model/model.h"

struct exg_pass_estimate {
	double resource_bound;
	exg_units busiest; /* the units that set it; none when the issue width does */
	double chain;      /* the longest dependency through registers from pass to pass */
	double uops;
	unsigned fusible; /* how many of the uops may share a dispatch slot with another */
	/* An opcode whose class has only a placeholder latency, or NULL. */
	const char *placeholder;
	bool branches; /* before its end, so that not all of it may run */
	bool loops;    /* ends in a branch */
	bool reloads;  /* loads what it has stored */
	bool x87, touches_memory;
};

/* Returns NULL, or the opcode that has no model. */
const char *exg_estimate_pass(struct exg_model *model, const struct exg_body *body,
                              struct exg_pass_estimate *estimate);

#endif
