#include "measure/helpers.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"

enum { MOST_REMEMBERED = 4096 };

#define TOLERANCE 0.02
/* Cycles a link: only a chain of eliminated moves, which adds no latency, is faster. */
#define ELIMINATED 0.75

void exg_helper_cost_add(struct exg_helper_cost *cost, const struct exg_helper_loop *helper,
                         const struct exg_timing *loop)
{
	double link = loop->cycles / helper->links, spread = loop->spread / helper->links;
	double whole = helper->unit ? 1 : round(link);
	bool is_whole = fabs(link - whole) <= fmax(spread, TOLERANCE * link);

	if (!helper->unit && link < ELIMINATED)
		return;
	if (helper->unit || is_whole) {
		cost->cycles += helper->times * whole;
		cost->uncertain |= !is_whole;
	} else {
		cost->cycles += helper->times * link;
		cost->spread += helper->times * spread;
	}
}

static void remember(struct exg_helper_memory *memory, const struct exg_buffer *bytes,
                     const struct exg_timing *loop)
{
	if (memory->count == MOST_REMEMBERED)
		exg_helper_memory_free(memory);
	exg_map_add(&memory->codes, bytes->data, bytes->length);
	*EXG_PUSH(memory) = *loop;
}

bool exg_helper_time(struct exg_helper_memory *memory, struct exg_timer *timer,
                     const struct exg_helper_loop *helper, uint32_t uses, struct exg_timing *loop)
{
	static struct exg_setup setup = {.hand_written = true};
	const struct exg_buffer *bytes = &helper->code.bytes;
	struct exg_timing again;
	size_t number;

	if (exg_map_find(&memory->codes, bytes->data, bytes->length, &number)) {
		*loop = memory->items[number];
		return true;
	}
	setup.uses = uses | EXG_USES_UNKNOWN;
	if (!exg_timer_time(timer, &helper->code, &setup, loop) ||
	    !exg_timer_time(timer, &helper->code, &setup, &again))
		return false;
	loop->quiet &= again.quiet;
	loop->settled &=
		again.settled && fabs(loop->cycles - again.cycles) <= TOLERANCE * loop->cycles;
	loop->cycles = (loop->cycles + again.cycles) / 2;
	/* Another thread would hardly leave a whole number of cycles, twice. */
	loop->quiet |= loop->settled && fabs(loop->cycles - round(loop->cycles)) <= loop->spread;
	if (loop->quiet && loop->settled)
		remember(memory, bytes, loop);
	return true;
}

void exg_helper_memory_free(struct exg_helper_memory *memory)
{
	exg_map_free(&memory->codes);
	free(memory->items);
	*memory = (struct exg_helper_memory){0};
}
