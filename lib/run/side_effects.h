/* side_effects.h: what a timed body did besides taking time. */
#ifndef EXG_RUN_SIDE_EFFECTS_H
#define EXG_RUN_SIDE_EFFECTS_H

#include "exec/plan.h"
#include "job/job.h"

/* Call it straight after the job's body was timed. Adds notes to the result, or makes it an error
 * and returns false. */
bool exg_review(const struct exg_job *job, struct exg_plan *plan, struct exg_result *result);

#endif
