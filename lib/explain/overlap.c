#include "explain/overlap.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "explain/timeline.h"

/* The typical path and the detour must be this share of the passes to stand for them all. */
#define MOST_PASSES 0.75
/* A timeline settles, and is then read, over this many times what the core can hold. */
enum { WINDOWS = 8 };

/* Many passes as one. Its steps borrow their texts. */
struct unrolled {
	struct exg_pass pass;
	struct exg_reloads reloads;
	size_t copies, passes; /* of the typical path, and with the detour */
	bool repeats;          /* else it is one stretch of passes that were watched */
};

static void append(struct exg_pass *unrolled, const struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->count; i++) {
		*EXG_PUSH(unrolled) = pass->items[i];
		*EXG_PUSH(&unrolled->habits) = (struct exg_habit){.runs = 1};
	}
}

/* Nothing is known of the detour's addresses, so a chain through memory goes on past it. */
static void repeat_reloads(struct unrolled *unrolled, size_t steps,
                           const struct exg_reloads *reloads)
{
	for (size_t at = 0; at < unrolled->copies * steps; at++) {
		const struct exg_reload *reload = &reloads->by_step[at % steps];
		const size_t copy = at / steps;
		const size_t rounds =
			(reload->passes + unrolled->copies - 1 - copy) / unrolled->copies;

		unrolled->reloads.by_step[at] = (struct exg_reload){
			reload->found,
			(copy + rounds * unrolled->copies - reload->passes) * steps + reload->store,
			(unsigned)rounds};
	}
}

static void replay_meetings(struct unrolled *unrolled, const struct exg_pass *pass)
{
	for (size_t i = 0; i < pass->meetings.count; i++) {
		const struct exg_meeting *meeting = &pass->meetings.items[i];
		const size_t store =
			(meeting->pass - meeting->distance) * pass->count + meeting->store;

		if (meeting->pass < unrolled->copies)
			unrolled->reloads.by_step[meeting->pass * pass->count + meeting->load] =
				(struct exg_reload){true, store, 0};
	}
}

/* How often the typical path is repeated; 0 when there is no reason to, or no room. */
static size_t copies_of(const struct exg_pass *pass)
{
	const size_t room = EXG_MAX_PASS_STEPS / pass->count;

	if (pass->meetings.count) {
		const size_t watched = pass->meetings.items[pass->meetings.count - 1].pass + 1;

		return watched < room ? watched : room;
	}
	if (!pass->detour || !(pass->typical + pass->detour->typical >= MOST_PASSES))
		return 0;

	const double copies = round(pass->typical / pass->detour->typical);

	return copies >= 1 && copies <= (double)room ? (size_t)copies : 0;
}

static double steady_cycles(const struct exg_prices *prices, const struct unrolled *unrolled)
{
	const struct exg_pass *pass = &unrolled->pass;
	struct exg_graph graph = exg_graph_build(prices, pass, &unrolled->reloads);
	struct exg_work work;

	exg_work_find(&work, prices, pass);

	/* The first windowful starts with nothing to wait for, and so is not timed. */
	const double windowful = ceil(work.window * (double)unrolled->passes / fmax(1, work.slots));
	const size_t rounds =
		unrolled->repeats ? 2 * (size_t)ceil(WINDOWS * windowful / (double)unrolled->passes)
				  : 1;
	const size_t skipped =
		unrolled->repeats ? rounds / 2 * unrolled->passes
				  : (size_t)fmin(windowful, floor((double)unrolled->passes / 2));
	struct exg_moments *moments = exg_timeline(pass, &graph, &work, rounds);
	const size_t first = skipped * pass->count / unrolled->passes;
	const double cycles = moments[rounds * pass->count - 1].retired -
	                      (first ? moments[first - 1].retired : 0);

	free(moments);
	free(graph.links.items);
	exg_work_free(&work);
	return cycles / (double)(rounds * unrolled->passes - skipped);
}

double exg_overlapped_cycles(const struct exg_prices *prices, const struct exg_pass *pass,
                             const struct exg_reloads *reloads)
{
	struct unrolled unrolled = {.copies = copies_of(pass), .repeats = !pass->meetings.count};

	if (!unrolled.copies)
		return NAN;
	for (; unrolled.passes < unrolled.copies; unrolled.passes++)
		append(&unrolled.pass, pass);
	if (unrolled.repeats) {
		append(&unrolled.pass, pass->detour);
		unrolled.passes++;
	}
	unrolled.reloads.by_step = exg_alloc(unrolled.pass.count, sizeof(struct exg_reload));
	if (pass->meetings.count)
		replay_meetings(&unrolled, pass);
	else
		repeat_reloads(&unrolled, pass->count, reloads);

	const double cycles = steady_cycles(prices, &unrolled);

	free(unrolled.pass.items);
	free(unrolled.pass.habits.items);
	free(unrolled.reloads.by_step);
	return cycles;
}
