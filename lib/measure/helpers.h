/* helpers.h: what the instructions that close a chain cost. A sweep has few such loops, so their
 * timings are remembered by their bytes. */
#ifndef EXG_MEASURE_HELPERS_H
#define EXG_MEASURE_HELPERS_H

#include "base/map.h"
#include "measure/timer.h"

/* A zeroed one remembers nothing. */
struct exg_helper_memory {
	struct exg_map codes;
	struct exg_timing *items;
	size_t count, capacity;
};

/* What is to be taken off one pass. */
struct exg_helper_cost {
	double cycles, spread;
	bool uncertain; /* the helpers may take longer than that */
};

/* Adds a helper whose loop was timed so. */
void exg_helper_cost_add(struct exg_helper_cost *cost, const struct exg_helper_loop *helper,
                         const struct exg_timing *loop);
/* The timing of a loop that needs no setup but the row's `uses`. Only one that a second timing
 * confirms is settled, and remembered. False as for exg_timer_time. */
bool exg_helper_time(struct exg_helper_memory *memory, struct exg_timer *timer,
                     const struct exg_code *code, uint32_t uses, struct exg_timing *loop);
void exg_helper_memory_free(struct exg_helper_memory *memory);

#endif
