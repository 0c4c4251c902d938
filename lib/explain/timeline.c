#include "explain/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"

struct progress {
	const struct exg_graph *graph;
	double *ready; /* by pass, then by result */
	size_t pass, link;
};

static void execute(struct progress *progress, size_t step, struct exg_moments *now)
{
	const struct exg_links *links = &progress->graph->links;
	const size_t results = progress->graph->result_count;

	now->done = now->started;
	for (; progress->link < links->count && links->items[progress->link].step == step;
	     progress->link++) {
		const struct exg_link *link = &links->items[progress->link];
		const double source =
			link->passes > progress->pass
				? 0
				: progress->ready[(progress->pass - link->passes) * results +
		                                  link->from];
		double *result = &progress->ready[progress->pass * results + link->to];

		*result = fmax(*result, fmax(source, now->started) + link->delay.cycles);
		now->done = fmax(now->done, *result);
		if (link->write.place == EXG_PLACE_FLAGS)
			now->flags_done = *result;
	}
}

struct exg_moments *exg_timeline(const struct exg_pass *pass, const struct exg_graph *graph,
                                 const struct exg_work *work, size_t passes)
{
	struct exg_moments *moments = exg_alloc(passes * pass->count, sizeof *moments), now = {0};
	struct progress progress = {
		graph, .ready = exg_alloc(passes * graph->result_count + 1, sizeof(double))};
	size_t oldest = 0;
	double held = 0; /* slots, from the oldest step on */

	for (size_t at = 0; at < passes * pass->count; at++) {
		const size_t step = at % pass->count;
		const double slots = work->by_step[step].slots;

		if (!step) {
			progress.pass = at / pass->count;
			progress.link = 0;
		}
		now.started += slots / work->width;
		for (held += slots; held > work->window && oldest < at; oldest++) {
			held -= work->by_step[oldest % pass->count].slots;
			now.started = fmax(now.started, moments[oldest].retired + work->turnaround);
		}
		execute(&progress, step, &now);
		now.retired = fmax(now.retired + slots / work->width, now.done);
		moments[at] = now;
	}
	free(progress.ready);
	return moments;
}
