#include "exec/host.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "exec/address_space.h"
#include "exec/bare_process.h"
#include "exec/hidden_sibling.h"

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

static bool run_watched(struct exg_host *host, enum exg_length length, struct exg_run_time *time)
{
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

/* Whether the code may return, or jump through a register: it branches, and has such an opcode. */
static bool may_jump_indirectly(const struct exg_host *host)
{
	enum { RETURN = 0xc3, INDIRECT = 0xff };
	const struct exg_loop_request *request = &host->plan.request;

	return host->replays ||
	       (request->setup->uses & EXG_USES_BRANCH &&
	        (memchr(request->body->bytes.data, RETURN, request->body->bytes.length) ||
	         memchr(request->body->bytes.data, INDIRECT, request->body->bytes.length)));
}

/* A sample of many short runs outlasts most such spells, and would seldom get through unspoilt. */
static bool has_hidden_sibling(const struct exg_host *host)
{
	bool may_store =
		host->replays || (host->plan.request.touches_memory && host->plan.repeats == 1);

	return (may_jump_indirectly(host) && exg_indirect_jumps_are_slowed()) ||
	       (may_store && exg_stores_are_slowed());
}

static bool run(struct exg_machine *machine, enum exg_length length, struct exg_run_time *time)
{
	if (!run_watched(host_of(machine), length, time))
		return false;
	if (length == EXG_LONG && exg_is_skylake() && has_hidden_sibling(host_of(machine)))
		time->absent = 1;
	return true;
}

_Static_assert(EXG_CHAIN_LINKS == EXG_CHAIN_UNITS && EXG_STREAM_SLOTS == EXG_SLOT_UNITS &&
                       EXG_POWER_GROUPS == EXG_VECTOR_UNITS,
               "the probes' lengths");

static double probe(struct exg_machine *machine, enum exg_probe_code code, unsigned units)
{
	static const struct {
		uint64_t (*run)(uint64_t iterations);
		unsigned units; /* in an iteration */
	} probes[EXG_PROBE_COUNT] = {
		[EXG_PROBE_ADDS] = {exg_chain_of_adds, EXG_CHAIN_UNITS},
		[EXG_PROBE_MULTIPLIES] = {exg_chain_of_multiplies, EXG_CHAIN_UNITS},
		[EXG_PROBE_NOPS] = {exg_stream_of_nops, EXG_SLOT_UNITS},
		[EXG_PROBE_MOVES] = {exg_stream_of_moves, EXG_SLOT_UNITS},
		[EXG_PROBE_VECTORS] = {exg_stream_of_power, EXG_VECTOR_UNITS},
		[EXG_PROBE_WIDEST_VECTORS] = {exg_stream_of_widest, EXG_VECTOR_UNITS},
	};

	(void)machine;
	/* A hypervisor may hide AVX; nothing is then held back. */
	if ((code == EXG_PROBE_VECTORS && !__builtin_cpu_supports("avx")) ||
	    (code == EXG_PROBE_WIDEST_VECTORS && !__builtin_cpu_supports("avx512f")))
		return 0;
	if (code == EXG_PROBE_NOPS && exg_is_skylake())
		return (double)exg_short_stream_of_nops(units / EXG_SHORT_STREAM_SLOTS);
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
