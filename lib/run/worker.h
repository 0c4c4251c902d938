/* worker.h: the parent's end of a process that measures jobs. Jobs and results travel in batches,
 * since waking another core costs as much as measuring a row. */
#ifndef EXG_RUN_WORKER_H
#define EXG_RUN_WORKER_H

#include <poll.h>
#include <sys/types.h>

#include "run/service.h"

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
