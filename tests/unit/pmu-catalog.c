/* Every event of the catalogs, through libpfm4 with each CPU's PMU forced. libpfm4 reads the
 * setting once, so each PMU gets a process. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "check.h"
#include "pmu/catalog.h"

static void with_pmu(const char *pmu, void (*body)(const struct exg_catalog *),
                     const struct exg_catalog *catalog)
{
	int status = -1;

	fflush(stdout);
	pid_t child = fork();

	if (child == 0) {
		setenv("LIBPFM_FORCE_PMU", pmu, 1);
		tests.failed_checks = 0;
		body(catalog);
		fflush(stdout);
		_exit(tests.failed_checks > 0);
	}
	waitpid(child, &status, 0);
	if (!CHECK(status == 0))
		printf("# with PMU %s\n", pmu);
}

static void check_entry(const struct exg_catalog_event *entry)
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

static void check_catalog(const struct exg_catalog *catalog)
{
	uint64_t cycles = exg_starts_with(catalog->cpus, "znver") ? 0x76 : 0x3c;

	check_entry(&(struct exg_catalog_event){.name = catalog->cycles, .code = cycles});
	CHECK(exg_cycles_event(catalog).config[0] == cycles);
	check_entry(&catalog->uops);
	CHECK(exg_catalog_port_count(catalog) >= 4);
	for (size_t i = 0; i < exg_catalog_port_count(catalog); i++)
		check_entry(&catalog->ports[i]);
}

static void libpfm_encodes_every_name_to_its_code(void)
{
	for (size_t i = 0; i < exg_catalog_count; i++) {
		char pmus[128], *rest = pmus;

		snprintf(pmus, sizeof pmus, "%s", exg_catalogs[i].pmus);
		while (rest && *pmus)
			with_pmu(strsep(&rest, " "), check_catalog, &exg_catalogs[i]);
	}
}

static void check_fallbacks(const struct exg_catalog *catalog)
{
	struct exg_event cycles = exg_cycles_event(catalog);
	struct exg_event uops = exg_catalog_encode(&catalog->uops);

	CHECK(cycles.type == PERF_TYPE_HARDWARE && cycles.config[0] == PERF_COUNT_HW_CPU_CYCLES);
	CHECK(uops.type == PERF_TYPE_RAW && uops.config[0] == 0xc1 && uops.exclude_kernel);
}

static void a_cpu_unknown_to_libpfm_gets_generic_cycles_and_raw_codes(void)
{
	with_pmu("perf", check_fallbacks, exg_catalog_for("znver5", EXG_CORE_ONLY_KIND));
}

static void cpus_find_their_catalogs(void)
{
	static const char *const golden_cove[] = {"alderlake", "raptorlake", "meteorlake",
	                                          "sapphirerapids", "emeraldrapids"};

	for (size_t i = 0; i < EXG_COUNT(golden_cove); i++)
		CHECK_TEXT(exg_catalog_for(golden_cove[i], EXG_CORE_PERFORMANCE)->pmus, "spr");
	CHECK_TEXT(exg_catalog_for("cooperlake", EXG_CORE_ONLY_KIND)->pmus, "skl skx clx");
	CHECK(exg_catalog_encode(&exg_catalog_for("alderlake", EXG_CORE_EFFICIENCY)->uops)
	              .config[0] == 0x000e);
	CHECK(exg_catalog_encode(&exg_catalog_for("arrowlake", EXG_CORE_PERFORMANCE)->uops)
	              .config[0] == 0x01ae);
	CHECK(!exg_catalog_for("btver2", EXG_CORE_ONLY_KIND));
}

int main(void)
{
	RUN(libpfm_encodes_every_name_to_its_code);
	RUN(a_cpu_unknown_to_libpfm_gets_generic_cycles_and_raw_codes);
	RUN(cpus_find_their_catalogs);
	return finish();
}
