/* counter.c: divides events into passes that fit the PMU, and samples one pass. */
#include "pmu/private.h"

#define READ_MISSES(cache)                                                                         \
	((cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const uint64_t guard_events[] = {READ_MISSES(PERF_COUNT_HW_CACHE_L1D),
                                        READ_MISSES(PERF_COUNT_HW_CACHE_L1I)};

/* The group holds the pass's events, then its guards. */
struct counter_pass {
	struct exg_group group;
	size_t first, guards;
};

struct exg_counters {
	struct counter_pass *items;
	size_t count, capacity;
	const struct counter_pass *selected;
	struct exg_counter_reading start;
};

/* Two enabled groups would be multiplexed, so a thread has one at a time. */
static _Thread_local const struct exg_group *enabled;

static int add_event(struct exg_group *group, struct exg_event event, struct exg_core core)
{
	if (core.kind != EXG_CORE_ONLY_KIND)
		exg_event_route(&event, core.pmu_type);
	return exg_group_add(group, &event);
}

static size_t add_guards(struct exg_group *group, struct exg_core core)
{
	size_t added = 0;

	EXG_EACH_OF (event, guard_events)
		added += add_event(group, exg_event_numbered("misses", PERF_TYPE_HW_CACHE, *event),
		                   core) == 0;
	return added;
}

/* How many guards this PMU can count at all. */
static size_t countable_guards(struct exg_core core)
{
	struct exg_group trial = {0};
	size_t guards = add_guards(&trial, core);

	exg_group_close(&trial);
	return guards;
}

/* Opens as many of the events as fit, and returns 0, or the errno that refused the first. */
static int fill_group(struct exg_group *group, const struct exg_event *events, size_t count,
                      struct exg_core core)
{
	int cause = 0;

	while (cause == 0 && group->count < count)
		cause = add_event(group, events[group->count], core);
	return group->count > 0 ? 0 : cause;
}

/* Gives up events, down to one, until the guards fit beside them. */
static int fill_pass(struct counter_pass *pass, const struct exg_event *events, size_t count,
                     bool guarded, struct exg_core core)
{
	int cause = fill_group(&pass->group, events, count, core);

	if (cause != 0 || !guarded)
		return cause;
	size_t fitted = pass->group.count;

	pass->guards = add_guards(&pass->group, core);
	if (fitted == 1 || pass->guards == EXG_COUNT(guard_events))
		return 0;
	for (size_t wanted = countable_guards(core); pass->guards < wanted && fitted > 1;
	     fitted--) {
		exg_group_drop(&pass->group, pass->guards + 1);
		pass->guards = add_guards(&pass->group, core);
	}
	return 0;
}

static bool release_pmu(void)
{
	bool released = !enabled || exg_group_enable(enabled, false);

	enabled = NULL;
	return released;
}

static const char *explain(int cause, const struct exg_event *event)
{
	return exg_explain_refusal(cause, exg_this_access(), exg_event_needs_core_pmu(event));
}

struct exg_counters *exg_counters_open(const struct exg_event *events, size_t count, bool guarded,
                                       struct exg_error *error)
{
	struct exg_counters *counters = exg_alloc(1, sizeof *counters);
	struct exg_core core = exg_this_core();

	release_pmu();
	for (size_t next = 0; next < count;) {
		struct counter_pass *pass = EXG_PUSH(counters);
		int cause = fill_pass(pass, events + next, count - next, guarded, core);

		if (cause != 0) {
			exg_fail(error, "cannot count %s: %s", events[next].name,
			         explain(cause, &events[next]));
			exg_counters_close(counters);
			return NULL;
		}
		pass->first = next;
		next += pass->group.count - pass->guards;
	}
	return counters;
}

struct exg_counters *exg_counters_open_cycles(const char *cpu, struct exg_error *error)
{
	const bool small = exg_this_core().kind == EXG_CORE_EFFICIENCY;
	struct exg_event cycles = exg_cycles_event(exg_cpu_of_core(cpu, small)->events);

	return exg_counters_open(&cycles, 1, true, error);
}

void exg_counters_close(struct exg_counters *counters)
{
	if (!counters)
		return;
	EXG_EACH (counter, counters) {
		if (enabled == &counter->group)
			enabled = NULL;
		exg_group_close(&counter->group);
	}
	free(counters->items);
	free(counters);
}

size_t exg_counters_passes(const struct exg_counters *counters)
{
	return counters->count;
}

bool exg_counters_select(struct exg_counters *counters, size_t pass)
{
	const struct exg_group *group = &counters->items[pass].group;

	counters->selected = &counters->items[pass];
	if (group == enabled)
		return true;
	if (!release_pmu() || !exg_group_enable(group, true))
		return false;
	enabled = group;
	return true;
}

void exg_counters_start(struct exg_counters *counters)
{
	exg_group_read(&counters->selected->group, &counters->start);
}

bool exg_counters_stop(struct exg_counters *counters, struct exg_counts *sample)
{
	const struct counter_pass *pass = counters->selected;
	struct exg_counter_reading end;

	exg_group_read(&pass->group, &end);
	sample->first = pass->first;
	return enabled == &pass->group &&
	       exg_reading_difference(&counters->start, &end, pass->guards, sample);
}

/* Some hypervisors let a counter open and then count nothing, or next to nothing. */
static bool counts_cycles(struct exg_counters *counters)
{
	enum { TRIES = 8, LINKS = 20000 };

	for (int try = 0; try < TRIES && exg_counters_select(counters, 0); try++) {
		struct exg_counts sample;
		uint64_t chain = 1;

		exg_counters_start(counters);
		for (int i = 0; i < LINKS; i++)
			__asm__ volatile("add %0, %0" : "+r"(chain) : : "cc");
		if (exg_counters_stop(counters, &sample) && sample.values[0] >= LINKS * 9 / 10)
			return true;
	}
	return false;
}

bool exg_pmu_usable(struct exg_error *why)
{
	struct exg_event cycles = exg_cycles_event(NULL);
	struct exg_counters *counters = exg_counters_open(&cycles, 1, false, why);

	if (!counters)
		return false;
	bool usable = counts_cycles(counters);

	exg_counters_close(counters);
	return usable || exg_fail(why, "cannot count cycles: the counter opens but does not count; "
	                               "turn on the hypervisor's virtual PMU, or use bare metal");
}
