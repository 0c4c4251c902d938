/* reading.h: the arithmetic between what the kernel reports and a sample. No system calls. */
#ifndef EXG_PMU_READING_H
#define EXG_PMU_READING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EXG_GROUP_LIMIT = 12 };

/* The running totals of a group, as read(2) lays them out under EXG_READ_FORMAT. */
struct exg_totals {
	uint64_t count, time_enabled, time_running;
	uint64_t values[EXG_GROUP_LIMIT];
};

#define EXG_READ_FORMAT                                                                            \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct exg_reading {
	bool valid;
	uint64_t epoch; /* changes whenever the thread or a counter is rescheduled */
	struct exg_totals totals;
};

/* What one pass counted in one sample: the events numbered first to first + count - 1. */
struct exg_counts {
	size_t first, count;
	uint64_t values[EXG_GROUP_LIMIT];
	uint64_t misses; /* in the first-level caches; 0 for a pass without guards */
};

/* Fills in count, values and misses from a group whose last `guards` members count misses.
 * False when the sample is void. */
bool exg_reading_difference(const struct exg_reading *before, const struct exg_reading *after,
                            size_t guards, struct exg_counts *sample);

/* Reads a group from user space, through each member's mapped page. */
void exg_reading_from_pages(const volatile struct perf_event_mmap_page *const *pages, size_t count,
                            uint64_t (*rdpmc)(uint32_t counter), struct exg_reading *reading);

/* The cache misses that one piece of code seems to need. Start with a zeroed one. */
struct exg_miss_floor {
	bool known;
	uint64_t usual;
};

/* False for a sample that missed the caches clearly more often than that code must. */
bool exg_misses_allow(struct exg_miss_floor *floor, uint64_t misses);

#endif
