#include "capture/trace.h"

enum { COMPARED_ITERATIONS = 8192, LONGEST_PATH = 8192 };
enum { LONGEST_DETOUR = 64 }; /* basic blocks */

struct path {
	size_t first, end; /* the positions of one iteration that took it */
	size_t times;
	bool leaves; /* the loop */
};

struct paths {
	struct path *items; /* each once */
	size_t count, capacity;
	size_t iterations;
};

static struct paths collect_paths(const struct exg_block_trace *trace,
                                  const struct exg_stretch *stretch)
{
	struct paths paths = {0};
	EXG_SCOPED(map) numbers = {0};
	struct path path = {.first = stretch->first};

	for (size_t at = path.first + 1;
	     at <= stretch->last && paths.iterations < COMPARED_ITERATIONS; at++) {
		path.leaves |= !stretch->inside[at];
		if (trace->numbers[at] != stretch->head)
			continue;
		path.end = at;

		size_t number = exg_map_add(&numbers, trace->numbers + path.first,
		                            (at - path.first) * sizeof *trace->numbers);

		if (number >= paths.count)
			*EXG_PUSH(&paths) = path;
		paths.items[number].times++;
		paths.iterations++;
		path = (struct path){.first = at};
	}
	return paths;
}

/* One that stays in the loop, if there is any. */
static struct path commonest_path(const struct paths *paths, const struct exg_stretch *stretch)
{
	struct path best = {stretch->first, stretch->last, 0, true};

	for (size_t i = 0; i < paths->count; i++) {
		const struct path path = paths->items[i];

		if (path.leaves == best.leaves ? path.times > best.times : best.leaves)
			best = path;
	}
	return best;
}

static void find_detour(struct exg_iteration *iteration, const struct exg_block_trace *trace,
                        const struct paths *paths, struct path commonest)
{
	struct path best = {0};

	EXG_EACH (path, paths)
		if (path->first != commonest.first && path->times > best.times)
			best = *path;
	if (!best.times || best.end - best.first > LONGEST_DETOUR)
		return;
	iteration->detour_share = (double)best.times / (double)paths->iterations;
	for (size_t at = best.first; at < best.end; at++) {
		const struct exg_basic_block *block = exg_trace_block(trace, at);
		const struct exg_instruction *instructions = exg_trace_instructions(trace, block);

		for (size_t i = 0; i < block->count; i++)
			exg_buffer_put_hex(&iteration->detour, instructions[i].bytes,
			                   instructions[i].size);
	}
}

void exg_iteration_find(struct exg_iteration *iteration, const struct exg_block_trace *trace,
                        const struct exg_stretch *stretch)
{
	double passes = 0;
	const struct paths paths = collect_paths(trace, stretch);
	const struct path path = commonest_path(&paths, stretch);

	iteration->typical = path.times ? (double)path.times / (double)paths.iterations : 0;
	find_detour(iteration, trace, &paths, path);
	free(paths.items);
	for (size_t at = path.first; at < path.end; at++) {
		const struct exg_basic_block *block = exg_trace_block(trace, at);

		if (iteration->path.count >= LONGEST_PATH) {
			iteration->typical = 0;
			break;
		}
		for (size_t i = 0; i < block->count; i++)
			*EXG_PUSH(&iteration->path) = exg_trace_instructions(trace, block)[i];
	}
	for (size_t at = stretch->first; at < stretch->last; at++)
		passes += trace->numbers[at] == stretch->head;
	iteration->flips =
		(double)exg_count_flips(&trace->translator, trace->numbers + stretch->first,
	                                stretch->last - stretch->first) /
		fmax(passes, 1);
}
