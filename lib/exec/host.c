#include "exec/host.h"

#include "exec/bare_process.h"
#include "exec/loop.h"

/* Cycles. A shorter run that loses its core is far off, and rare, so its fellows outvote it. */
enum { SHORTEST_WATCHED_RUN = 400000 };

static struct exg_host *host_of(struct exg_machine *machine)
{
	return (struct exg_host *)machine;
}

static bool load_recording(struct exg_host *host, const struct exg_loop_request *request,
                           struct exg_run_pair *pair)
{
	double iterations = (double)request->recording->iterations;
	uint64_t ticks;

	if (!exg_replay_open(request->recording, host->timeout, &host->replay_failure) ||
	    !exg_replay_run(true, &ticks, &host->replay_failure))
		return false;
	*pair = (struct exg_run_pair){
		.passes[EXG_LONG] = iterations,
		.repeats = 1,
		.rough_cycles = (double)ticks / request->ticks_per_cycle / iterations,
		.most_overhead = NAN,
	};
	return true;
}

static bool load(struct exg_machine *machine, const struct exg_loop_request *request,
                 struct exg_run_pair *pair)
{
	struct exg_host *host = host_of(machine);

	host->replays = request->recording != NULL;
	machine->failure =
		host->replays ? host->replay_failure.reason.text : host->plan.failure.reason;
	if (host->replays)
		return load_recording(host, request, pair);
	host->floors[EXG_LONG] = host->floors[EXG_SHORT] = (struct exg_miss_floor){0};
	if (!exg_plan_make(&host->plan, request))
		return false;
	*pair = exg_plan_pair(&host->plan);
	pair->counted = host->cycles != NULL;
	if (host->cycles)
		exg_counters_select(host->cycles, 0); /* if refused, the samples are void */
	return true;
}

/* One run from fresh memory, between two readings of the counters if there are any. */
static enum exg_validity run_counted(struct exg_plan *plan, enum exg_length length,
                                     struct exg_counters *counters, struct exg_counts *counts,
                                     uint64_t *ticks)
{
	if (!exg_plan_prime(plan, length))
		return EXG_RUN_FAILED;
	exg_space_restore();
	if (counters)
		exg_counters_start(counters);
	bool finished = exg_loop_run(&plan->loops[length], ticks, &plan->failure);
	bool valid = !counters || exg_counters_stop(counters, counts);

	return !finished ? EXG_RUN_FAILED : valid ? EXG_COUNTS_VALID : EXG_COUNTS_VOID;
}

static bool run_loaded(struct exg_host *host, enum exg_length length, struct exg_run_time *time)
{
	struct exg_counts counts = {0};
	uint64_t ticks = 0;

	if (host->replays) {
		bool finished = exg_replay_run(length == EXG_LONG, &ticks, &host->replay_failure);

		*time = (struct exg_run_time){.ticks = (double)ticks};
		return finished;
	}
	enum exg_validity outcome = run_counted(&host->plan, length, host->cycles, &counts, &ticks);
	bool valid = outcome == EXG_COUNTS_VALID &&
	             exg_misses_allow(&host->floors[length], counts.misses);

	*time = (struct exg_run_time){(double)ticks, valid ? (double)counts.values[0] : NAN, 0};
	return outcome != EXG_RUN_FAILED;
}

static double processor_seconds(void)
{
	return exg_seconds(CLOCK_THREAD_CPUTIME_ID) + exg_bare_seconds();
}

static bool run(struct exg_machine *machine, enum exg_length length, struct exg_run_time *time)
{
	struct exg_host *host = host_of(machine);
	const struct exg_plan *plan = &host->plan;

	if (!host->replays && plan->rough_cycles * (double)exg_loop_passes(&plan->loops[length]) <
	                              SHORTEST_WATCHED_RUN)
		return run_loaded(host, length, time);
	double ran = processor_seconds(), started = exg_now();
	bool finished = run_loaded(host, length, time);
	double passed = exg_now() - started;

	/* The empty run of a captured loop is little but the switch to another process. */
	if (!host->replays || length == EXG_LONG)
		time->absent = fmax(1 - (processor_seconds() - ran) / passed, 0);
	return finished;
}

_Static_assert(EXG_CHAIN_LINKS == EXG_CHAIN_UNITS && EXG_STREAM_SLOTS == EXG_SLOT_UNITS &&
                       EXG_VECTOR_GROUPS == EXG_VECTOR_UNITS,
               "the probes' lengths");

static double probe(struct exg_machine *machine, enum exg_probe_code code, unsigned units)
{
	static const struct {
		uint64_t (*run)(uint64_t iterations);
		unsigned units; /* in an iteration */
	} probes[EXG_PROBE_COUNT] = {
		[EXG_PROBE_ADDS] = {exg_chain_of_adds, EXG_CHAIN_UNITS},
		[EXG_PROBE_MULTIPLIES] = {exg_chain_of_multiplies, EXG_CHAIN_UNITS},
		[EXG_STREAM_FEW_NOPS] = {exg_stream_of_few_nops, EXG_SHORT_STREAM_SLOTS},
		[EXG_STREAM_NOPS] = {exg_stream_of_nops, EXG_SLOT_UNITS},
		[EXG_STREAM_LONG_NOPS] = {exg_stream_of_long_nops, EXG_SLOT_UNITS},
		[EXG_STREAM_MOVES] = {exg_stream_of_moves, EXG_SLOT_UNITS},
		[EXG_PROBE_NARROW_VECTORS] = {exg_stream_of_xmm, EXG_VECTOR_UNITS},
		[EXG_PROBE_VECTORS] = {exg_stream_of_ymm, EXG_VECTOR_UNITS},
		[EXG_PROBE_WIDEST_VECTORS] = {exg_stream_of_zmm, EXG_VECTOR_UNITS},
		[EXG_PROBE_JUMPS] = {exg_indirect_jumps, 1},
		[EXG_PROBE_STORES] = {exg_stream_of_stores, 1},
	};

	(void)machine;
	if (((code == EXG_PROBE_VECTORS || code == EXG_PROBE_NARROW_VECTORS) &&
	     !__builtin_cpu_supports("avx")) ||
	    (code == EXG_PROBE_WIDEST_VECTORS && !__builtin_cpu_supports("avx512f")))
		return 0;
	return (double)probes[code].run(units / probes[code].units);
}

static void move(struct exg_machine *machine)
{
	exg_cores_move_on(host_of(machine)->cores);
}

static double now(struct exg_machine *machine)
{
	(void)machine;
	return exg_now();
}

bool exg_host_open(struct exg_host *host, struct exg_cores *cores, double timeout,
                   struct exg_error *error)
{
	*host = (struct exg_host){{load, run, probe, move, now, host->plan.failure.reason},
	                          .cores = cores,
	                          .timeout = timeout};
	return exg_cores_settle(cores, error) && exg_space_open(error) &&
	       exg_trap_init(timeout, error);
}

static enum exg_validity run_for_tally(void *plan, bool longer, struct exg_counters *counters,
                                       struct exg_counts *counts)
{
	uint64_t ticks;

	return run_counted(plan, longer ? EXG_LONG : EXG_SHORT, counters, counts, &ticks);
}

enum exg_validity exg_host_count(struct exg_host *host, struct exg_loop_request request,
                                 struct exg_counters *counters,
                                 struct exg_tally tallies[EXG_MOST_EVENTS])
{
	static struct exg_setup unrolled;

	for (size_t i = 0; i < EXG_MOST_EVENTS; i++)
		tallies[i] = (struct exg_tally){NAN, NAN};
	host->machine.failure = host->plan.failure.reason;
	unrolled = *request.setup;
	unrolled.always_unroll = true;
	request.setup = &unrolled;
	if (!exg_plan_make(&host->plan, &request))
		return EXG_RUN_FAILED;
	struct exg_run_pair pair = exg_plan_pair(&host->plan);
	struct exg_workload workload = {run_for_tally, &host->plan,
	                                pair.passes[EXG_LONG] - pair.passes[EXG_SHORT]};

	return exg_tally(counters, &workload, tallies);
}
