/* The parts of a loop's time, from evidence that was recorded on AMD Zen 3, or made up. */
#include "cause/evidence.h"
#include "check.h"

static const struct exg_core_time chain = {.cycles = 4,
                                           .cause = EXG_CAUSE_CHAIN,
                                           .text = "the chain through rax",
                                           .worth = 3,
                                           .step = 0};
static const struct exg_core_time one_cycle = {
	.cycles = 1, .cause = EXG_CAUSE_DISPATCH, .text = "the width", .step = -1};

static struct exg_cause_parts parts;
static struct exg_error error;

/* The cells are names and texts in turn, up to a NULL. */
static bool find(const struct exg_core_time *core, double measured, const char *const *cells)
{
	struct exg_row *row = exg_row_new();

	for (; *cells; cells += 2)
		exg_row_set(row, exg_column_named(cells[0]), cells[1]);

	const bool found = exg_cause_parts_find(&parts, row, measured, core, &error);

	exg_row_free(row);
	return found;
}

#define FIND(core, ...) CHECK(find(core, NAN, (const char *const[]){__VA_ARGS__, NULL}))

static double cycles_of(enum exg_cause cause)
{
	for (size_t i = 0; i < parts.count; i++)
		if (parts.items[i].cause == cause)
			return parts.items[i].cycles;
	return 0;
}

static void a_loop_from_a_file_has_the_simulators_part(void)
{
	CHECK(find(&chain, 5, (const char *const[]){NULL}));
	CHECK(parts.count == 2 && parts.cause == EXG_CAUSE_CHAIN);
	CHECK_TEXT(parts.items[0].basis, "simulator");
	CHECK_NEAR(parts.items[0].gain, 3.0 / 4, 1e-9);
	CHECK_NEAR(parts.unexplained, 1, 1e-9);
}

static void a_list_in_dram_names_its_load_level_and_set(void)
{
	FIND(&chain, "observed", "400", "experiments",
	     "straight:4 addresses:405 huge-pages:365 cached:5", "suspects",
	     ("cache-misses,rate=1,weight=350,at=1398,level=4,bytes=134217728,dependent=1 "
	      "tlb-misses,rate=1,weight=47,at=1398,bytes=134217728"),
	     "samples", "1390,0,walk,/src/my%20list.c,7,add 1398,1,walk,/src/my%20list.c,8,mov");
	CHECK(parts.cause == EXG_CAUSE_CACHE_MISSES);
	CHECK_TEXT(parts.items[0].headline, "the load at my list.c:8 waits on DRAM");
	CHECK(strstr(parts.items[0].text, "set of 128 MiB, each load waiting for the last"));
	CHECK_NEAR(cycles_of(EXG_CAUSE_TLB_MISSES), 39.6, 0.1);
	CHECK(strstr(parts.items[1].advice, "huge pages"));
}

static void packing_shows_the_tlb_where_huge_pages_do_not(void)
{
	FIND(&chain, "observed", "60", "experiments",
	     "straight:4 addresses:59.5 huge-pages:57.1 spread:58.5 packed:21.6 cached:5.2",
	     "suspects", "cache-misses,rate=1,weight=10,level=2 tlb-misses,rate=1,weight=50");
	CHECK(parts.cause == EXG_CAUSE_TLB_MISSES);
	CHECK(strstr(parts.items[0].advice, "fewer pages"));
}

static void spreading_shows_conflicts(void)
{
	FIND(&one_cycle, "observed", "9.6", "experiments",
	     "straight:1.07 addresses:10.75 spread:1.98 packed:1.22 cached:1.08", "suspects",
	     ("cache-misses,rate=0.09,weight=0.9 cache-conflicts,rate=0.94,weight=46,stride=4096 "
	      "tlb-misses,rate=1,weight=7"));
	CHECK(parts.cause == EXG_CAUSE_CACHE_CONFLICTS);
	CHECK_NEAR(parts.items[0].gain, 0.81, 0.02);
}

static void a_suspect_that_an_experiment_clears_gets_no_part(void)
{
	FIND(&one_cycle, "observed", "3", "experiments", "straight:1.01 unaliased:1", "suspects",
	     "aliasing,rate=1,weight=2");
	CHECK(cycles_of(EXG_CAUSE_ALIASING) == 0);
	CHECK(parts.cause == EXG_CAUSE_UNEXPLAINED);
	CHECK_NEAR(parts.unexplained, 1.99, 1e-9);
}

static void two_cures_of_one_stall_do_not_count_twice(void)
{
	FIND(&one_cycle, "observed", "20", "experiments", "straight:20 forwarded:2 aligned:14",
	     "suspects", "store-forwarding,rate=1,weight=15 split-accesses,rate=1,weight=3");
	CHECK(parts.cause == EXG_CAUSE_STORE_FORWARDING);
	CHECK_NEAR(cycles_of(EXG_CAUSE_DISPATCH), 2, 1e-9);
}

static void branches_that_the_program_has_learnt_cost_nothing(void)
{
	FIND(&one_cycle, "observed", "12.3", "experiments", "straight:1 fresh:12.9", "suspects",
	     "mispredictions,rate=0.5,weight=10");
	CHECK(parts.cause == EXG_CAUSE_MISPREDICTIONS);
	FIND(&one_cycle, "observed", "1.01", "experiments", "straight:1 fresh:12.9", "suspects",
	     "mispredictions,rate=0.5,weight=10");
	CHECK(cycles_of(EXG_CAUSE_MISPREDICTIONS) == 0);
}

static void targets_that_cannot_be_learnt_are_still_mispredictions(void)
{
	FIND(&one_cycle, "observed", "23.4", "experiments", "straight:1.02 fresh:20.5 learnt:18.4",
	     "suspects",
	     "fetch,rate=3,weight=3 calls,rate=1,weight=4 mispredictions,rate=0.75,weight=15");
	CHECK(parts.cause == EXG_CAUSE_MISPREDICTIONS);
	CHECK_NEAR(cycles_of(EXG_CAUSE_CALLS), 3 + 4 - 1.02, 1e-9);
}

static void a_moment_of_short_iterations_is_scaled_to_the_run(void)
{
	FIND(&one_cycle, "observed", "800", "observed_instructions", "1200", "typical", "0.1",
	     "experiments", "straight:80 fresh:200 instructions:300", "suspects",
	     "mispredictions,rate=6,weight=120");
	CHECK_NEAR(cycles_of(EXG_CAUSE_DISPATCH), 320, 1e-6);
	CHECK_NEAR(cycles_of(EXG_CAUSE_MISPREDICTIONS), 480, 1e-6);
}

static void the_kernels_time_is_a_part(void)
{
	FIND(&one_cycle, "observed", "17", "kernel", "page-faults:0.9 munmap:0.04", "faults",
	     "131000");
	CHECK(parts.cause == EXG_CAUSE_PAGE_FAULTS);
	CHECK_TEXT(parts.items[0].headline, "it touches 131000 fresh pages");
	CHECK_NEAR(parts.items[0].gain, 16.0 / 17, 0.001);
}

static void a_simple_scalar_loop_could_be_vectorized(void)
{
	struct exg_core_time core = one_cycle;

	core.independent_iterations = true;
	FIND(&core, "observed", "1", "stride", "1", "bytes", "1");
	CHECK(strstr(parts.items[0].text, "could be vectorized"));
	CHECK_NEAR(parts.items[0].gain, 15.0 / 16, 1e-9);
	FIND(&core, "observed", "1", "stride", "2048", "bytes", "4");
	CHECK(!strstr(parts.items[0].text, "vectorized"));
}

static void a_malformed_cell_is_refused(void)
{
	static const char *const cells[][3] = {{"experiments", "straight:-1"},
	                                       {"experiments", "straight:nan"},
	                                       {"suspects", "sharing,at=xyz"},
	                                       {"suspects", "sharing,rate"},
	                                       {"kernel", "write:2"}};

	for (size_t i = 0; i < EXG_COUNT(cells); i++)
		CHECK(!find(&chain, 4, cells[i]) && exg_starts_with(error.text, cells[i][0]));
}

static double random_amount(uint64_t *seed)
{
	return random_below(seed, 2) ? 0 : (double)random_below(seed, 1000) / 10;
}

static void any_evidence_gives_parts_that_add_up(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < 3000; round++) {
		struct exg_evidence evidence = {0};
		struct exg_core_time core = {
			.cycles = round % 5 ? 1 + random_amount(&seed) : NAN,
			.cause = (enum exg_cause)random_below(&seed, EXG_CAUSE_CALLS),
			.text = "",
			.step = -1};
		struct exg_row *row = exg_row_new();
		double sum = 0;

		for (size_t i = 0; i < EXG_EXPERIMENT_COUNT; i++)
			evidence.cycles[i] = random_amount(&seed);
		for (size_t i = EXG_CAUSE_FETCH; i < EXG_CAUSE_PAGE_FAULTS; i++)
			evidence.suspects[i] = (struct exg_suspect){.rate = random_amount(&seed),
			                                            .weight = random_amount(&seed)};
		exg_evidence_write(&evidence, row);
		exg_row_setf(row, EXG_COL_OBSERVED, "%g", 1 + 3 * random_amount(&seed));
		CHECK(exg_cause_parts_find(&parts, row, NAN, &core, &error));
		for (size_t i = 0; i < parts.count; i++) {
			const struct exg_cause_part *part = &parts.items[i];

			sum += part->cycles;
			CHECK(part->cycles > 0);
			CHECK(part->cause == EXG_CAUSE_UNEXPLAINED ||
			      part->cycles <= parts.items[0].cycles);
			CHECK(!*part->basis == (part->cause == EXG_CAUSE_UNEXPLAINED));
			CHECK(isnan(part->gain) || (part->gain >= 0 && part->gain <= 1 + 1e-9));
		}
		CHECK_NEAR(sum, parts.cycles, 1e-6);
		CHECK(parts.cause == (parts.unexplained > 0.55 * sum ? EXG_CAUSE_UNEXPLAINED
		                                                     : parts.items[0].cause));
		exg_row_free(row);
	}
}

int main(void)
{
	RUN(a_loop_from_a_file_has_the_simulators_part);
	RUN(a_list_in_dram_names_its_load_level_and_set);
	RUN(packing_shows_the_tlb_where_huge_pages_do_not);
	RUN(spreading_shows_conflicts);
	RUN(a_suspect_that_an_experiment_clears_gets_no_part);
	RUN(two_cures_of_one_stall_do_not_count_twice);
	RUN(branches_that_the_program_has_learnt_cost_nothing);
	RUN(targets_that_cannot_be_learnt_are_still_mispredictions);
	RUN(a_moment_of_short_iterations_is_scaled_to_the_run);
	RUN(the_kernels_time_is_a_part);
	RUN(a_simple_scalar_loop_could_be_vectorized);
	RUN(a_malformed_cell_is_refused);
	RUN(any_evidence_gives_parts_that_add_up);
	return finish();
}
