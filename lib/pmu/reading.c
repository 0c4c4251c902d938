/* reading.c: the arithmetic between what the kernel reports and a sample. No system calls. */
#include "pmu/private.h"

bool exg_reading_difference(const struct exg_counter_reading *before,
                            const struct exg_counter_reading *after, size_t guards,
                            struct exg_counts *sample)
{
	const struct exg_totals *from = &before->totals, *to = &after->totals;

	if (!before->valid || !after->valid || before->epoch != after->epoch)
		return false;
	/* Only this sample matters: the group may have been multiplexed before it. */
	if (to->time_enabled - from->time_enabled != to->time_running - from->time_running)
		return false;
	sample->count = to->count - guards;
	sample->misses = 0;
	for (size_t i = 0; i < to->count; i++) {
		uint64_t counted = to->values[i] - from->values[i];

		if ((int64_t)counted < 0)
			return false;
		if (i < sample->count)
			sample->values[i] = counted;
		else
			sample->misses += counted;
	}
	return true;
}

static uint64_t sign_extend(uint64_t value, unsigned width)
{
	uint64_t sign = UINT64_C(1) << (width - 1);

	return ((value & (sign | (sign - 1))) ^ sign) - sign;
}

/* The kernel advances a page's lock each time it puts the event on the PMU, and index is 0 while
 * the event is off it. So equal locks at both ends of a sample prove that the thread and the
 * group ran throughout, and the times need not be read. */
void exg_reading_from_pages(const volatile struct perf_event_mmap_page *const *pages, size_t count,
                            uint64_t (*rdpmc)(uint32_t counter),
                            struct exg_counter_reading *reading)
{
	*reading = (struct exg_counter_reading){.totals.count = count};
	for (size_t i = 0; i < count; i++) {
		const volatile struct perf_event_mmap_page *page = pages[i];
		uint32_t lock = page->lock;
		uint32_t index = page->index;

		if (index == 0 || !page->cap_user_rdpmc)
			return;
		uint64_t offset = (uint64_t)page->offset;

		reading->totals.values[i] = offset + sign_extend(rdpmc(index - 1), page->pmc_width);
		if (page->lock != lock)
			return;
		reading->epoch += lock;
	}
	reading->valid = true;
}

/* Code may miss by design, and the harness misses now and then, so zero cannot be the test. Each
 * refusal raises the floor, or one lucky sample would void all that follow. */
bool exg_misses_allow(struct exg_miss_floor *floor, uint64_t misses)
{
	enum { STRAY_MISSES = 32 };

	if (!floor->known || misses < floor->usual)
		*floor = (struct exg_miss_floor){.known = true, .usual = misses};
	if (misses <= floor->usual + floor->usual / 4 + STRAY_MISSES)
		return true;
	floor->usual += (misses - floor->usual) / 4;
	return false;
}
