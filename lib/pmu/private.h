/* private.h: what the files of lib/pmu share. */
#ifndef EXG_PMU_PRIVATE_H
#define EXG_PMU_PRIVATE_H

#include <linux/perf_event.h>

#include "pmu/pmu.h"

/* machine.c */

bool exg_pmu_type(const char *sources, const char *pmu, uint32_t *type);
/* Why perf_event_open failed with that errno, and what to do. */
const char *exg_explain_refusal(int cause, struct exg_access access, bool needs_core_pmu);

/* event.c */

/* An event of the form PMU/NAME/, with the PMUs described under `sources`. */
bool exg_event_from_sysfs(const char *sources, const char *name, struct exg_event *event,
                          struct exg_error *error);
/* An event by its numbers, counted in user mode. */
struct exg_event exg_event_numbered(const char *name, uint32_t type, uint64_t config);

bool exg_event_needs_core_pmu(const struct exg_event *event);
/* Sends a generic or raw event to the PMU of that type, as a hybrid CPU needs. */
void exg_event_route(struct exg_event *event, uint32_t pmu_type);
/* By its name, or by its code where libpfm4 does not know the CPU. */
struct exg_event exg_listed_event(const struct exg_cpu_event *listed);
/* The kernel's generic event when `events` is NULL or libpfm4 does not know the CPU. */
struct exg_event exg_cycles_event(const struct exg_cpu_events *events);

/* reading.c: the arithmetic between what the kernel reports and a sample */

/* The running totals of a group, as read(2) lays them out under EXG_READ_FORMAT. */
struct exg_totals {
	uint64_t count, time_enabled, time_running;
	uint64_t values[EXG_GROUP_LIMIT];
};

#define EXG_READ_FORMAT                                                                            \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct exg_counter_reading {
	bool valid;
	uint64_t epoch; /* changes whenever the thread or a counter is rescheduled */
	struct exg_totals totals;
};

/* Fills in count, values and misses from a group whose last `guards` members count misses.
 * False when the sample is void. */
bool exg_reading_difference(const struct exg_counter_reading *before,
                            const struct exg_counter_reading *after, size_t guards,
                            struct exg_counts *sample);

/* Reads a group from user space, through each member's mapped page. */
void exg_reading_from_pages(const volatile struct perf_event_mmap_page *const *pages, size_t count,
                            uint64_t (*rdpmc)(uint32_t counter),
                            struct exg_counter_reading *reading);

/* group.c: events that the kernel puts on the PMU together, and that are read together */

/* A zeroed group is empty. The first member leads. */
struct exg_group {
	size_t count;
	int descriptors[EXG_GROUP_LIMIT];
	/* NULL for a member that rdpmc cannot read. */
	const volatile struct perf_event_mmap_page *pages[EXG_GROUP_LIMIT];
};

/* Returns 0 or an errno, and leaves the group disabled. ENOSPC: with this event the kernel
 * would not keep the group on the PMU. */
int exg_group_add(struct exg_group *group, const struct exg_event *event);
void exg_group_drop(struct exg_group *group, size_t members); /* the last ones */
void exg_group_close(struct exg_group *group);

bool exg_group_enable(const struct exg_group *group, bool on);
void exg_group_read(const struct exg_group *group, struct exg_counter_reading *reading);

#endif
