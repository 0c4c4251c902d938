/* versions.h: which loop of a function stands for which in another version of that function. */
#ifndef EXG_MODEL_VERSIONS_H
#define EXG_MODEL_VERSIONS_H

#include "model/verdict.h"

#define EXG_NO_LOOP SIZE_MAX

/* A compiler may turn one loop of the source into several: a main loop, and others for the bytes
 * that it leaves over. The main one takes the longest steps through memory. */
struct exg_function_loops {
	size_t count, main;
	double stride, value; /* of the main loop */
};

/* The loops of each function in one run, numbered in the order of its rows. Zeroed, it is empty. */
struct exg_loop_order {
	struct exg_map loop_keys, function_keys;
	struct {
		size_t *items; /* by the loop's key */
		size_t count, capacity;
	} places;
	struct {
		struct exg_function_loops *items; /* by the function's key */
		size_t count, capacity;
	} functions;
	struct exg_buffer key;
};

/* Adds the loop unless it is a repeat, and returns its place in its function. */
size_t exg_loop_order_add(struct exg_loop_order *order, const struct exg_sample *loop);
/* The loops of the sample's function, as measured in its mode on that CPU; NULL if it has none. */
const struct exg_function_loops *
exg_loop_order_find(struct exg_loop_order *order, const struct exg_sample *loop, const char *cpu);
void exg_loop_order_free(struct exg_loop_order *order);

/* The place in `theirs` of the loop that does the same work as the one at that place in `ours`, or
 * EXG_NO_LOOP. Equally many loops pair in order; otherwise only the main loops do. */
size_t exg_counterpart(const struct exg_function_loops *ours, size_t place,
                       const struct exg_function_loops *theirs);

/* Why a pass of one loop may do more work than a pass of the other, with no way to scale; or NULL.
 */
const char *exg_why_passes_differ(const struct exg_sample *loop, const struct exg_sample *other);

#endif
