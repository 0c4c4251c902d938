#include "capture/iteration.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { COMPARED_ITERATIONS = 8192, LONGEST_PATH = 8192, LONG_SERIES = 1024 };

struct path {
	size_t first, end; /* the positions of one iteration that took it */
	size_t times;
	bool leaves; /* the loop */
};

static struct path commonest_path(const struct exg_block_trace *trace,
                                  const struct exg_stretch *stretch, size_t end, double *share)
{
	struct {
		struct path *items;
		size_t count, capacity;
	} paths = {0};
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

		if (number == paths.count)
			*EXG_PUSH(&paths) = path;
		if (++paths.items[number].times > (best.leaves ? 0 : best.times) &&
		    (best.leaves || !path.leaves))
			best = paths.items[number];
		iterations++;
		path = (struct path){.first = at};
	}
	*share = iterations ? (double)best.times / (double)iterations : 0;
	exg_map_free(&numbers);
	free(paths.items);
	return best;
}

/* Whether the recording's last blocks come again, after no more flips than a predictor would have
 * to hold for the recording alone, or nearly. */
static bool series_recurs(const struct exg_block_trace *trace, size_t first, size_t end,
                          uint64_t flips)
{
	const size_t length = end - first < LONG_SERIES ? end - first : LONG_SERIES;
	const uint32_t *all = trace->numbers, *series = all + end - length;
	const size_t bytes = length * sizeof *all;
	const uint32_t *later =
		memmem(all + end, (trace->length - end) * sizeof *all, series, bytes);

	if (later)
		return exg_trace_flips(trace, end - length, (size_t)(later - all)) <= 2 * flips;
	return memmem(all + first, (end - first - 1) * sizeof *all, series, bytes);
}

void exg_iteration_find(struct exg_iteration *iteration, const struct exg_block_trace *trace,
                        const struct exg_stretch *stretch, size_t end)
{
	const struct path path = commonest_path(trace, stretch, end, &iteration->typical);

	for (size_t at = path.first; at < path.end; at++) {
		const struct exg_basic_block *block = exg_trace_block(trace, at);

		if (iteration->path.count >= LONGEST_PATH) {
			iteration->typical = 0;
			break;
		}
		for (size_t i = 0; i < block->count; i++)
			*EXG_PUSH(&iteration->path) = exg_trace_instructions(trace, block)[i];
		iteration->taken += block->control == EXG_MAY_BRANCH
		                            ? exg_trace_block(trace, at + 1)->address != block->end
		                            : block->control != EXG_GOES_ON;
	}
	iteration->flips = exg_trace_flips(trace, stretch->first, end);
	iteration->repeats = series_recurs(trace, stretch->first, end, iteration->flips);
}
