/* host.h: the real machine behind measure/machine.h. It runs code in the calling process, so only a
 * worker has one. */
#ifndef EXG_EXEC_HOST_H
#define EXG_EXEC_HOST_H

#include "exec/cores.h"
#include "exec/planner.h"
#include "exec/replay.h"
#include "measure/machine.h"
#include "pmu/pmu.h"

struct exg_host {
	struct exg_machine machine;
	struct exg_cores *cores;
	struct exg_counters *cycles; /* NULL when the clock serves */
	struct exg_miss_floor floors[2];
	double timeout;
	/* Of the code last loaded. */
	struct exg_plan plan;
	bool replays;
	struct exg_replay_failure replay_failure;
};

/* Takes over the process: pins it to one of the cores, which it keeps, and catches its signals.
 * timeout is in seconds of processor time, for each run. */
bool exg_host_open(struct exg_host *host, struct exg_cores *cores, double timeout,
                   struct exg_error *error);
/* Counts events instead of time: a tally for each event of the counters, per pass. Those that got
 * no valid samples are NAN. The loop's own events cancel. */
enum exg_validity exg_host_count(struct exg_host *host, struct exg_loop_request request,
                                 struct exg_counters *counters,
                                 struct exg_tally tallies[EXG_MOST_EVENTS]);

#endif
