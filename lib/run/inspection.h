/* inspection.h: whether a row's code can be measured, and what it does besides taking time. */
#ifndef EXG_RUN_INSPECTION_H
#define EXG_RUN_INSPECTION_H

#include "exec/host.h"
#include "measure/result.h"

/* Runs the job's code as requested. Adds notes to a zeroed result, or makes it a skipped or an
 * error row and returns false. */
bool exg_inspect(struct exg_host *host, const struct exg_job *job,
                 const struct exg_loop_request *request, struct exg_result *result);

#endif
