/* counted.h: a row's µops and ports, from a catalog's events. */
#ifndef EXG_PMU_COUNTED_H
#define EXG_PMU_COUNTED_H

#include "job/job.h"
#include "measure/result.h"
#include "pmu/catalog.h"
#include "pmu/tally.h"

/* Event 0 counts µops, and the catalog's port events follow. NULL on failure. */
struct exg_counters *exg_counted_open(const struct exg_catalog *catalog, struct exg_error *error);

/* Whether the counts of a body of plain loads make sense. A hypervisor may pass the cycle counter
 * through and silence these events. */
bool exg_counted_plausible(const struct exg_catalog *catalog, const struct exg_tally *counts,
                           unsigned loads);
/* Fills in the value, spread, bound, ports and outcome. A port that counted nothing is listed too.
 */
void exg_counted_result(const struct exg_catalog *catalog, const struct exg_job *job,
                        const struct exg_tally *counts, struct exg_result *result);

#endif
