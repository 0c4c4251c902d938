/* timeline.h: when each instruction would run on a core that starts and retires them in order,
 * holds only so many at a time, and has ports to spare. */
#ifndef EXG_EXPLAIN_TIMELINE_H
#define EXG_EXPLAIN_TIMELINE_H

#include "explain/graph.h"
#include "explain/work.h"

/* In cycles from the start. */
struct exg_moments {
	double started, done, retired;
	double flags_done; /* of the latest flags up to this step */
};

/* The moments of each step of so many passes in a row. The caller frees them. */
struct exg_moments *exg_timeline(const struct exg_pass *pass, const struct exg_graph *graph,
                                 const struct exg_work *work, size_t passes);

#endif
