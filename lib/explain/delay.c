#include "explain/delay.h"

#include <math.h>

#include "base/text.h"
#include "model/model.h"

/* Cycles. An instruction that executes takes 1; a chain of eliminated ones runs at 0.2 to 0.5. */
#define LEAST_REAL_LATENCY 0.75

#define PLAIN_STORES "*MOV* PUSH* CALL*"

static const struct exg_cost_query first_source = {EXG_LATENCY, "src1", "dst", false, false};
static const struct exg_cost_query reload = {EXG_LATENCY, "mem", "dst", false, false};

bool exg_step_is_eliminated(const struct exg_prices *prices, const struct exg_step *step)
{
	const struct exg_cost_row *cost = exg_cost_of_step(prices, step, first_source);

	if (cost)
		return exg_has_word(cost->variant, "move") && cost->value < LEAST_REAL_LATENCY;
	return !exg_step_repeats_register(step) &&
	       exg_sched_eliminates_move(prices->model->target, &step->inst);
}

/* Like xor of a register with itself, whose result is known without reading it. */
static bool ignores_its_sources(const struct exg_prices *prices, const struct exg_step *step)
{
	const struct exg_cost_row *cost;

	if (!exg_step_repeats_register(step))
		return false;
	cost = exg_cost_of_step(prices, step, first_source);
	if (cost && exg_has_word(cost->variant, "idiom"))
		return cost->value < LEAST_REAL_LATENCY;
	return exg_sched_breaks_dependency(prices->model->target, &step->inst);
}

static double modelled_cycles(const struct exg_prices *prices, const struct exg_step *step,
                              const struct exg_place_access *read,
                              const struct exg_place_access *write)
{
	const struct exg_class *class = exg_model_class_of(prices->model, &step->inst);

	if (!class->modelled || exg_class_is_placeholder(class) || read->merges ||
	    (write->place == EXG_PLACE_MEMORY && read->place != EXG_PLACE_MEMORY))
		return 1;
	return exg_pair_latency(class, read->number, write->number).latency;
}

/* A step between vector and general registers is timed with a move back, of which exg-run takes
 * off only one cycle. A chain that crosses must cross back, so taking half of the moves' round trip
 * off each crossing instead makes the chain's sum right. */
static double excess_of_crossing(const struct exg_prices *prices)
{
	const struct exg_cost_row *move =
		exg_cost_of_opcode(prices, EXG_CROSSING_OPCODE, first_source);

	return move && move->upper ? fmax(0, (move->value + 1) / 2 - 1) : 0;
}

/* A store's row includes the load that closes its chain, which the real load's row has too. */
static struct exg_delay into_memory(const struct exg_prices *prices,
                                    const struct exg_cost_row *cost)
{
	const struct exg_cost_row *plain = exg_cost_of_opcode(prices, EXG_RELOAD_OPCODE, reload);

	if (!plain)
		return (struct exg_delay){true, 1, EXG_NOT_MEASURED};
	return (struct exg_delay){true, fmax(0, cost->value - plain->value), EXG_MEASURED_TOGETHER};
}

static struct exg_delay from_row(const struct exg_prices *prices, const struct exg_cost_row *cost,
                                 const struct exg_place_access *read,
                                 const struct exg_place_access *write)
{
	struct exg_delay delay = {true, cost->value, EXG_MEASURED};

	if (read->place == EXG_PLACE_MEMORY)
		return delay;
	if (write->place == EXG_PLACE_MEMORY)
		return into_memory(prices, cost);
	if (!cost->upper)
		return delay;
	delay.basis = EXG_MEASURED_TOGETHER;
	if ((exg_access_is_vector(read) && exg_access_is_scalar(write)) ||
	    (exg_access_is_scalar(read) && exg_access_is_vector(write)))
		delay.cycles = fmax(1, cost->value - excess_of_crossing(prices));
	return delay;
}

/* Only the plainest loads have a row for a pointer that was itself just loaded. */
static const struct exg_cost_row *find_row(const struct exg_prices *prices,
                                           const struct exg_step *step, struct exg_cost_query query)
{
	const struct exg_cost_row *plain =
		query.chased && exg_step_is(step, EXG_PLAIN_LOADS)
			? exg_cost_of_opcode(prices, EXG_RELOAD_OPCODE, query)
			: NULL;

	return plain && exg_has_word(plain->variant, "chase")
	               ? plain
	               : exg_cost_of_step(prices, step, query);
}

struct exg_delay exg_delay_between(const struct exg_prices *prices, const struct exg_step *step,
                                   const struct exg_place_access *read,
                                   const struct exg_place_access *write, bool chased)
{
	const struct exg_cost_row *cost =
		find_row(prices, step,
	                 (struct exg_cost_query){EXG_LATENCY, read->name, write->name,
	                                         read->is_index, chased});
	const bool is_source = exg_starts_with(read->name, "src");
	const bool stores = write->place == EXG_PLACE_MEMORY;

	if (read->suspected && (!cost || cost->upper || cost->value < LEAST_REAL_LATENCY))
		return (struct exg_delay){0};
	/* Cores guess where a store goes, so a later load does not wait for its address. */
	if ((stores && read->is_address) || (is_source && ignores_its_sources(prices, step)))
		return (struct exg_delay){0};
	if (stores && read->place != EXG_PLACE_MEMORY && exg_step_is(step, PLAIN_STORES))
		return (struct exg_delay){true, 0, EXG_MEASURED};
	if (is_source && exg_step_is_eliminated(prices, step))
		return (struct exg_delay){true, 0, cost ? EXG_MEASURED : EXG_NOT_MEASURED};
	if (cost)
		return from_row(prices, cost, read, write);
	return (struct exg_delay){true, modelled_cycles(prices, step, read, write),
	                          EXG_NOT_MEASURED};
}
