/* routes.h: the resources that a row's ports call for. */
#ifndef EXG_FIT_ROUTES_H
#define EXG_FIT_ROUTES_H

#include "model/verdict.h"

/* Replaces the holds on each kind of unit that was measured and has one of `units`. Holds that
 * the readings cannot see stay, such as a divider's. */
void exg_reroute(const struct exg_model *model, const struct exg_port_readings *readings,
                 exg_units units, struct exg_costs *costs);

#endif
