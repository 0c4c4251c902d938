/* The simulator's searches against slow and obvious ones, and its scheduler against arithmetic. */

#include "check.h"
#include "sim/graph.h"

enum { MOST_OPS = 7, PLACES = 5, PORTS = 8, CASES = 300 };

static void add_wait(struct exg_loop_model *loop, int from, int to, double cycles)
{
	exg_add_wait(loop,
	             (struct exg_wait){.read.place = from, .write.place = to, .cycles = cycles});
}

static exg_units sparse_set(uint64_t *seed)
{
	const exg_units dense = random_below(seed, 1 << PORTS);

	return dense & random_below(seed, 1 << PORTS);
}

static struct exg_loop_model random_loop(uint64_t *seed)
{
	struct exg_loop_model loop = {.core = {.width = 4, .window = 64}};

	for (size_t k = 0; k < PORTS; k++)
		loop.core.copies[k] = 1 + (unsigned)random_below(seed, 2);
	for (uint64_t ops = 1 + random_below(seed, MOST_OPS); ops--;) {
		const int to = (int)random_below(seed, PLACES);

		exg_add_op(&loop, NULL)->slots = 1;
		add_wait(&loop, EXG_NO_PLACE, to, 0);
		for (uint64_t left = random_below(seed, 3); left--;) {
			const int from = (int)random_below(seed, PLACES);

			add_wait(&loop, from, to, (double)random_below(seed, 24) / 2);
		}
		exg_add_work(&loop, (struct exg_work){sparse_set(seed), .cycles = (double)ops + 1});
	}
	return loop;
}

/* Tries every circle that goes on from `at` to `start` without meeting a result twice. */
static double slowest_circle(const struct exg_graph *graph, size_t start, size_t at, unsigned seen,
                             double cycles, unsigned passes)
{
	double slowest = 0;

	for (size_t i = 0; i < graph->links.count; i++) {
		const struct exg_link *link = &graph->links.items[i];
		const double sum = cycles + graph->loop->waits.items[link->wait].cycles;

		if (link->from == at && link->to == start)
			slowest = fmax(slowest, sum / (passes + link->passes));
		else if (link->from == at && !(seen >> link->to & 1))
			slowest = fmax(slowest,
			               slowest_circle(graph, start, link->to, seen | 1u << link->to,
			                              sum, passes + link->passes));
	}
	return slowest;
}

static void finds_the_slowest_chain(void)
{
	uint64_t seed = 1;

	for (int i = 0; i < CASES; i++) {
		struct exg_loop_model loop = random_loop(&seed);
		struct exg_graph graph = exg_graph_build(&loop, false);
		double expected = 0;

		for (size_t start = 0; start < graph.result_count; start++)
			expected = fmax(expected, slowest_circle(&graph, start, start, 0, 0, 0));
		CHECK_NEAR(exg_chain_cycles(&loop), expected, 1e-3);
		exg_graph_free(&graph);
		exg_loop_model_free(&loop);
	}
}

static void finds_the_busiest_units_and_loses_no_work(void)
{
	uint64_t seed = 2;

	for (int i = 0; i < CASES; i++) {
		struct exg_loop_model loop = random_loop(&seed);
		struct exg_demand demands[MOST_OPS];
		double expected = 0, all = 0, highest = 0, pressure[EXG_MAX_UNITS];
		exg_units used = 0;

		for (size_t k = 0; k < loop.work.count; k++) {
			demands[k] = (struct exg_demand){loop.work.items[k].units,
			                                 loop.work.items[k].cycles, 0};
			all += demands[k].cycles;
			used |= demands[k].units;
		}
		for (exg_units set = 1; set < 1 << PORTS; set++) {
			double cycles = 0;

			for (size_t k = 0; k < loop.work.count; k++)
				cycles += demands[k].units & ~set ? 0 : demands[k].cycles;
			expected = fmax(expected, cycles / exg_units_width(loop.core.copies, set));
		}
		CHECK_NEAR(exg_busiest_of_loop(&loop, 0).cycles, expected, 1e-6);
		exg_demands_pour(demands, loop.work.count, loop.core.copies, pressure);
		for (size_t k = 0; k < PORTS; k++)
			highest = fmax(highest, pressure[k] / loop.core.copies[k]);
		CHECK_NEAR(highest, expected, 1e-6);
		CHECK_NEAR(exg_pressure_on(pressure, used), all, 1e-6);
		CHECK(exg_pressure_on(pressure, ~used) == 0);
		exg_loop_model_free(&loop);
	}
}

static void no_schedule_beats_a_limit(void)
{
	uint64_t seed = 3;

	for (int i = 0; i < CASES; i++) {
		struct exg_loop_model loop = random_loop(&seed);
		struct exg_limits limits;

		exg_find_limits(&loop, &limits);
		CHECK(exg_schedule(&loop) > 0.97 * limits.items[0].cycles);
		exg_limits_free(&limits);
		exg_loop_model_free(&loop);
	}
}

static void check_prediction(struct exg_loop_model *loop, size_t first, double expected)
{
	struct exg_limits limits;

	exg_find_limits(loop, &limits);
	CHECK_NEAR(exg_predict_from(loop, &limits, first), expected, 0.03 * expected);
	exg_limits_free(&limits);
}

static void a_chain_is_worth_its_lead_over_the_ports(void)
{
	struct exg_loop_model loop = {.core = {.width = 4, .copies = {1, 1}}};

	exg_add_op(&loop, NULL)->slots = 1;
	add_wait(&loop, 0, 0, 4);
	exg_add_work(&loop, (struct exg_work){3, .cycles = 1});
	check_prediction(&loop, 0, 4);
	check_prediction(&loop, 1, 0.5);
	check_prediction(&loop, 2, 0.25);
	exg_loop_model_free(&loop);
}

/* An op that takes 40 cycles holds its slot, and that of the next op, so long. */
static void a_full_window_sets_the_pace(void)
{
	struct exg_loop_model loop = {.core = {.width = 4}};

	exg_add_op(&loop, NULL)->slots = 1;
	add_wait(&loop, EXG_NO_PLACE, 0, 40);
	exg_add_op(&loop, NULL)->slots = 1;
	check_prediction(&loop, 0, 0.5);
	loop.core.window = 16;
	check_prediction(&loop, 0, 40.0 / 8);
	exg_loop_model_free(&loop);
}

int main(void)
{
	RUN(finds_the_slowest_chain);
	RUN(finds_the_busiest_units_and_loses_no_work);
	RUN(no_schedule_beats_a_limit);
	RUN(a_chain_is_worth_its_lead_over_the_ports);
	RUN(a_full_window_sets_the_pace);
	return finish();
}
