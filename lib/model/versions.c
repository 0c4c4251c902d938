#include "model/versions.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"

static void add_function_to_key(struct exg_loop_order *order, const struct exg_sample *loop,
                                const char *cpu)
{
	exg_key_add(&order->key, cpu, loop->core, loop->mode_name, loop->function, NULL);
}

/* Of two loops with one stride, the slower is the fallback for data that overlaps. */
static bool is_more_main(const struct exg_sample *loop, const struct exg_function_loops *function)
{
	return loop->stride > function->stride ||
	       (loop->stride == function->stride && loop->value < function->value);
}

size_t exg_loop_order_add(struct exg_loop_order *order, const struct exg_sample *loop)
{
	struct exg_function_loops *function;
	size_t number;

	exg_buffer_clear(&order->key);
	add_function_to_key(order, loop, loop->cpu);
	number = exg_map_add(&order->function_keys, order->key.data, order->key.length);
	if (number == order->functions.count)
		*EXG_PUSH(&order->functions) = (struct exg_function_loops){0};
	function = &order->functions.items[number];

	exg_sample_key(loop, &order->key);
	add_function_to_key(order, loop, loop->cpu);
	exg_buffer_printf(&order->key, "%" PRIx64, loop->code);
	number = exg_map_add(&order->loop_keys, order->key.data, order->key.length);
	if (number < order->places.count)
		return order->places.items[number];
	if (is_more_main(loop, function))
		*function = (struct exg_function_loops){function->count, function->count,
		                                        loop->stride, loop->value};
	return *EXG_PUSH(&order->places) = function->count++;
}

const struct exg_function_loops *exg_loop_order_find(struct exg_loop_order *order,
                                                     const struct exg_sample *loop, const char *cpu)
{
	size_t number;

	exg_buffer_clear(&order->key);
	add_function_to_key(order, loop, cpu);
	return exg_map_find(&order->function_keys, order->key.data, order->key.length, &number)
	               ? &order->functions.items[number]
	               : NULL;
}

void exg_loop_order_free(struct exg_loop_order *order)
{
	exg_map_free(&order->loop_keys);
	exg_map_free(&order->function_keys);
	free(order->places.items);
	free(order->functions.items);
	exg_buffer_free(&order->key);
}

size_t exg_counterpart(const struct exg_function_loops *ours, size_t place,
                       const struct exg_function_loops *theirs)
{
	if (ours->count == theirs->count)
		return place;
	return place == ours->main ? theirs->main : EXG_NO_LOOP;
}

const char *exg_why_passes_differ(const struct exg_sample *loop, const struct exg_sample *other)
{
	if (!*loop->function || !*other->function || (loop->stride > 0 && other->stride > 0))
		return NULL;
	if (loop->stride > 0 || other->stride > 0)
		return "only one of the two loops steps through memory, so their passes may not do "
		       "the same work";
	if (loop->counter_step && other->counter_step && loop->counter_step != other->counter_step)
		return "the two loops count in different steps, so one may be unrolled further";
	return NULL;
}
