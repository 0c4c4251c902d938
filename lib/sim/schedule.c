/* A core that dispatches and retires in order, holds only so many ops, and runs each as soon as its
 * operands and a unit are ready. Ops are placed one by one, so the oldest has first pick. */

#include "sim/graph.h"

enum {
	PHASES = 3,
	PHASE_SLOTS = 1024, /* twice the largest reorder buffers */
	/* Cycles. Bookings further apart overwrite each other; longer work is left to limits. */
	HORIZON = 1024,

};

#define NEGLIGIBLE 1e-3

struct cycle {
	uint64_t number;
	exg_units full;
	float booked[EXG_MAX_UNITS];
};

struct in_flight {
	double slots, retired;
};

struct schedule {
	struct exg_graph graph;
	const struct exg_sim_core *core;
	double pressure[EXG_MAX_UNITS]; /* on each copy, when the work is spread evenly */
	double scale;                   /* of the path's work, which stands for a detour's too */
	struct cycle *cycles;           /* a ring */
	double *ready;                  /* by round, then by result */
	EXG_LIST(struct in_flight) flights; /* of all ops so far */
	size_t oldest;                      /* the first of those that is still in the window */
	double slots_in_flight;
	size_t round;
	double fetched, dispatched, retired; /* the moments of the latest op */
};

/* A unit that others need less is the better choice. */
static unsigned least_wanted(const struct schedule *schedule, exg_units units)
{
	unsigned best = exg_units_take(&units);

	while (units) {
		const unsigned unit = exg_units_take(&units);

		if (schedule->pressure[unit] < schedule->pressure[best])
			best = unit;
	}
	return best;
}

static struct cycle *cycle_at(struct schedule *schedule, uint64_t number)
{
	struct cycle *cycle = &schedule->cycles[number % HORIZON];

	if (cycle->number != number)
		*cycle = (struct cycle){.number = number};
	return cycle;
}

/* The first moment from `ready` on at which one of the units is free. */
static double first_free(struct schedule *schedule, exg_units units, double ready)
{
	uint64_t number = (uint64_t)ready;

	while (!(units & ~cycle_at(schedule, number)->full))
		number++;
	return fmax(ready, (double)number);
}

static void book(struct schedule *schedule, exg_units units, double cycles, uint64_t first)
{
	for (uint64_t number = first; number < first + HORIZON / 2 && cycles > NEGLIGIBLE;
	     number++) {
		struct cycle *cycle = cycle_at(schedule, number);

		while (units & ~cycle->full && cycles > NEGLIGIBLE) {
			const unsigned unit = least_wanted(schedule, units & ~cycle->full);
			const double room =
				schedule->core->copies[unit] - (double)cycle->booked[unit];

			cycle->booked[unit] += (float)fmin(room, cycles);
			if (room - cycles < NEGLIGIBLE)
				cycle->full |= exg_unit(unit);
			cycles -= room;
		}
	}
}

/* Returns when the op starts. Its latency already holds the time that its own uops wait for each
 * other. */
static double book_op(struct schedule *schedule, const struct exg_op *op, double runs, double ready)
{
	const struct exg_work *work = schedule->graph.loop->work.items;
	const size_t end = op->first_work + op->work_count;
	double start = ready;

	for (size_t i = op->first_work; i < end; i++)
		if (work[i].cycles * runs > NEGLIGIBLE)
			start = fmax(start, first_free(schedule, work[i].units, ready));
	for (size_t i = op->first_work; i < end; i++)
		book(schedule, work[i].units, work[i].cycles * runs, (uint64_t)ready);
	return start;
}

/* Dispatch waits for the front end, and for room in the window. */
static void dispatch(struct schedule *schedule, double slots)
{
	const struct exg_sim_core *core = schedule->core;

	schedule->dispatched = fmax(schedule->dispatched + slots / core->width, schedule->fetched);
	schedule->slots_in_flight += slots;
	while (core->window > 0 && schedule->slots_in_flight > core->window &&
	       schedule->oldest < schedule->flights.count) {
		const struct in_flight *oldest = &schedule->flights.items[schedule->oldest++];

		schedule->slots_in_flight -= oldest->slots;
		schedule->dispatched = fmax(schedule->dispatched, oldest->retired);
	}
}

static double source_ready(const struct schedule *schedule, const struct exg_link *link)
{
	if (link->from == EXG_NO_RESULT || link->passes > schedule->round)
		return -INFINITY;
	return schedule->ready[(schedule->round - link->passes) * schedule->graph.result_count +
	                       link->from];
}

/* Returns when the op is done. All its results are late by the time that it waits for a unit. */
static double execute(struct schedule *schedule, const struct exg_op *op, double runs,
                      const struct exg_link *links, size_t count)
{
	const struct exg_wait *waits = schedule->graph.loop->waits.items;
	double *results = schedule->ready + schedule->round * schedule->graph.result_count;
	double operands = schedule->dispatched;

	for (size_t i = 0; i < count; i++)
		operands = fmax(operands, source_ready(schedule, &links[i]));

	const double start = book_op(schedule, op, runs, operands);
	double done = start;

	for (size_t i = 0; i < count; i++) {
		const struct exg_wait *wait = &waits[links[i].wait];
		double from = source_ready(schedule, &links[i]);

		/* A store that is long past is no slower to read than any other place. */
		if (wait->read.place != EXG_PLACE_MEMORY)
			from = fmax(from, schedule->dispatched);

		const double ready = from + wait->cycles + start - operands;

		if (links[i].to != EXG_NO_RESULT)
			results[links[i].to] = fmax(results[links[i].to], ready);
		done = fmax(done, ready);
	}
	return done;
}

static void run_op(struct schedule *schedule, const struct exg_op *op, const struct exg_link *links,
                   size_t count)
{
	const double runs = op->runs * schedule->scale, slots = runs * op->slots;

	schedule->fetched += op->fetch * schedule->scale;
	dispatch(schedule, slots);
	schedule->retired = fmax(schedule->retired + slots / schedule->core->width,
	                         execute(schedule, op, runs, links, count));
	*EXG_PUSH(&schedule->flights) = (struct in_flight){slots, schedule->retired};
}

static void run_round(struct schedule *schedule)
{
	const struct exg_graph *graph = &schedule->graph;
	const struct exg_loop_model *loop = graph->loop;

	for (size_t turn = 0, link = 0; turn < graph->turn_count; turn++) {
		const size_t number = graph->turns[turn].op;
		const struct exg_op *op = &loop->ops.items[number];

		run_op(schedule, op, op->wait_count ? &graph->links.items[link] : NULL,
		       op->wait_count);
		link += op->wait_count;
		for (size_t i = loop->path; number + 1 == loop->path && i < loop->ops.count; i++)
			if (loop->ops.items[i].runs > 0)
				run_op(schedule, &loop->ops.items[i], NULL, 0);
	}
}

/* The first phase lets the loop settle. Ops retire in bursts, so the pace is read from the mean
 * times of the other two. */
double exg_schedule(const struct exg_loop_model *loop)
{
	struct schedule schedule = {exg_graph_build(loop, true), &loop->core,
	                            .cycles = exg_alloc(HORIZON, sizeof(struct cycle))};
	const double passes = (double)schedule.graph.passes;
	double paths = 0, slots = 0, means[PHASES] = {0};

	for (size_t i = 0; i < schedule.graph.turn_count; i++)
		paths += schedule.graph.turns[i].op == 0;
	schedule.scale = passes / fmax(1, paths);
	for (size_t i = 0; i < loop->work.count; i++)
		for (exg_units units = loop->work.items[i].units; units;)
			schedule.pressure[exg_units_take(&units)] +=
				loop->work.items[i].cycles /
				exg_units_width(loop->core.copies, loop->work.items[i].units);
	EXG_EACH (op, &loop->ops)
		slots += op->runs * fmax(1, op->slots);

	const size_t rounds = (size_t)ceil(PHASE_SLOTS / fmax(1, slots * passes));

	schedule.ready =
		exg_alloc(PHASES * rounds * schedule.graph.result_count + 1, sizeof(double));
	for (; schedule.round < PHASES * rounds; schedule.round++) {
		run_round(&schedule);
		means[schedule.round / rounds] += schedule.retired / (double)rounds;
	}
	exg_graph_free(&schedule.graph);
	free(schedule.cycles);
	free(schedule.ready);
	free(schedule.flights.items);
	return (means[2] - means[1]) / (double)rounds / passes;
}
