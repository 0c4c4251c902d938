/* worker.h: a process that measures jobs in the order they are sent. Jobs and results travel in
 * batches, since waking another core costs as much as measuring a row. */
#ifndef EXG_RUN_WORKER_H
#define EXG_RUN_WORKER_H

#include <poll.h>
#include <sys/types.h>

#include "run/measurer.h"

struct exg_worker {
	/* Set before the first start. */
	const struct exg_settings *settings;
	struct exg_cores cores;

	pid_t process; /* 0 when there is none */
	int socket;
	struct exg_buffer outgoing, incoming;
	size_t consumed;          /* of incoming */
	volatile uint64_t *begun; /* jobs; the worker writes it */
	uint64_t answered;
};

bool exg_worker_start(struct exg_worker *worker, struct exg_error *error);
void exg_worker_queue(struct exg_worker *worker, const struct exg_buffer *packed_job,
                      struct exg_history history);
/* Sends and receives what it can without waiting. False when the process has gone. */
bool exg_worker_exchange(struct exg_worker *worker);
struct pollfd exg_worker_poll(const struct exg_worker *worker);
/* The next result that has arrived. */
bool exg_worker_result(struct exg_worker *worker, struct exg_result *result);

/* How a worker ended. */
struct exg_death {
	int signal;
	size_t begun; /* unanswered jobs; the last of them was running */
};

/* Kills the process if it is still there. The worker can be started again. */
struct exg_death exg_worker_stop(struct exg_worker *worker);
void exg_worker_free(struct exg_worker *worker);

#endif
