/* capture.h: where a running program spends its time, and how long its loops take, as rows.
 *
 *	struct exg_capture_request request = {.command = argv, .top = 5, .writer = writer};
 *	exg_capture(&request, &outcome, &error);	in the `work` of exg_supervise
 *
 *	kind      function  source      share  observed  kernel            loop
 *	loop      find      table.c:48  0.612  212                         start=401290 ...
 *	function  grow      table.c:90  0.121            page-faults:0.97
 *
 * process.h stops the program's threads, trace.h follows one ahead on a copy and records its loop,
 * and profile.h makes shares and times of both. */
#ifndef EXG_CAPTURE_CAPTURE_H
#define EXG_CAPTURE_CAPTURE_H

#include <sys/types.h>

#include "table/table.h"

struct exg_capture_request {
	char *const *command; /* to run; or NULL, to watch a running process for some seconds */
	pid_t process;
	double seconds;
	const char *function; /* whose rows are wanted, or NULL for all */
	uint64_t top;         /* the most rows */
	struct exg_table_writer *writer;
};

struct exg_capture_outcome {
	size_t rows;
	int status;     /* the program's, as from wait(2) */
	double seconds; /* of its CPU time */
	/* Why there are no rows, if there are none for a reason that is known. */
	struct exg_error obstacle;
	struct exg_error hottest_unwanted; /* the name of the first row that `function` kept out */
};

/* False if the program could not be started or traced. */
bool exg_capture(const struct exg_capture_request *request, struct exg_capture_outcome *outcome,
                 struct exg_error *error);

/* Call it before anything changes how signals are handled: the program inherits these settings. */
void exg_note_callers_signals(void);
/* Runs `work` in a child, and returns its result, or -1. Meanwhile signals are passed on to the
 * program that it launches; unless it `launches` one, they ask it to finish. */
int exg_supervise(int (*work)(void *), void *context, bool launches, struct exg_error *error);

#endif
