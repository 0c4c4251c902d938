/* trace.h: a machine that writes down all that passes between measuring and another machine.
 * exg-run(1) describes the lines. */
#ifndef EXG_MEASURE_TRACE_H
#define EXG_MEASURE_TRACE_H

#include <stdio.h>

#include "measure/machine.h"

struct exg_tracer {
	struct exg_machine machine;
	struct exg_machine *traced;
	FILE *out;
	double started;
};

extern const char *const exg_probe_names[EXG_PROBE_COUNT];

/* Returns the machine to use in place of `traced`. */
struct exg_machine *exg_trace_start(struct exg_tracer *tracer, struct exg_machine *traced,
                                    FILE *out);
/* The number by which a trace knows a request's code. */
uint32_t exg_trace_key(const struct exg_loop_request *request);

#endif
