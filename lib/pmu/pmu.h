/* pmu.h: the hardware counters of the calling thread.
 *
 *	exg_event_encode("retired_ops", &event, &error);
 *	counters = exg_counters_open(&event, 1, true, &error);
 *	exg_counters_select(counters, 0);
 *	exg_counters_start(counters);
 *	... the code to count ...
 *	if (exg_counters_stop(counters, &sample))        sample.values[0] is its µops
 *
 * Open the events on the core that will run the code: the cores of a hybrid CPU have PMUs of their
 * own. Once open, the counters allocate nothing and make no system call but read, getrusage, and
 * ioctl with PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE. */
#ifndef EXG_PMU_PMU_H
#define EXG_PMU_PMU_H

#include "cpu/cpu.h"
#include "job/job.h"
#include "measure/result.h"

/* This machine */

enum exg_core_kind { EXG_CORE_ONLY_KIND, EXG_CORE_PERFORMANCE, EXG_CORE_EFFICIENCY };

struct exg_core {
	enum exg_core_kind kind;
	uint32_t pmu_type; /* for the two kinds of a hybrid CPU */
};

/* The first line of a file in /proc or /sys, trimmed. False when it cannot be read. */
bool exg_read_setting(char *text, size_t size, const char *path_format, ...) EXG_PRINTF(3, 4);
/* Whether a list such as "0-3,8" holds that CPU. */
bool exg_cpu_listed(const char *list, unsigned cpu);

/* `sources` is EXG_EVENT_SOURCES, or a directory laid out like it. */
struct exg_core exg_core_of(const char *sources, unsigned cpu);
struct exg_core exg_this_core(void);

/* What decides whether counters can be had. */
struct exg_access {
	bool has_paranoid; /* false when the kernel lacks perf events */
	int paranoid;
	bool has_core_pmu, is_guest;
};

struct exg_access exg_this_access(void);

/* Events and counters */

#define EXG_EVENT_SOURCES "/sys/bus/event_source/devices"

struct exg_event {
	const char *name; /* the caller's string, for messages */
	uint32_t type;
	uint64_t config[3];
	bool exclude_user, exclude_kernel;
};

/* name is one of libpfm4's (`retired_ops`, `uops_issued:any`, `page-faults`), a raw code
 * (`r01c2`), or names a PMU of the kernel (`msr/tsc/`, `cpu/event=0xc1,umask=0/`).
 * Unless the name asks for more, only user mode counts. */
bool exg_event_encode(const char *name, struct exg_event *event, struct exg_error *error);
enum { EXG_GROUP_LIMIT = 12 };

/* What one pass counted in one sample: the events numbered first to first + count - 1. */
struct exg_counts {
	size_t first, count;
	uint64_t values[EXG_GROUP_LIMIT];
	uint64_t misses; /* in the first-level caches; 0 for a pass without guards */
};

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

/* The cache misses that one piece of code seems to need. Start with a zeroed one. */
struct exg_miss_floor {
	bool known;
	uint64_t usual;
};

/* False for a sample that missed the caches clearly more often than that code must. */
bool exg_misses_allow(struct exg_miss_floor *floor, uint64_t misses);

/* The events of one pass through a body */

enum exg_validity { EXG_COUNTS_VALID, EXG_COUNTS_VOID, EXG_RUN_FAILED };

/* A short and a long run that differ only in how often they pass through the body, so that the
 * events of the loop and of the readings cancel. */
struct exg_workload {
	/* Runs one of the two between exg_counters_start and exg_counters_stop. */
	enum exg_validity (*run)(void *context, bool longer, struct exg_counters *counters,
	                         struct exg_counts *sample);
	void *context;
	double extra_passes; /* of the long run */
};

struct exg_tally {
	double value, spread; /* per pass */
};

/* Fills in a tally for each event of the counters. EXG_COUNTS_VOID: some pass got too few valid
 * samples, and its events' tallies are left alone. EXG_RUN_FAILED: a run failed. */
enum exg_validity exg_tally(struct exg_counters *counters, const struct exg_workload *workload,
                            struct exg_tally *tallies);

/* A row's µops and ports */

/* Event 0 counts µops, and the port events follow. NULL on failure. */
struct exg_counters *exg_counted_open(const struct exg_cpu_events *events, struct exg_error *error);
/* Whether the counts of a body of plain loads make sense. A hypervisor may pass the cycle counter
 * through and silence these events. */
bool exg_counted_plausible(const struct exg_cpu_events *events, const struct exg_tally *counts,
                           unsigned loads);
/* Fills in the value, spread, bound, ports and outcome. Idle ports are listed too. */
void exg_counted_result(const struct exg_cpu_events *events, const struct exg_job *job,
                        const struct exg_tally *counts, struct exg_result *result);

#endif
