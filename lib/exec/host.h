/* host.h: the real machine behind measure/machine.h. It runs code in the calling process, so only a
 * worker has one.
 *
 *	exg_cores_allowed(&cores, "0,2-3", &error) && exg_host_open(&host, &cores, 1, &error) &&
 *		exg_sandbox_seal(&error);
 *	exg_timer_start(&timer, &host.machine, &profile, settings);
 */
#ifndef EXG_EXEC_HOST_H
#define EXG_EXEC_HOST_H

#include <sys/types.h>

#include "exec/plan.h"
#include "exec/replay.h"
#include "pmu/pmu.h"

/* The logical CPUs that may measure */

#define EXG_CPU_DIRECTORY "/sys/devices/system/cpu"

struct exg_cores {
	unsigned *items;
	size_t count, capacity;
	size_t current; /* the position of the one in use */
};

/* Those that this process may run on. With a list such as "0,2-3", just these; without one, not the
 * efficiency cores of a hybrid CPU, unless there are no others. */
bool exg_cores_allowed(struct exg_cores *cores, const char *list, struct exg_error *error);
/* Keeps one logical CPU of each physical core. `directory` is laid out as EXG_CPU_DIRECTORY. */
void exg_cores_drop_siblings(struct exg_cores *cores, const char *directory);
/* Every `workers`th core, from the one numbered `worker` on. */
struct exg_cores exg_cores_share(const struct exg_cores *cores, size_t worker, size_t workers);

/* Drops those of another kind than the first, and pins the process to the one that it is on, or
 * else to the first. */
bool exg_cores_settle(struct exg_cores *cores, struct exg_error *error);
/* Pins it to the next one, if there is another. */
void exg_cores_move_on(struct exg_cores *cores);
void exg_cores_free(struct exg_cores *cores);

/* The host */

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

/* The sandbox, which keeps a snippet's accidents inside the worker */

/* Closes all descriptors but those, of which any may be -1, and ties the process's life to its
 * parent's. */
void exg_sandbox_detach(pid_t parent, const int *kept, size_t count);
/* Limits memory, and from then on turns every system call of a snippet into SIGSYS. */
bool exg_sandbox_seal(struct exg_error *error);

#endif
