/* service.h: the worker's end: it reads jobs, takes them in turn an attempt at a time, and answers
 * each when it is decided. All that decides a row happens on this side. */
#ifndef EXG_RUN_SERVICE_H
#define EXG_RUN_SERVICE_H

#include "exec/cores.h"
#include "measure/timer.h"
#include "run/settings.h"
#include "table/row.h"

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

#endif
