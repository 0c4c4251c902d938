/* The arithmetic behind the counters, on made-up readings and a made-up sysfs. */
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"
#include "measure/row.h"
#include "pmu/private.h"

static struct exg_counter_reading reading(uint64_t enabled, uint64_t running, uint64_t event,
                                          uint64_t misses)
{
	return (struct exg_counter_reading){.valid = true,
	                                    .totals = {2, enabled, running, {event, misses}}};
}

static void a_sample_is_the_difference_of_two_readings(void)
{
	struct exg_counter_reading before = reading(900, 500, 70, 3),
				   after = reading(1000, 600, 1070, 8);
	struct exg_counts sample;

	CHECK(exg_reading_difference(&before, &after, 1, &sample));
	CHECK(sample.count == 1 && sample.values[0] == 1000 && sample.misses == 5);
}

static void a_disturbed_sample_is_void_and_never_scaled(void)
{
	struct exg_counter_reading before = reading(0, 0, 50, 0), good = reading(100, 100, 90, 0);
	struct exg_counter_reading voids[] = {reading(100, 99, 90, 0), reading(100, 0, 50, 0),
	                                      reading(100, 100, 49, 0), good, good};
	struct exg_counts sample;

	voids[3].epoch++;
	voids[4].valid = false;
	CHECK(exg_reading_difference(&before, &good, 0, &sample));
	for (size_t i = 0; i < EXG_COUNT(voids); i++)
		CHECK(!exg_reading_difference(&before, &voids[i], 0, &sample));
}

static struct perf_event_mmap_page page;
static uint64_t hardware_value;
static bool rescheduled_during_rdpmc;

static uint64_t replay_rdpmc(uint32_t counter)
{
	CHECK(counter == page.index - 1);
	page.lock += rescheduled_during_rdpmc ? 2 : 0;
	return hardware_value;
}

static struct exg_counter_reading read_page(uint64_t value)
{
	const volatile struct perf_event_mmap_page *pages[] = {&page};
	struct exg_counter_reading result;

	hardware_value = value;
	exg_reading_from_pages(pages, 1, replay_rdpmc, &result);
	return result;
}

/* The kernel starts a counter at minus its period, and puts the period in the offset. */
static void rdpmc_readings_survive_the_counter_wrapping(void)
{
	struct exg_counts sample;

	page = (struct perf_event_mmap_page){.index = 0x40000002, .offset = 1000, .pmc_width = 48};
	page.cap_user_rdpmc = 1;
	struct exg_counter_reading before = read_page(0xfffffffffff6), after = read_page(25);

	CHECK(before.totals.values[0] == 990);
	CHECK(exg_reading_difference(&before, &after, 0, &sample) && sample.values[0] == 35);

	page.lock += 2;
	after = read_page(25);
	CHECK(after.valid && !exg_reading_difference(&before, &after, 0, &sample));
	rescheduled_during_rdpmc = true;
	CHECK(!read_page(25).valid);
	page.index = 0;
	rescheduled_during_rdpmc = false;
	CHECK(!read_page(25).valid);
}

static void cache_misses_void_a_sample_unless_the_code_always_has_them(void)
{
	struct exg_miss_floor resident = {0}, streaming = {0};

	CHECK(exg_misses_allow(&resident, 2) && exg_misses_allow(&resident, 9));
	CHECK(!exg_misses_allow(&resident, 200) && !exg_misses_allow(&resident, 200));
	for (int i = 0; i < 4; i++)
		exg_misses_allow(&resident, 200);
	CHECK(exg_misses_allow(&resident, 200));
	CHECK(exg_misses_allow(&streaming, 5000) && exg_misses_allow(&streaming, 5400));
	CHECK(!exg_misses_allow(&streaming, 9000));
}

#define TALLIES(...) tallies_of((double[EXG_MOST_EVENTS]){__VA_ARGS__})

static const struct exg_tally *tallies_of(const double *values)
{
	static struct exg_tally tallies[EXG_MOST_EVENTS];

	for (size_t i = 0; i < EXG_MOST_EVENTS; i++)
		tallies[i].value = values[i];
	return tallies;
}

static struct exg_result counted(const char *cpu, struct exg_job job,
                                 const struct exg_tally *tallies)
{
	struct exg_result result = {0};

	exg_counted_result(exg_cpu_named(cpu)->events, &job, tallies, &result);
	return result;
}

static void counts_become_a_row_with_the_ports_that_counted_nothing(void)
{
	struct exg_result result =
		counted("znver4", (struct exg_job){.count = 2}, TALLIES(4, 4, 0, 0, 0, 2, 0));

	CHECK(result.outcome == EXG_OUTCOME_OK && !result.inferred && !result.upper);
	CHECK_NEAR(result.value, 2, 0);
	CHECK_TEXT(result.ports, "INT=2 FP=0 LD=1 AGU=1 ST=1 DIV=0");
}

static void ports_counted_with_breakers_are_upper_bounds(void)
{
	struct exg_result result = counted("ivybridge", (struct exg_job){.count = 8, .breakers = 8},
	                                   TALLIES(16, 2.6, 2.7, 4, 4, 0.01, 2.7));

	CHECK_NEAR(result.value, 1, 0);
	CHECK_TEXT(result.ports, "P0=0.33 P1=0.34 P2+P3=1 P4=0 P5=0.34");
	CHECK(result.upper && strstr(result.note, "breakers"));
}

static void void_counts_never_become_a_value(void)
{
	for (int event = 0; event < 3; event++) {
		double values[EXG_MOST_EVENTS] = {8, 8};
		struct exg_attempts attempts = {0};
		struct exg_result result;

		values[event] = NAN;
		do
			result = counted("skylake", (struct exg_job){.count = 8},
			                 tallies_of(values));
		while (!exg_attempts_add(&attempts,
		                         (struct exg_attempt_rules){2, EXG_MOST_SPOILT_ATTEMPTS},
		                         &result));
		CHECK(result.outcome == EXG_OUTCOME_ERROR && strstr(result.reason, "counters:"));
	}
}

static void cores_without_port_events_still_count_uops(void)
{
	struct exg_result result = counted("lunarlake", (struct exg_job){.count = 8}, TALLIES(16));

	CHECK(result.outcome == EXG_OUTCOME_OK && result.value == 2 && !*result.ports);
	CHECK_TEXT(result.note, "no port events are known for this core");
	CHECK(exg_counted_plausible(exg_cpu_named("gracemont")->events, TALLIES(8), 8));
}

static void silenced_events_are_not_believed(void)
{
	const struct exg_cpu_events *skylake = exg_cpu_named("skylake")->events;

	CHECK(exg_counted_plausible(skylake, TALLIES(8, 0, 0, 4, 4), 8));
	CHECK(!exg_counted_plausible(skylake, TALLIES(8), 8));
	CHECK(!exg_counted_plausible(skylake, TALLIES(0, 0, 0, 4, 4), 8));
}

static char sources[] = "/tmp/exg-sources-XXXXXX";

static void put(const char *name, const char *text)
{
	char path[256];

	snprintf(path, sizeof path, "%s/%s", sources, name);
	for (char *slash = path + sizeof sources; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *file = fopen(path, "w");

	if (CHECK(file != NULL)) {
		fprintf(file, "%s\n", text);
		fclose(file);
	}
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	(void)info, (void)kind, (void)walk;
	return remove(path);
}

static void events_are_read_from_sysfs(void)
{
	static const char *const bad[] = {"cpu/",         "cpu/event=0x1000/", "cpu/umask=x/",
	                                  "cpu/nothing/", "gpu/event=1/",      "cpu/event=1/k"};
	struct exg_event event;
	struct exg_error error;

	put("cpu/type", "4");
	put("cpu/format/event", "config:0-7,32-35");
	put("cpu/format/umask", "config:8-15");
	put("cpu/format/inv", "config:23");
	put("cpu/format/ldlat", "config1:0-15");
	put("cpu/events/loads", "event=0xcd,umask=0x1,ldlat=3");
	CHECK(exg_event_from_sysfs(sources, "cpu/event=0x1a0,umask=30,inv/", &event, &error));
	CHECK(event.type == 4 && event.config[0] == 0x100801ea0 && event.exclude_kernel);
	CHECK(exg_event_from_sysfs(sources, "cpu/loads", &event, &error));
	CHECK(event.config[0] == 0x1cd && event.config[1] == 3);
	for (size_t i = 0; i < EXG_COUNT(bad); i++)
		CHECK(!exg_event_from_sysfs(sources, bad[i], &event, &error) &&
		      strstr(error.text, bad[i]));
}

static void a_hybrid_cpu_sends_events_to_the_pmu_of_the_core(void)
{
	struct exg_event cycles = exg_cycles_event(NULL);
	struct exg_event raw = exg_event_numbered("raw", PERF_TYPE_RAW, 0xc2);
	struct exg_event faults = exg_event_numbered("faults", PERF_TYPE_SOFTWARE, 2);

	CHECK(exg_core_of(sources, 0).kind == EXG_CORE_ONLY_KIND);
	put("cpu_core/type", "4");
	put("cpu_core/cpus", "0-3,6");
	put("cpu_atom/type", "10");
	put("cpu_atom/cpus", "4-5,7-15");
	CHECK(exg_core_of(sources, 6).kind == EXG_CORE_PERFORMANCE);
	struct exg_core core = exg_core_of(sources, 15);

	CHECK(core.kind == EXG_CORE_EFFICIENCY);
	exg_event_route(&cycles, core.pmu_type);
	exg_event_route(&raw, core.pmu_type);
	exg_event_route(&faults, core.pmu_type);
	CHECK(cycles.type == PERF_TYPE_HARDWARE && cycles.config[0] == UINT64_C(10) << 32);
	CHECK(raw.type == 10 && raw.config[0] == 0xc2);
	CHECK(faults.type == PERF_TYPE_SOFTWARE && faults.config[0] == 2);
}

static void a_refusal_says_what_to_do(void)
{
	static const struct {
		int cause;
		struct exg_access access;
		const char *advice;
	} cases[] = {
		{EACCES, {true, 4, true, false}, "perf_event_paranoid=2"},
		{EACCES, {true, 4, false, true}, "virtual PMU"},
		{EPERM, {true, 2, true, false}, "CAP_PERFMON"},
		{ENOENT, {true, 2, false, true}, "virtual PMU"},
		{ENOENT, {true, 2, false, false}, "newer kernel"},
		{EINVAL, {true, 2, true, false}, "perf list"},
		{ENOSYS, {false, 0, false, false}, "CONFIG_PERF_EVENTS"},
	};

	for (size_t i = 0; i < EXG_COUNT(cases); i++)
		CHECK(strstr(exg_explain_refusal(cases[i].cause, cases[i].access, true),
		             cases[i].advice));
}

int main(void)
{
	if (!mkdtemp(sources))
		return 1;
	RUN(a_sample_is_the_difference_of_two_readings);
	RUN(a_disturbed_sample_is_void_and_never_scaled);
	RUN(rdpmc_readings_survive_the_counter_wrapping);
	RUN(cache_misses_void_a_sample_unless_the_code_always_has_them);
	RUN(counts_become_a_row_with_the_ports_that_counted_nothing);
	RUN(ports_counted_with_breakers_are_upper_bounds);
	RUN(void_counts_never_become_a_value);
	RUN(cores_without_port_events_still_count_uops);
	RUN(silenced_events_are_not_believed);
	RUN(events_are_read_from_sysfs);
	RUN(a_hybrid_cpu_sends_events_to_the_pmu_of_the_core);
	RUN(a_refusal_says_what_to_do);
	nftw(sources, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	return finish();
}
