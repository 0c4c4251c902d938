/* planner.h: finds values, for what a setup leaves undefined, on which a body can be planned. */
#ifndef EXG_EXEC_PLANNER_H
#define EXG_EXEC_PLANNER_H

#include "exec/plan.h"

/* Keeps the request's pointers. Leaves the plan as exg_plan_try does. */
bool exg_plan_make(struct exg_plan *plan, const struct exg_loop_request *request);

#endif
