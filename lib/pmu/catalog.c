#include "pmu/catalog.h"

#include <linux/perf_event.h>

#include "base/text.h"

#define INTEL_CYCLES "unhalted_core_cycles"
#define AMD_CYCLES "cycles_not_in_halt"

/* clang-format off */
/* Zen has no event for each port. It counts what dispatch sends to each side of the core; an
 * operation that both loads and stores has a unit mask of its own. */
#define ZEN_MEMORY_AND_DIVIDER \
	{"ls_dispatch:ld_dispatch",    0x0129, "LD AGU"}, \
	{"ls_dispatch:store_dispatch", 0x0229, "ST AGU"}, \
	{"ls_dispatch:ld_st_dispatch", 0x0429, "LD ST AGU"}, \
	{"div_op_count",               0x00d4, "DIV"}

const struct exg_catalog exg_catalogs[] = {
	{"sandybridge ivybridge", "snb snb_ep ivb ivb_ep", INTEL_CYCLES,
	 {"uops_issued:any", 0x010e, NULL},
	 {{"uops_dispatched_port:port_0", 0x01a1, "P0"},
	  {"uops_dispatched_port:port_1", 0x02a1, "P1"},
	  {"uops_dispatched_port:port_2", 0x0ca1, "P2+P3"},
	  {"uops_dispatched_port:port_3", 0x30a1, "P2+P3"},
	  {"uops_dispatched_port:port_4", 0x40a1, "P4"},
	  {"uops_dispatched_port:port_5", 0x80a1, "P5"}}},

	{"haswell broadwell", "hsw hsw_ep bdw bdw_ep", INTEL_CYCLES,
	 {"uops_issued:any", 0x010e, NULL},
	 {{"uops_executed_port:port_0", 0x01a1, "P0"},
	  {"uops_executed_port:port_1", 0x02a1, "P1"},
	  {"uops_executed_port:port_2", 0x04a1, "P2"},
	  {"uops_executed_port:port_3", 0x08a1, "P3"},
	  {"uops_executed_port:port_4", 0x10a1, "P4"},
	  {"uops_executed_port:port_5", 0x20a1, "P5"},
	  {"uops_executed_port:port_6", 0x40a1, "P6"},
	  {"uops_executed_port:port_7", 0x80a1, "P7"}}},

	{"skylake skylake-avx512 cascadelake cooperlake cannonlake", "skl skx clx", INTEL_CYCLES,
	 {"uops_issued:any", 0x010e, NULL},
	 {{"uops_dispatched_port:port_0", 0x01a1, "P0"},
	  {"uops_dispatched_port:port_1", 0x02a1, "P1"},
	  {"uops_dispatched_port:port_2", 0x04a1, "P2"},
	  {"uops_dispatched_port:port_3", 0x08a1, "P3"},
	  {"uops_dispatched_port:port_4", 0x10a1, "P4"},
	  {"uops_dispatched_port:port_5", 0x20a1, "P5"},
	  {"uops_dispatched_port:port_6", 0x40a1, "P6"},
	  {"uops_dispatched_port:port_7", 0x80a1, "P7"}}},

	{"icelake-client icelake-server rocketlake tigerlake", "icl icx", INTEL_CYCLES,
	 {"uops_issued:any", 0x010e, NULL},
	 {{"uops_dispatched:port_0",   0x01a1, "P0"},
	  {"uops_dispatched:port_1",   0x02a1, "P1"},
	  {"uops_dispatched:port_2_3", 0x04a1, "P2+P3"},
	  {"uops_dispatched:port_4_9", 0x10a1, "P4+P9"},
	  {"uops_dispatched:port_5",   0x20a1, "P5"},
	  {"uops_dispatched:port_6",   0x40a1, "P6"},
	  {"uops_dispatched:port_7_8", 0x80a1, "P7+P8"}}},

	{"alderlake raptorlake meteorlake sapphirerapids emeraldrapids graniterapids "
	 "graniterapids-d", "spr", INTEL_CYCLES,
	 {"uops_issued:any", 0x01ae, NULL},
	 {{"uops_dispatched:port_0",      0x01b2, "P0"},
	  {"uops_dispatched:port_1",      0x02b2, "P1"},
	  {"uops_dispatched:port_2_3_10", 0x04b2, "P2+P3+P10"},
	  {"uops_dispatched:port_4_9",    0x10b2, "P4+P9"},
	  {"uops_dispatched:port_5_11",   0x20b2, "P5+P11"},
	  {"uops_dispatched:port_6",      0x40b2, "P6"},
	  {"uops_dispatched:port_7_8",    0x80b2, "P7+P8"}}},

	/* libpfm4 4.13 knows neither Lion Cove nor the efficiency cores: these are UOPS_ISSUED.ANY. */
	{"arrowlake arrowlake-s lunarlake pantherlake", "", NULL, {"r01ae", 0x01ae, NULL}, {{0}}},
	{EXG_EFFICIENCY_CPUS, "", NULL, {"r000e", 0x000e, NULL}, {{0}}},

	{"znver1", "amd64_fam17h_zen1", AMD_CYCLES,
	 {"retired_uops", 0x00c1, NULL},
	 {{"fpu_pipe_assignment:total0", 0x0100, "FP0"},
	  {"fpu_pipe_assignment:total1", 0x0200, "FP1"},
	  {"fpu_pipe_assignment:total2", 0x0400, "FP2"},
	  {"fpu_pipe_assignment:total3", 0x0800, "FP3"},
	  ZEN_MEMORY_AND_DIVIDER}},

	{"znver2", "amd64_fam17h_zen2", AMD_CYCLES,
	 {"retired_uops", 0x00c1, NULL},
	 {ZEN_MEMORY_AND_DIVIDER}},

	{"znver3", "amd64_fam19h_zen3", AMD_CYCLES,
	 {"retired_ops", 0x00c1, NULL},
	 {{"ops_type_dispatched_from_decoder:int_disp_retire_mode", 0x88ab, "INT"},
	  {"ops_type_dispatched_from_decoder:fp_disp_retire_mode",  0x84ab, "FP"},
	  ZEN_MEMORY_AND_DIVIDER}},

	{"znver4 znver5", "amd64_fam19h_zen4", AMD_CYCLES,
	 {"retired_ops", 0x00c1, NULL},
	 {{"ops_type_dispatched_from_decoder:integer_dispatch", 0x08ab, "INT"},
	  {"ops_type_dispatched_from_decoder:fp_dispatch",      0x04ab, "FP"},
	  ZEN_MEMORY_AND_DIVIDER}},
};
/* clang-format on */

const size_t exg_catalog_count = EXG_COUNT(exg_catalogs);

const struct exg_catalog *exg_catalog_for(const char *cpu, enum exg_core_kind kind)
{
	if (kind == EXG_CORE_EFFICIENCY)
		cpu = "gracemont"; /* later efficiency cores have the same event */
	for (size_t i = 0; i < exg_catalog_count; i++)
		if (exg_has_word(exg_catalogs[i].cpus, cpu))
			return &exg_catalogs[i];
	return NULL;
}

size_t exg_catalog_port_count(const struct exg_catalog *catalog)
{
	size_t count = 0;

	while (count < EXG_CATALOG_PORTS && catalog->ports[count].name)
		count++;
	return count;
}

static struct exg_event encode_or(const char *name, uint32_t type, uint64_t config)
{
	struct exg_event event;
	struct exg_error unknown;

	if (exg_event_encode(name, &event, &unknown))
		return event;
	return exg_event_numbered(name, type, config);
}

struct exg_event exg_catalog_encode(const struct exg_catalog_event *entry)
{
	return encode_or(entry->name, PERF_TYPE_RAW, entry->code);
}

struct exg_event exg_cycles_event(const struct exg_catalog *catalog)
{
	if (!catalog || !catalog->cycles)
		return exg_event_numbered("cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	return encode_or(catalog->cycles, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}
