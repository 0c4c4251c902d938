#include "exec/host.h"

#include <sched.h>

#include "job/columns.h"
#include "pmu/pmu.h"

enum { MOST_CPUS = 8192 };

/* The kernel refuses a mask that is smaller than its own. */
struct mask {
	cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

static bool add_listed(struct exg_cores *cores, const char *list, const struct mask *allowed,
                       struct exg_error *error)
{
	struct exg_span rest = exg_span_of(list);

	do {
		struct exg_span range = exg_span_field(&rest, ',');
		bool is_range = memchr(range.text, '-', range.length);
		struct exg_span from = exg_span_field(&range, '-');
		uint64_t first, last;

		if (!exg_span_number(from, 10, UINT32_MAX, &first) ||
		    !exg_span_number(is_range ? range : from, 10, UINT32_MAX, &last) ||
		    last < first)
			return exg_fail(
				error, "bad value '%.80s'; give a CPU, or a list like 0,2-3", list);
		for (uint64_t cpu = first; cpu <= last; cpu++) {
			if (!CPU_ISSET_S(cpu, sizeof *allowed, allowed->sets))
				return exg_fail(error,
				                "CPU %u is absent or not allowed; "
				                "`taskset -cp $$` lists those that are",
				                (unsigned)cpu);
			*EXG_PUSH(cores) = (unsigned)cpu;
		}
	} while (rest.length);
	return true;
}

static void add_allowed(struct exg_cores *cores, const struct mask *allowed, bool efficient_too)
{
	for (unsigned cpu = 0; cpu < MOST_CPUS; cpu++)
		if (CPU_ISSET_S(cpu, sizeof *allowed, allowed->sets) &&
		    (efficient_too ||
		     exg_core_of(EXG_EVENT_SOURCES, cpu).kind != EXG_CORE_EFFICIENCY))
			*EXG_PUSH(cores) = cpu;
}

bool exg_cores_allowed(struct exg_cores *cores, const char *list, struct exg_error *error)
{
	struct mask allowed;

	if (sched_getaffinity(0, sizeof allowed, allowed.sets) != 0)
		return exg_fail(error, "cannot list the CPUs: %s", strerror(errno));
	if (list)
		return add_listed(cores, list, &allowed, error);
	add_allowed(cores, &allowed, false);
	if (cores->count == 0)
		add_allowed(cores, &allowed, true);
	return true;
}

void exg_cores_drop_siblings(struct exg_cores *cores, const char *directory)
{
	size_t kept = 0;

	for (size_t i = 0; i < cores->count; i++) {
		unsigned cpu = cores->items[i];
		char siblings[256];
		bool known =
			exg_read_setting(siblings, sizeof siblings,
		                         "%s/cpu%u/topology/thread_siblings_list", directory, cpu);
		bool taken = false;

		for (size_t k = 0; k < kept && !taken; k++)
			taken = cores->items[k] == cpu ||
			        (known && exg_cpu_listed(siblings, cores->items[k]));
		if (!taken)
			cores->items[kept++] = cpu;
	}
	cores->count = kept;
}

struct exg_cores exg_cores_share(const struct exg_cores *cores, size_t worker, size_t workers)
{
	struct exg_cores share = {0};

	for (size_t i = worker; i < cores->count; i += workers)
		*EXG_PUSH(&share) = cores->items[i];
	return share;
}

static bool pin(const struct exg_cores *cores)
{
	struct mask only = {0};

	CPU_SET_S(cores->items[cores->current], sizeof only, only.sets);
	return sched_setaffinity(0, sizeof only, only.sets) == 0;
}

bool exg_cores_settle(struct exg_cores *cores, struct exg_error *error)
{
	unsigned here = (unsigned)sched_getcpu();
	enum exg_core_kind kind = exg_core_of(EXG_EVENT_SOURCES, cores->items[0]).kind;
	size_t kept = 0;

	cores->current = 0;
	for (size_t i = 0; i < cores->count; i++) {
		if (kind != EXG_CORE_ONLY_KIND &&
		    exg_core_of(EXG_EVENT_SOURCES, cores->items[i]).kind != kind)
			continue;
		if (cores->items[i] == here)
			cores->current = kept;
		cores->items[kept++] = cores->items[i];
	}
	cores->count = kept;
	return pin(cores) || exg_fail(error, "cannot run on CPU %u: %s",
	                              cores->items[cores->current], strerror(errno));
}

void exg_cores_move_on(struct exg_cores *cores)
{
	if (cores->count < 2)
		return;
	cores->current = (cores->current + 1) % cores->count;
	pin(cores); /* on failure the process stays where it is */
}

void exg_cores_free(struct exg_cores *cores)
{
	free(cores->items);
	*cores = (struct exg_cores){0};
}
