/* group.h: events that the kernel puts on the PMU together, and that are read together. */
#ifndef EXG_PMU_GROUP_H
#define EXG_PMU_GROUP_H

#include "pmu/event.h"
#include "pmu/reading.h"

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
void exg_group_read(const struct exg_group *group, struct exg_reading *reading);

#endif
