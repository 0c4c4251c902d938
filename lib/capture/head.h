/* head.h: the block whose passes are a loop's iterations. */
#ifndef EXG_CAPTURE_HEAD_H
#define EXG_CAPTURE_HEAD_H

#include "capture/flow_graph.h"

uint32_t exg_loop_head(struct exg_block_trace *trace, const struct exg_flow_graph *graph,
                       uint32_t top, const bool *members);

#endif
