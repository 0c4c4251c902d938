/* reloads.h: which loads of a loop read what one of its stores has just written. */
#ifndef EXG_EXPLAIN_RELOADS_H
#define EXG_EXPLAIN_RELOADS_H

#include "explain/pass.h"

struct exg_reloads {
	struct exg_reload *by_step; /* the caller frees it */
	bool partial;               /* a load needs more bytes than the store that it meets wrote */
	bool data_decides;          /* loads and stores take their addresses from loaded data */
};

/* Pointers that the row does not define are taken to be far apart. */
struct exg_reloads exg_find_reloads(const struct exg_pass *pass);

#endif
