#include "capture/iteration.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "capture/branches.h"

enum { COMPARED_ITERATIONS = 8192, LONGEST_PATH = 8192 };

struct path {
	size_t first, end; /* the positions of one iteration that took it */
	size_t times;
	bool leaves; /* the loop */
};

/* One that stays in the loop, if there is any. */
static struct path commonest_path(const struct exg_block_trace *trace,
                                  const struct exg_stretch *stretch, size_t end, double *share)
{
	size_t *times = exg_alloc(COMPARED_ITERATIONS, sizeof *times); /* of each path */
	struct exg_map numbers = {0};
	struct path path = {.first = stretch->first}, best = {stretch->first, end, 0, true};
	size_t iterations = 0;

	for (size_t at = path.first + 1; at <= end && iterations < COMPARED_ITERATIONS; at++) {
		path.leaves |= !stretch->inside[at];
		if (trace->numbers[at] != stretch->head)
			continue;
		path.end = at;

		size_t number = exg_map_add(&numbers, trace->numbers + path.first,
		                            (at - path.first) * sizeof *trace->numbers);

		times[number]++;
		path.times = times[number];
		if (path.leaves == best.leaves ? path.times > best.times : best.leaves)
			best = path;
		iterations++;
		path = (struct path){.first = at};
	}
	*share = iterations ? (double)best.times / (double)iterations : 0;
	exg_map_free(&numbers);
	free(times);
	return best;
}

void exg_iteration_find(struct exg_iteration *iteration, const struct exg_block_trace *trace,
                        const struct exg_stretch *stretch)
{
	const size_t end = stretch->last;
	const struct path path = commonest_path(trace, stretch, end, &iteration->typical);

	for (size_t at = path.first; at < path.end; at++) {
		const struct exg_basic_block *block = exg_trace_block(trace, at);

		if (iteration->path.count >= LONGEST_PATH) {
			iteration->typical = 0;
			break;
		}
		for (size_t i = 0; i < block->count; i++)
			*EXG_PUSH(&iteration->path) = exg_trace_instructions(trace, block)[i];
	}
	iteration->flips = exg_count_flips(&trace->translator, trace->numbers + stretch->first,
	                                   end - stretch->first);
}
