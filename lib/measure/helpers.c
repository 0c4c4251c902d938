#include "measure/row.h"

enum { MOST_REMEMBERED = 4096 };

void exg_helper_cost_add(struct exg_helper_cost *cost, const struct exg_helper_loop *helper,
                         const struct exg_timing *loop)
{
	double link = loop->cycles / helper->links, spread = loop->spread / helper->links;

	/* A link that is not eliminated takes a cycle at the least; how a longer loop's time
	 * divides among unlike links is not known. */
	if (helper->unit) {
		cost->cycles += helper->times;
		cost->uncertain |= !(fabs(link - 1) <= fmax(spread, EXG_LOOSE_AGREEMENT));
	} else if (!(link < EXG_ELIMINATED_CYCLES)) {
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
                     const struct exg_code *code, uint32_t uses, struct exg_timing *loop)
{
	static struct exg_setup setup = {.hand_written = true};
	struct exg_loop_request request = {.body = code, .setup = &setup};
	struct exg_timing again;
	size_t number;

	if (exg_map_find(&memory->codes, code->bytes.data, code->bytes.length, &number)) {
		*loop = memory->items[number];
		return true;
	}
	setup.uses = uses | EXG_USES_UNKNOWN;
	if (!exg_timer_time(timer, request, loop) || !exg_timer_time(timer, request, &again))
		return false;
	loop->quiet &= again.quiet;
	loop->settled &=
		again.settled && fabs(loop->cycles - again.cycles) <= EXG_AGREEMENT * loop->cycles;
	loop->cycles = (loop->cycles + again.cycles) / 2;
	if (loop->quiet && loop->settled)
		remember(memory, &code->bytes, loop);
	return true;
}

void exg_helper_memory_free(struct exg_helper_memory *memory)
{
	exg_map_free(&memory->codes);
	free(memory->items);
	*memory = (struct exg_helper_memory){0};
}
