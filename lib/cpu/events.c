/* events.c: the counters of each core. Intel's codes agree with intel/perfmon, and Zen 5's dispatch
 * events with the kernel's lists. */
#include "cpu/private.h"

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

const struct exg_cpu_events exg_sandy_bridge_events = {
	"snb snb_ep ivb ivb_ep", INTEL_CYCLES,
	{"uops_issued:any", 0x010e, NULL},
	{{"uops_dispatched_port:port_0", 0x01a1, "P0"},
	 {"uops_dispatched_port:port_1", 0x02a1, "P1"},
	 {"uops_dispatched_port:port_2", 0x0ca1, "P2+P3"},
	 {"uops_dispatched_port:port_3", 0x30a1, "P2+P3"},
	 {"uops_dispatched_port:port_4", 0x40a1, "P4"},
	 {"uops_dispatched_port:port_5", 0x80a1, "P5"}},
};

const struct exg_cpu_events exg_haswell_events = {
	"hsw hsw_ep bdw bdw_ep", INTEL_CYCLES,
	{"uops_issued:any", 0x010e, NULL},
	{{"uops_executed_port:port_0", 0x01a1, "P0"},
	 {"uops_executed_port:port_1", 0x02a1, "P1"},
	 {"uops_executed_port:port_2", 0x04a1, "P2"},
	 {"uops_executed_port:port_3", 0x08a1, "P3"},
	 {"uops_executed_port:port_4", 0x10a1, "P4"},
	 {"uops_executed_port:port_5", 0x20a1, "P5"},
	 {"uops_executed_port:port_6", 0x40a1, "P6"},
	 {"uops_executed_port:port_7", 0x80a1, "P7"}},
};

const struct exg_cpu_events exg_skylake_events = {
	"skl skx clx", INTEL_CYCLES,
	{"uops_issued:any", 0x010e, NULL},
	{{"uops_dispatched_port:port_0", 0x01a1, "P0"},
	 {"uops_dispatched_port:port_1", 0x02a1, "P1"},
	 {"uops_dispatched_port:port_2", 0x04a1, "P2"},
	 {"uops_dispatched_port:port_3", 0x08a1, "P3"},
	 {"uops_dispatched_port:port_4", 0x10a1, "P4"},
	 {"uops_dispatched_port:port_5", 0x20a1, "P5"},
	 {"uops_dispatched_port:port_6", 0x40a1, "P6"},
	 {"uops_dispatched_port:port_7", 0x80a1, "P7"}},
};

const struct exg_cpu_events exg_ice_lake_events = {
	"icl icx", INTEL_CYCLES,
	{"uops_issued:any", 0x010e, NULL},
	{{"uops_dispatched:port_0",   0x01a1, "P0"},
	 {"uops_dispatched:port_1",   0x02a1, "P1"},
	 {"uops_dispatched:port_2_3", 0x04a1, "P2+P3"},
	 {"uops_dispatched:port_4_9", 0x10a1, "P4+P9"},
	 {"uops_dispatched:port_5",   0x20a1, "P5"},
	 {"uops_dispatched:port_6",   0x40a1, "P6"},
	 {"uops_dispatched:port_7_8", 0x80a1, "P7+P8"}},
};

const struct exg_cpu_events exg_golden_cove_events = {
	"spr", INTEL_CYCLES,
	{"uops_issued:any", 0x01ae, NULL},
	{{"uops_dispatched:port_0",      0x01b2, "P0"},
	 {"uops_dispatched:port_1",      0x02b2, "P1"},
	 {"uops_dispatched:port_2_3_10", 0x04b2, "P2+P3+P10"},
	 {"uops_dispatched:port_4_9",    0x10b2, "P4+P9"},
	 {"uops_dispatched:port_5_11",   0x20b2, "P5+P11"},
	 {"uops_dispatched:port_6",      0x40b2, "P6"},
	 {"uops_dispatched:port_7_8",    0x80b2, "P7+P8"}},
};

/* libpfm4 4.13 knows neither Lion Cove nor the efficiency cores: these are UOPS_ISSUED.ANY. */
const struct exg_cpu_events exg_lion_cove_events = {"", .uops = {"r01ae", 0x01ae, NULL}};
const struct exg_cpu_events exg_efficiency_events = {"", .uops = {"r000e", 0x000e, NULL}};

const struct exg_cpu_events exg_zen1_events = {
	"amd64_fam17h_zen1", AMD_CYCLES,
	{"retired_uops", 0x00c1, NULL},
	{{"fpu_pipe_assignment:total0", 0x0100, "FP0"},
	 {"fpu_pipe_assignment:total1", 0x0200, "FP1"},
	 {"fpu_pipe_assignment:total2", 0x0400, "FP2"},
	 {"fpu_pipe_assignment:total3", 0x0800, "FP3"},
	 ZEN_MEMORY_AND_DIVIDER},
};

const struct exg_cpu_events exg_zen2_events = {
	"amd64_fam17h_zen2", AMD_CYCLES,
	{"retired_uops", 0x00c1, NULL},
	{ZEN_MEMORY_AND_DIVIDER},
};

const struct exg_cpu_events exg_zen3_events = {
	"amd64_fam19h_zen3", AMD_CYCLES,
	{"retired_ops", 0x00c1, NULL},
	{{"ops_type_dispatched_from_decoder:int_disp_retire_mode", 0x88ab, "INT"},
	 {"ops_type_dispatched_from_decoder:fp_disp_retire_mode",  0x84ab, "FP"},
	 ZEN_MEMORY_AND_DIVIDER},
};

const struct exg_cpu_events exg_zen4_events = {
	"amd64_fam19h_zen4", AMD_CYCLES,
	{"retired_ops", 0x00c1, NULL},
	{{"ops_type_dispatched_from_decoder:integer_dispatch", 0x08ab, "INT"},
	 {"ops_type_dispatched_from_decoder:fp_dispatch",      0x04ab, "FP"},
	 ZEN_MEMORY_AND_DIVIDER},
};
/* clang-format on */
