/* group.c: the system calls on a group of events. */
#include "pmu/private.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, SCHEDULING_TRIES = 3 };

static int open_event(const struct exg_event *event, int leader)
{
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = event->type,
		.config = event->config[0],
		.config1 = event->config[1],
		.config2 = event->config[2],
		.read_format = EXG_READ_FORMAT,
		.disabled = leader < 0, /* members count whenever their leader does */
		.exclude_user = event->exclude_user,
		.exclude_kernel = event->exclude_kernel,
		.exclude_hv = event->exclude_kernel,
	};
	const pid_t this_thread = 0;
	const int any_cpu = -1;

	return (int)syscall(SYS_perf_event_open, &attr, this_thread, any_cpu, leader,
	                    PERF_FLAG_FD_CLOEXEC);
}

/* Mapping the page is also what makes the kernel allow rdpmc in this process. */
static const volatile struct perf_event_mmap_page *map_for_rdpmc(int descriptor)
{
	struct perf_event_mmap_page *page =
		mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, descriptor, 0);

	if (page == MAP_FAILED)
		return NULL;
	if (page->cap_user_rdpmc)
		return page;
	munmap(page, PAGE_BYTES);
	return NULL;
}

void exg_group_drop(struct exg_group *group, size_t members)
{
	while (members-- > 0) {
		size_t last = --group->count;

		if (group->pages[last])
			munmap((void *)group->pages[last], PAGE_BYTES);
		close(group->descriptors[last]);
	}
}

void exg_group_close(struct exg_group *group)
{
	exg_group_drop(group, group->count);
}

bool exg_group_enable(const struct exg_group *group, bool on)
{
	return ioctl(group->descriptors[0], on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
	             0) == 0;
}

static bool read_totals(const struct exg_group *group, struct exg_totals *totals)
{
	size_t size = offsetof(struct exg_totals, values) + group->count * sizeof totals->values[0];

	return read(group->descriptors[0], totals, size) == (ssize_t)size;
}

/* The kernel accepts a group that fits an empty PMU, but the NMI watchdog or another program
 * may hold a counter; such a group never runs. */
static bool gets_scheduled(const struct exg_group *group)
{
	for (int try = 0; try < SCHEDULING_TRIES; try++) {
		struct exg_totals before, after;
		bool was_read = read_totals(group, &before) && exg_group_enable(group, true) &&
		                read_totals(group, &after);

		exg_group_enable(group, false);
		if (was_read && after.time_running > before.time_running)
			return true;
	}
	return false;
}

int exg_group_add(struct exg_group *group, const struct exg_event *event)
{
	if (group->count == EXG_GROUP_LIMIT)
		return ENOSPC;
	int descriptor = open_event(event, group->count > 0 ? group->descriptors[0] : -1);

	if (descriptor < 0)
		return errno;
	group->descriptors[group->count] = descriptor;
	group->pages[group->count++] = map_for_rdpmc(descriptor);
	if (gets_scheduled(group))
		return 0;
	exg_group_drop(group, 1);
	return ENOSPC;
}

static uint64_t rdpmc(uint32_t counter)
{
	uint32_t low, high;

	/* rdpmc does not wait for earlier instructions, nor hold back later ones. */
	__asm__ volatile("lfence; rdpmc; lfence" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
	return (uint64_t)high << 32 | low;
}

/* The context-switches event cannot serve: it fires in the kernel, and so counts nothing in
 * user mode. */
static bool count_switches(uint64_t *switches)
{
	struct rusage usage;

	if (getrusage(RUSAGE_THREAD, &usage) != 0)
		return false;
	*switches = (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
	return true;
}

/* A switch beside the read could fall on either side of it. */
static void read_through_kernel(const struct exg_group *group, struct exg_counter_reading *reading)
{
	uint64_t again;

	reading->valid = count_switches(&reading->epoch) && read_totals(group, &reading->totals) &&
	                 count_switches(&again) && again == reading->epoch;
}

void exg_group_read(const struct exg_group *group, struct exg_counter_reading *reading)
{
	for (size_t i = 0; i < group->count; i++) {
		if (!group->pages[i]) {
			read_through_kernel(group, reading);
			return;
		}
	}
	exg_reading_from_pages(group->pages, group->count, rdpmc, reading);
}
