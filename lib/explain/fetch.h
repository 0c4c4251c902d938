/* fetch.h: in how many pieces the core must fetch one pass, at one piece a cycle or so. */
#ifndef EXG_EXPLAIN_FETCH_H
#define EXG_EXPLAIN_FETCH_H

#include "explain/pass.h"

/* A piece ends at a taken branch, and at each multiple of block_bytes. */
struct exg_fetch {
	unsigned block_bytes; /* 0 when the code's addresses are not known */
	bool jump_erratum;    /* a jump on a boundary keeps the loop out of the uop cache */
};

struct exg_fetch exg_fetch_of(const struct exg_pass *pass, const char *cpu);
/* The pieces that end in that step, for each pass. */
double exg_fetch_pieces(struct exg_fetch fetch, const struct exg_pass *pass, size_t number);
/* Whether the two are dispatched as one. */
bool exg_steps_fuse(const struct exg_step *step, const struct exg_step *next);

#endif
