/* The parts of a loop's time, from evidence that was recorded on AMD Zen 3 and 5, or made up. */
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

static struct exg_cause_part part_of(enum exg_cause cause)
{
	for (size_t i = 0; i < parts.count; i++)
		if (parts.items[i].cause == cause)
			return parts.items[i];
	return (struct exg_cause_part){0};
}

static void a_loop_from_a_file_has_the_simulators_part(void)
{
	CHECK(find(&chain, 5, (const char *const[]){NULL}));
	CHECK(parts.count == 2 && parts.cause == EXG_CAUSE_CHAIN);
	CHECK_TEXT(parts.items[0].basis, "simulator");
	CHECK_NEAR(parts.items[0].gain, 3.0 / 4, 1e-9);
	CHECK_NEAR(parts.unexplained, 1, 1e-9);
}

static void a_spinning_loop_needs_no_time_for_its_cause(void)
{
	FIND(&chain, "seconds", "1", "suspects", "sharing,rate=1,weight=200,spins=1");
	CHECK(parts.cause == EXG_CAUSE_SHARING && parts.count == 0);
}

static void a_list_in_dram_names_its_load_level_and_set(void)
{
	FIND(&chain, "observed", "400", "experiments",
	     "straight:4 addresses:405 huge-pages:365 cached:5", "suspects",
	     ("cache-misses,rate=1,weight=350,at=1398,level=4,bytes=134217728,dependent=1,stride="
	      "4096 "
	      "tlb-misses,rate=1,weight=47,at=1398,bytes=134217728"),
	     "samples", "1390,0,walk,/src/my%20list.c,7,add 1398,1,walk,/src/my%20list.c,8,mov");
	CHECK(parts.cause == EXG_CAUSE_CACHE_MISSES);
	CHECK_TEXT(parts.items[0].headline, "the load at my list.c:8 waits on DRAM");
	CHECK(strstr(parts.items[0].text, "set of 128 MiB, each load waiting for the last"));
	CHECK_NEAR(part_of(EXG_CAUSE_TLB_MISSES).cycles, 39.6, 0.1);
	CHECK(strstr(parts.items[0].advice, "in the order of its use"));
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
	CHECK(part_of(EXG_CAUSE_ALIASING).cycles == 0);
	CHECK(parts.cause == EXG_CAUSE_UNEXPLAINED);
	CHECK_NEAR(parts.unexplained, 1.99, 1e-9);
}

static void two_cures_of_one_stall_do_not_count_twice(void)
{
	FIND(&one_cycle, "observed", "20", "experiments", "straight:20 forwarded:2 aligned:14",
	     "suspects", "store-forwarding,rate=1,weight=15 split-accesses,rate=1,weight=3");
	CHECK(parts.cause == EXG_CAUSE_STORE_FORWARDING);
	CHECK_NEAR(part_of(EXG_CAUSE_DISPATCH).cycles, 2, 1e-9);
}

static void of_two_cures_the_commoner_stall_is_the_cause(void)
{
	FIND(&one_cycle, "observed", "25", "experiments",
	     "straight:24.7 forwarded:1.12 aligned:1.02", "suspects",
	     "store-forwarding,rate=1,weight=15 split-accesses,rate=0.11,weight=0.33");
	CHECK(parts.cause == EXG_CAUSE_STORE_FORWARDING && parts.items[0].gain > 0.8);
}

static void a_stall_gets_no_more_than_the_loop_takes_beyond_its_cure(void)
{
	FIND(&one_cycle, "observed", "1.06", "experiments", "straight:3.58 flushed:1.04",
	     "suspects", "denormals,rate=2,weight=200");
	CHECK(parts.cause == EXG_CAUSE_DISPATCH && part_of(EXG_CAUSE_DENORMALS).cycles == 0);
}

static void a_call_through_a_stub_is_named_as_a_call(void)
{
	FIND(&one_cycle, "observed", "11.3", "experiments", "straight:3 fresh:12.1 learnt:12.1",
	     "suspects", "fetch,rate=5.999,weight=5.999 calls,rate=1,weight=4");
	CHECK(parts.cause == EXG_CAUSE_CALLS);
}

static void a_system_call_takes_at_least_as_long_as_one_that_does_nothing(void)
{
	FIND(&one_cycle, "observed", "1500", "kernel", "getppid:0.37", "suspects",
	     "system-calls,rate=1,weight=1400");
	CHECK(parts.cause == EXG_CAUSE_SYSTEM_CALLS && parts.items[0].cycles >= 1400);
	FIND(&one_cycle, "observed", "15000", "kernel", "getppid:0.04", "suspects",
	     "system-calls,rate=1,weight=1400");
	CHECK_NEAR(part_of(EXG_CAUSE_SYSTEM_CALLS).cycles, 1400, 1e-9);
}

static void branches_that_the_program_has_learnt_cost_nothing(void)
{
	FIND(&one_cycle, "observed", "12.3", "experiments", "straight:1 fresh:12.9", "suspects",
	     "mispredictions,rate=0.5,weight=10");
	CHECK(parts.cause == EXG_CAUSE_MISPREDICTIONS);
	FIND(&one_cycle, "observed", "1.01", "experiments", "straight:1 fresh:12.9", "suspects",
	     "mispredictions,rate=0.5,weight=10");
	CHECK(part_of(EXG_CAUSE_MISPREDICTIONS).cycles == 0);
}

static void targets_that_cannot_be_learnt_are_still_mispredictions(void)
{
	FIND(&one_cycle, "observed", "23.4", "experiments", "straight:1.02 fresh:20.5 learnt:18.4",
	     "suspects",
	     "fetch,rate=3,weight=3 calls,rate=1,weight=4 mispredictions,rate=0.75,weight=15");
	CHECK(parts.cause == EXG_CAUSE_MISPREDICTIONS);
	CHECK_NEAR(part_of(EXG_CAUSE_CALLS).cycles, 3 + 4 - 1.02, 1e-9);
}

static void a_branch_that_hides_behind_a_chase_promises_little(void)
{
	FIND(&chain, "observed", "17.5", "experiments",
	     "straight:5 fresh:16.1 addresses:16.2 cached:4.9", "suspects",
	     "mispredictions,rate=0.5,weight=12.5 cache-misses,rate=1,weight=10,level=2");
	CHECK_NEAR(part_of(EXG_CAUSE_MISPREDICTIONS).cycles, 6.2, 0.1);
	CHECK_NEAR(part_of(EXG_CAUSE_CACHE_MISSES).cycles, 6.3, 0.1);
	CHECK_NEAR(part_of(EXG_CAUSE_MISPREDICTIONS).gain, 1 - 16.2 / 17.5, 0.01);
}

static void one_branchs_misses_are_told_from_the_loops(void)
{
	FIND(&one_cycle, "observed", "38", "experiments", "straight:3 fresh:38", "suspects",
	     "mispredictions,rate=0.85,weight=21,percent=41");
	CHECK_TEXT(parts.items[0].text, "a misprediction in 85 % of the iterations; "
	                                "that branch has one in 41 % of its runs");
}

static void jumps_that_bind_get_the_whole_core(void)
{
	FIND(&one_cycle, "observed", "2.1", "status", "ok", "value", "2", "experiments",
	     "straight:1.1", "suspects", "fetch,rate=1,weight=1");
	CHECK(parts.cause == EXG_CAUSE_FETCH);
	CHECK_NEAR(parts.items[0].cycles, 2, 1e-9);
	CHECK_NEAR(parts.items[0].gain, 0.45, 1e-9);
	/* A replay that is as fast as straight code clears them. */
	FIND(&one_cycle, "observed", "1.9", "status", "ok", "value", "1", "experiments",
	     "straight:1", "suspects", "fetch,rate=1,weight=1");
	CHECK(parts.cause == EXG_CAUSE_DISPATCH && part_of(EXG_CAUSE_FETCH).cycles == 0);
}

static void a_streams_core_is_not_named_for_its_jump(void)
{
	const struct exg_core_time fetch = {2, EXG_CAUSE_FETCH, "2 blocks", .straight = &one_cycle};

	FIND(&fetch, "observed", "30", "nanoseconds", "10", "experiments", "straight:1.3",
	     "suspects",
	     "fetch,rate=1,weight=1 bandwidth,rate=3,weight=90,level=4,bytes=201326592");
	CHECK(parts.cause == EXG_CAUSE_BANDWIDTH && part_of(EXG_CAUSE_FETCH).cycles == 0);
	CHECK_TEXT(parts.items[0].text, "a set of 192 MiB, in order, at 19 GB/s");
}

static void a_set_that_others_push_out_of_l3_waits_on_dram(void)
{
	static const char suspects[] = "cache-misses,rate=1,weight=50,level=3,bytes=4194304";

	FIND(&chain, "observed", "600", "nanoseconds", "200", "experiments", "straight:4",
	     "suspects", suspects);
	CHECK_TEXT(parts.items[0].headline, "the load in the loop waits on DRAM");
	FIND(&chain, "observed", "60", "nanoseconds", "20", "experiments", "straight:4", "suspects",
	     suspects);
	CHECK_TEXT(parts.items[0].headline, "the load in the loop waits on the L3 cache");
}

static void a_slight_suspect_is_not_blamed_for_a_busy_machine(void)
{
	FIND(&one_cycle, "observed", "40", "experiments", "straight:3 fresh:32", "suspects",
	     "mispredictions,rate=0.75,weight=19 bandwidth,rate=0.125,weight=1,level=3");
	CHECK(part_of(EXG_CAUSE_BANDWIDTH).cycles == 0);
	CHECK_NEAR(parts.unexplained, 8, 1e-9);
}

static void a_shared_core_does_not_hide_the_cause(void)
{
	FIND(&one_cycle, "observed", "2.4", "experiments", "straight:1", "run_crowded", "0.95");
	CHECK(parts.cause == EXG_CAUSE_DISPATCH);
	CHECK_TEXT(parts.items[1].text,
	           "another hardware thread shared the core for 95 % of the run");
	FIND(&one_cycle, "observed", "2.4", "experiments", "straight:1", "run_crowded", "0");
	CHECK(parts.cause == EXG_CAUSE_UNEXPLAINED && !strstr(parts.items[1].text, "thread"));
}

static void a_limit_that_is_far_too_low_does_not_name_the_time(void)
{
	FIND(&one_cycle, "observed", "20", "experiments", "straight:20");
	CHECK(parts.cause == EXG_CAUSE_UNEXPLAINED);
	CHECK_NEAR(parts.unexplained, 17, 1e-9);
}

static void a_moment_of_short_iterations_is_scaled_to_the_run(void)
{
	const struct exg_core_time wide = {60, EXG_CAUSE_DISPATCH, "the width", .step = -1};

	FIND(&wide, "observed", "800", "observed_instructions", "1200", "typical", "0.1",
	     "experiments", "straight:80 fresh:200 instructions:300", "suspects",
	     "mispredictions,rate=6,weight=120");
	CHECK_NEAR(part_of(EXG_CAUSE_DISPATCH).cycles, 320, 1e-6);
	CHECK_NEAR(part_of(EXG_CAUSE_MISPREDICTIONS).cycles, 480, 1e-6);
}

static void the_kernels_time_is_a_part(void)
{
	FIND(&one_cycle, "observed", "17", "kernel", "page-faults:0.9 munmap:0.04", "faults",
	     "131000");
	CHECK(parts.cause == EXG_CAUSE_PAGE_FAULTS);
	CHECK_TEXT(parts.items[0].headline, "it touches 131000 fresh pages");
	CHECK_NEAR(parts.items[0].gain, 16.0 / 17, 0.001);
	/* Entering and leaving the kernel is a system call's cost too. */
	FIND(&one_cycle, "observed", "1000", "kernel", "write:0.54", "experiments", "straight:2");
	CHECK_NEAR(part_of(EXG_CAUSE_SYSTEM_CALLS).cycles, 540 + 0.54 * 540, 5);
	/* Code outside any loop has no time for an iteration. */
	FIND(&(struct exg_core_time){.cycles = NAN}, "kernel", "page-faults:0.9");
	CHECK(parts.cause == EXG_CAUSE_PAGE_FAULTS && parts.count == 0);
}

static void one_phase_does_not_get_anothers_page_faults(void)
{
	FIND(&one_cycle, "observed", "17", "phases", "17:0.59 214:0.41", "kernel",
	     "page-faults:0.38");
	CHECK(part_of(EXG_CAUSE_PAGE_FAULTS).cycles == 0);
	FIND(&one_cycle, "observed", "214", "phases", "214:0.6 17:0.4", "kernel",
	     "page-faults:0.54");
	CHECK(part_of(EXG_CAUSE_PAGE_FAULTS).cycles >= 0.9 * 214);
}

static void straight_code_that_is_slower_than_the_loop_is_not_quoted(void)
{
	FIND(&one_cycle, "observed", "1.25", "experiments", "straight:7.05");
	CHECK_TEXT(parts.items[0].basis, "simulator");
	CHECK_TEXT(parts.items[0].text, "");
}

static void a_programs_loop_gets_no_cause_from_the_simulator_alone(void)
{
	static const char *const warm[] = {"seconds",  "0.3",
	                                   "value",    "4",
	                                   "suspects", "cache-misses,rate=1,weight=350,level=4",
	                                   NULL};

	FIND(&chain, "seconds", "0.3");
	CHECK(parts.count == 0 && parts.cause == EXG_CAUSE_UNEXPLAINED);
	CHECK(find(&chain, 4, warm) && parts.count == 0 && parts.cause == EXG_CAUSE_UNEXPLAINED);
	CHECK(find(&chain, 4, (const char *const[]){"seconds", "0.3", "value", "4", NULL}));
	CHECK(parts.cause == EXG_CAUSE_CHAIN);
	FIND(&chain, "seconds", "0.3", "experiments", "straight:4 addresses:350 cached:4", warm[4],
	     warm[5]);
	CHECK(parts.cause == EXG_CAUSE_CACHE_MISSES && parts.cycles == 350);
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
	                                       {"phases", "3"},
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
		CHECK(parts.cause ==
		      (parts.unexplained > sum / 2 ? EXG_CAUSE_UNEXPLAINED : parts.items[0].cause));
		exg_row_free(row);
	}
}

int main(void)
{
	RUN(a_loop_from_a_file_has_the_simulators_part);
	RUN(a_spinning_loop_needs_no_time_for_its_cause);
	RUN(a_list_in_dram_names_its_load_level_and_set);
	RUN(packing_shows_the_tlb_where_huge_pages_do_not);
	RUN(spreading_shows_conflicts);
	RUN(a_suspect_that_an_experiment_clears_gets_no_part);
	RUN(two_cures_of_one_stall_do_not_count_twice);
	RUN(of_two_cures_the_commoner_stall_is_the_cause);
	RUN(a_stall_gets_no_more_than_the_loop_takes_beyond_its_cure);
	RUN(a_call_through_a_stub_is_named_as_a_call);
	RUN(a_system_call_takes_at_least_as_long_as_one_that_does_nothing);
	RUN(branches_that_the_program_has_learnt_cost_nothing);
	RUN(targets_that_cannot_be_learnt_are_still_mispredictions);
	RUN(a_branch_that_hides_behind_a_chase_promises_little);
	RUN(one_branchs_misses_are_told_from_the_loops);
	RUN(jumps_that_bind_get_the_whole_core);
	RUN(a_streams_core_is_not_named_for_its_jump);
	RUN(a_set_that_others_push_out_of_l3_waits_on_dram);
	RUN(a_slight_suspect_is_not_blamed_for_a_busy_machine);
	RUN(a_shared_core_does_not_hide_the_cause);
	RUN(a_limit_that_is_far_too_low_does_not_name_the_time);
	RUN(a_moment_of_short_iterations_is_scaled_to_the_run);
	RUN(the_kernels_time_is_a_part);
	RUN(one_phase_does_not_get_anothers_page_faults);
	RUN(straight_code_that_is_slower_than_the_loop_is_not_quoted);
	RUN(a_programs_loop_gets_no_cause_from_the_simulator_alone);
	RUN(a_simple_scalar_loop_could_be_vectorized);
	RUN(a_malformed_cell_is_refused);
	RUN(any_evidence_gives_parts_that_add_up);
	return finish();
}
