/* worker.h: the process that measures jobs, from both ends; private to lib/run. Jobs and results
 * travel in batches, since waking another core costs as much as measuring a row.
 *
 *	runner -> exg_worker_queue -> socket -> exg_serve -> exg_measurer_attempt, until decided
 *	       <- exg_worker_answer <- socket <-
 */
#ifndef EXG_RUN_WORKER_H
#define EXG_RUN_WORKER_H

#include <poll.h>

#include "calibrate/calibrate.h"
#include "measure/row.h"
#include "run/run.h"

/* In the worker, the measurer joins the host, the timer and the counters */

struct exg_measurer {
	const struct exg_settings *settings;
	struct exg_host host;
	struct exg_tracer tracer;
	struct exg_timer timer;
	struct exg_calibration calibration;
	struct exg_cycle_meter meter;
	struct exg_counters *events;
	struct exg_uops *uops;
	bool on_efficiency_core;
};

/* A row in the worker. Set the job, and zero the rest. */
struct exg_task {
	struct exg_job job;
	bool inspected;
	struct exg_result inspection; /* its note belongs to the row */
	struct exg_row_progress progress;
};

/* Takes over the process, as exg_host_open does. `waiting` is as in exg_timer_settings. */
bool exg_measurer_open(struct exg_measurer *measurer, const struct exg_settings *settings,
                       struct exg_cores *cores, struct exg_waiting *waiting,
                       struct exg_error *error);
/* Makes one attempt. True when the row is decided; then *result is the row's. */
bool exg_measurer_attempt(struct exg_measurer *measurer, struct exg_task *task,
                          struct exg_result *result);

/* Runs the job's code as requested. Adds notes to a zeroed result, or makes it a skipped or an
 * error row and returns false. */
bool exg_inspect(struct exg_host *host, const struct exg_job *job,
                 const struct exg_loop_request *request, struct exg_result *result);

/* The worker's end reads jobs, takes them in turn an attempt at a time, and answers each */

/* What the worker writes first is an exg_error, empty if all is well. Then these go to it... */
struct exg_order {
	uint64_t number;
	size_t length; /* of the packed job that follows */
};

/* ...and these come back. */
struct exg_answer {
	uint64_t number;
	struct exg_result result;
};

#define EXG_NO_ORDER UINT64_MAX

/* In memory that the parent shares. */
struct exg_worker_state {
	volatile uint64_t running; /* the number of the order, or EXG_NO_ORDER */
	struct exg_waiting waiting;
	struct exg_error why_ended; /* of a worker that found no quiet core */
};

/* Takes over the process, and ends it when the socket closes. */
_Noreturn void exg_serve(int socket, const struct exg_settings *settings, struct exg_cores *cores,
                         struct exg_worker_state *state);

/* The parent's end */

struct exg_worker {
	/* Set before the first start. */
	const struct exg_settings *settings;
	struct exg_cores cores;
	bool replays; /* it can run captured loops; for one worker at the most */

	pid_t process; /* 0 when there is none */
	int socket;
	struct exg_buffer outgoing, incoming;
	size_t consumed; /* of incoming */
	struct exg_worker_state *state;
	double processor_seconds; /* as last seen */
	unsigned idle_checks;
};

bool exg_worker_start(struct exg_worker *worker, struct exg_error *error);
void exg_worker_queue(struct exg_worker *worker, uint64_t number, const struct exg_row *row);
/* Sends and receives what it can without waiting. False when the process has gone. */
bool exg_worker_exchange(struct exg_worker *worker);
struct pollfd exg_worker_poll(const struct exg_worker *worker);
/* The next answer that has arrived. They come in any order. */
bool exg_worker_answer(struct exg_worker *worker, struct exg_answer *answer);

enum { EXG_WORKER_CHECK_MS = 100 };

/* Call it after each wait of EXG_WORKER_CHECK_MS for a worker that has work. True once the process
 * has not run for many of them: it was stopped, or frozen. */
bool exg_worker_is_stuck(struct exg_worker *worker);
/* Kills the process if it is still there, and returns the signal that ended it. The worker can be
 * started again. */
int exg_worker_stop(struct exg_worker *worker);
void exg_worker_free(struct exg_worker *worker);

#endif
