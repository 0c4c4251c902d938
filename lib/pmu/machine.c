/* machine.c: what the kernel says of this machine's PMUs. */
#include "pmu/private.h"

#include <limits.h>
#include <sched.h>

bool exg_read_setting(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof path, path_format, args);
	va_end(args);

	FILE *file = fopen(path, "re");

	if (!file)
		return false;
	bool found = fgets(text, (int)size, file) != NULL;

	fclose(file);
	if (found)
		text[strcspn(text, "\n")] = '\0';
	return found;
}

bool exg_cpu_listed(const char *list, unsigned cpu)
{
	for (char *end;; list = end + 1) {
		unsigned long low = strtoul(list, &end, 10), high = low;

		if (end == list)
			return false;
		if (*end == '-')
			high = strtoul(end + 1, &end, 10);
		if (low <= cpu && cpu <= high)
			return true;
		if (*end != ',')
			return false;
	}
}

bool exg_pmu_type(const char *sources, const char *pmu, uint32_t *type)
{
	char text[32];
	uint64_t number;

	if (!exg_read_setting(text, sizeof text, "%s/%s/type", sources, pmu) ||
	    !exg_parse_unsigned(text, 10, &number))
		return false;
	*type = (uint32_t)number;
	return true;
}

struct exg_core exg_core_of(const char *sources, unsigned cpu)
{
	static const struct {
		const char *pmu;
		enum exg_core_kind kind;
	} hybrid[] = {
		{"cpu_core", EXG_CORE_PERFORMANCE},
		{"cpu_atom", EXG_CORE_EFFICIENCY},
		{"cpu_lowpower", EXG_CORE_EFFICIENCY},
	};

	for (size_t i = 0; i < EXG_COUNT(hybrid); i++) {
		struct exg_core core = {.kind = hybrid[i].kind};
		char cpus[1024];

		if (exg_read_setting(cpus, sizeof cpus, "%s/%s/cpus", sources, hybrid[i].pmu) &&
		    exg_cpu_listed(cpus, cpu) &&
		    exg_pmu_type(sources, hybrid[i].pmu, &core.pmu_type))
			return core;
	}
	return (struct exg_core){.kind = EXG_CORE_ONLY_KIND};
}

struct exg_core exg_this_core(void)
{
	return exg_core_of(EXG_EVENT_SOURCES, (unsigned)sched_getcpu());
}

struct exg_access exg_this_access(void)
{
	struct exg_access access = {0};
	uint32_t type;
	char level[32];

	access.has_paranoid =
		exg_read_setting(level, sizeof level, "/proc/sys/kernel/perf_event_paranoid");
	access.paranoid = access.has_paranoid ? (int)strtol(level, NULL, 10) : 0;
	access.has_core_pmu = exg_pmu_type(EXG_EVENT_SOURCES, "cpu", &type) ||
	                      exg_pmu_type(EXG_EVENT_SOURCES, "cpu_core", &type);
	access.is_guest = exg_host_signature().is_guest;
	return access;
}

static const char *explain_denial(int cause, struct exg_access access)
{
	if (access.paranoid > 2)
		return "perf_event_paranoid is above 2; run `sysctl kernel.perf_event_paranoid=2` "
		       "as root";
	if (cause == EACCES && access.paranoid == 2)
		return "perf_event_paranoid or a security policy forbids it; an event that also "
		       "counts in the kernel needs kernel.perf_event_paranoid=1";
	return "a container or security policy forbids perf_event_open; grant CAP_PERFMON";
}

const char *exg_explain_refusal(int cause, struct exg_access access, bool needs_core_pmu)
{
	bool lacks_pmu = needs_core_pmu && !access.has_core_pmu;

	if (!access.has_paranoid)
		return "the kernel has no perf events; use one built with CONFIG_PERF_EVENTS";
	if (lacks_pmu && access.is_guest)
		return "this virtual machine has no PMU; turn on the hypervisor's virtual PMU, or "
		       "use bare metal";
	if (cause == EACCES || cause == EPERM || cause == ENOSYS)
		return explain_denial(cause, access);
	if (lacks_pmu)
		return "the kernel has no driver for this CPU's PMU; use a newer kernel";
	if (cause == EMFILE || cause == ENFILE)
		return "too many files are open; raise `ulimit -n`";
	if (cause == EBUSY || cause == ENOSPC)
		return "another program holds the PMU; wait for it to end";
	return "this machine cannot count it for one thread; see `perf list` for what it can";
}
