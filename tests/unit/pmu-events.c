/* Every event of the table of CPUs, through libpfm4 with each CPU's PMU forced. libpfm4 reads the
 * setting once, so each PMU gets a process. */
#include <linux/perf_event.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"
#include "pmu/private.h"

static void with_pmu(const char *pmu, void (*body)(const struct exg_cpu_events *),
                     const struct exg_cpu_events *events)
{
	int status = -1;

	fflush(stdout);
	pid_t child = fork();

	if (child == 0) {
		setenv("LIBPFM_FORCE_PMU", pmu, 1);
		tests.failed_checks = 0;
		body(events);
		fflush(stdout);
		_exit(tests.failed_checks > 0);
	}
	waitpid(child, &status, 0);
	if (!CHECK(status == 0))
		printf("# with PMU %s\n", pmu);
}

static void check_entry(const struct exg_cpu_event *entry)
{
	struct exg_event event = {0};
	struct exg_error error = {""};

	exg_event_encode(entry->name, &event, &error);
	CHECK_TEXT(error.text, "");
	CHECK(event.type == PERF_TYPE_RAW);
	if (!CHECK(event.config[0] == entry->code))
		printf("# %s is %#lx\n", entry->name, (unsigned long)event.config[0]);
	CHECK(event.exclude_kernel && !event.exclude_user);
}

static void check_events(const struct exg_cpu_events *events)
{
	uint64_t cycles = exg_starts_with(events->pmus, "amd") ? 0x76 : 0x3c;

	check_entry(&(struct exg_cpu_event){.name = events->cycles, .code = cycles});
	CHECK(exg_cycles_event(events).config[0] == cycles);
	check_entry(&events->uops);
	CHECK(events->ports[3].name);
	for (size_t i = 0; i < EXG_MOST_PORT_EVENTS && events->ports[i].name; i++)
		check_entry(&events->ports[i]);
}

static void libpfm_encodes_every_name_to_its_code(void)
{
	for (size_t i = 0; i < exg_cpu_count; i++) {
		const struct exg_cpu_events *events = exg_cpus[i].events;
		char pmus[128], *rest = pmus;

		if (!events || (i && events == exg_cpus[i - 1].events))
			continue;
		snprintf(pmus, sizeof pmus, "%s", events->pmus);
		while (rest && *pmus)
			with_pmu(strsep(&rest, " "), check_events, events);
	}
}

static void check_fallbacks(const struct exg_cpu_events *events)
{
	struct exg_event cycles = exg_cycles_event(events);
	struct exg_event uops = exg_listed_event(&events->uops);

	CHECK(cycles.type == PERF_TYPE_HARDWARE && cycles.config[0] == PERF_COUNT_HW_CPU_CYCLES);
	CHECK(uops.type == PERF_TYPE_RAW && uops.config[0] == 0xc1 && uops.exclude_kernel);
}

static void a_cpu_unknown_to_libpfm_gets_generic_cycles_and_raw_codes(void)
{
	with_pmu("perf", check_fallbacks, exg_cpu_named("znver5")->events);
}

static void cpus_find_their_events(void)
{
	static const char *const golden_cove[] = {"alderlake", "raptorlake", "meteorlake",
	                                          "sapphirerapids", "emeraldrapids"};

	for (size_t i = 0; i < EXG_COUNT(golden_cove); i++)
		CHECK_TEXT(exg_cpu_named(golden_cove[i])->events->pmus, "spr");
	CHECK_TEXT(exg_cpu_named("cooperlake")->events->pmus, "skl skx clx");
	CHECK(exg_listed_event(&exg_cpu_of_core("alderlake", true)->events->uops).config[0] ==
	      0x000e);
	CHECK(exg_listed_event(&exg_cpu_named("arrowlake")->events->uops).config[0] == 0x01ae);
	CHECK(!exg_cpu_named("btver2")->events);
}

int main(void)
{
	RUN(libpfm_encodes_every_name_to_its_code);
	RUN(a_cpu_unknown_to_libpfm_gets_generic_cycles_and_raw_codes);
	RUN(cpus_find_their_events);
	return finish();
}
