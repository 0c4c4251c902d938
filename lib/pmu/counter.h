/* counter.h: the counters of the calling thread, for cycles and for further events.
 *
 * Choose the events and open them on the core that will run the snippets: the cores of a hybrid
 * CPU have PMUs of their own. Once open, the counters allocate nothing and make no system call
 * but read, getrusage, and ioctl with PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. */
#ifndef EXG_PMU_COUNTER_H
#define EXG_PMU_COUNTER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "pmu/event.h"
#include "pmu/reading.h"

/* Whether a cycle counter opens and counts. If not, `why` says so, and what to do. */
bool exg_pmu_usable(struct exg_error *why);

struct exg_counters;

/* Divides the events into as few passes as the PMU allows. With `guarded`, every pass also
 * counts first-level cache misses, where the PMU has room for them. NULL on failure. */
struct exg_counters *exg_counters_open(const struct exg_event *events, size_t count, bool guarded,
                                       struct exg_error *error);
/* One guarded pass, whose event 0 is the core's cycles. cpu is LLVM's name. */
struct exg_counters *exg_counters_open_cycles(const char *cpu, struct exg_error *error);
void exg_counters_close(struct exg_counters *counters); /* accepts NULL */

size_t exg_counters_passes(const struct exg_counters *counters);
/* Gives the PMU to one pass, and takes it from the pass that had it, of whichever counters.
 * Free when nothing changes. False if the kernel refuses. */
bool exg_counters_select(struct exg_counters *counters, size_t pass);

/* These two bracket a sample of the selected pass. Stop returns false for a void sample: the
 * thread was descheduled, or the pass was off the PMU for some of the time. Counts are never
 * scaled. Give sample->misses to exg_misses_allow before believing the rest. */
void exg_counters_start(struct exg_counters *counters);
bool exg_counters_stop(struct exg_counters *counters, struct exg_counts *sample);

#endif
