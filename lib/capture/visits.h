/* visits.h: how often a recording runs each basic block, and how its last branch behaves. */
#ifndef EXG_CAPTURE_VISITS_H
#define EXG_CAPTURE_VISITS_H

#include "capture/stretch.h"

/* Appends the blocks column of a stretch that has been recorded. */
void exg_visits_write(const struct exg_block_trace *trace, const struct exg_stretch *stretch,
                      struct exg_buffer *cell);

#endif
