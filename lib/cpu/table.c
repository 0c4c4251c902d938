/* table.c: the CPUs. A new one is a row of exg_cpus. Without a row, a CPU lacks only names and
 * counters. */
#include "cpu/private.h"

/* Sets of condition codes, a bit for each. */
enum {
	ANY_JUMP = 0xffff,
	ORDER_JUMPS = 0xf0fc,  /* all but JO, JS, JP and their opposites */
	SIGNED_JUMPS = 0xf030, /* of these, the ones that do not read the carry */
};

/* clang-format off */
static const uint16_t no_fusion[EXG_FUSIBLE_KINDS];
static const uint16_t common_fusion[EXG_FUSIBLE_KINDS] = {
	[EXG_FUSIBLE_TEST] = ANY_JUMP, [EXG_FUSIBLE_CMP] = ORDER_JUMPS};
static const uint16_t intel_fusion[EXG_FUSIBLE_KINDS] = {
	[EXG_FUSIBLE_TEST] = ANY_JUMP, [EXG_FUSIBLE_CMP] = ORDER_JUMPS,
	[EXG_FUSIBLE_AND] = ANY_JUMP, [EXG_FUSIBLE_ADD_SUB] = ORDER_JUMPS,
	[EXG_FUSIBLE_INC_DEC] = SIGNED_JUMPS};
static const uint16_t early_amd_fusion[EXG_FUSIBLE_KINDS] = {
	[EXG_FUSIBLE_TEST] = ANY_JUMP, [EXG_FUSIBLE_CMP] = ANY_JUMP};
static const uint16_t zen3_fusion[EXG_FUSIBLE_KINDS] = {
	[EXG_FUSIBLE_TEST] = ANY_JUMP, [EXG_FUSIBLE_CMP] = ANY_JUMP,
	[EXG_FUSIBLE_AND] = ANY_JUMP, [EXG_FUSIBLE_ADD_SUB] = ANY_JUMP,
	[EXG_FUSIBLE_INC_DEC] = ANY_JUMP, [EXG_FUSIBLE_OR_XOR] = ANY_JUMP};

#define AMD(family, models) EXG_VENDOR_AMD, family, models
#define INTEL(models) EXG_VENDOR_INTEL, 6, models
#define CORE(name, made_for_it, slots, block, fuses) \
	.core = (name), .sched_models = (made_for_it), .width = (slots), .fetch_block = (block), \
	.fusion = (fuses)

/* The cores that several CPUs have. */
#define SANDY_BRIDGE CORE("Sandy Bridge", "SandyBridgeModel", 4, 32, intel_fusion), \
	.events = &exg_sandy_bridge_events
#define SKYLAKE CORE("Skylake", "SkylakeClientModel SkylakeServerModel", 4, 32, intel_fusion), \
	.jump_erratum = true, .stalls_on_length_prefix = true, \
	.ports = EXG_PORTS_SKYLAKE, .events = &exg_skylake_events
#define SUNNY_COVE CORE("Sunny Cove", "IceLakeModel", 5, 64, intel_fusion), \
	.ports = EXG_PORTS_ICE_LAKE, .events = &exg_ice_lake_events
#define GOLDEN_COVE \
	CORE("Golden Cove", "AlderlakePModel SapphireRapidsModel", 6, 64, intel_fusion), \
	.ports = EXG_PORTS_GOLDEN_COVE, .events = &exg_golden_cove_events
#define REDWOOD_COVE CORE("Redwood Cove", "", 6, 64, intel_fusion), \
	.ports = EXG_PORTS_GOLDEN_COVE, .events = &exg_golden_cove_events
#define LION_COVE CORE("Lion Cove", "LunarlakePModel", 8, 64, intel_fusion), \
	.events = &exg_lion_cove_events
#define EFFICIENCY_CORE(name, slots) CORE(name, "", slots, 64, common_fusion), \
	.is_efficiency_core = true, .events = &exg_efficiency_events

const struct exg_cpu exg_cpus[] = {
	{"btver1", "AMD Bobcat", AMD(0x14, "00-ff"), CORE("Bobcat", "", 2, 32, no_fusion)},
	{"btver2", "AMD Jaguar", AMD(0x16, "00-ff"),
	 CORE("Jaguar", "BtVer2Model", 2, 32, no_fusion)},
	{"bdver2", "AMD Piledriver", AMD(0x15, "02 10-1f"),
	 CORE("Piledriver", "BdVer2Model", 4, 32, early_amd_fusion)},
	{"znver1", "AMD Zen", AMD(0x17, "00-2f"),
	 CORE("Zen", "Znver1Model", 5, 64, early_amd_fusion),
	 .events = &exg_zen1_events},
	{"znver2", "AMD Zen 2", AMD(0x17, "30-af"),
	 CORE("Zen 2", "Znver2Model", 5, 64, early_amd_fusion),
	 .ports = EXG_PORTS_ZEN2, .events = &exg_zen2_events},
	{"znver3", "AMD Zen 3", AMD(0x19, "00-0f 20-5f"),
	 CORE("Zen 3", "Znver3Model", 6, 64, zen3_fusion),
	 .ports = EXG_PORTS_ZEN3, .events = &exg_zen3_events},
	{"znver4", "AMD Zen 4", AMD(0x19, "10-1f 60-af"),
	 CORE("Zen 4", "Znver4Model", 6, 64, zen3_fusion),
	 .ports = EXG_PORTS_ZEN4, .events = &exg_zen4_events},
	{"znver5", "AMD Zen 5", AMD(0x1a, "00-2f 40-4f 60-7f"),
	 CORE("Zen 5", "Znver5Model", 8, 64, zen3_fusion),
	 .ports = EXG_PORTS_ZEN5, .events = &exg_zen4_events},

	{"sandybridge corei7-avx", "Intel Sandy Bridge", INTEL("2a 2d"), SANDY_BRIDGE},
	{"ivybridge core-avx-i", "Intel Ivy Bridge", INTEL("3a 3e"), SANDY_BRIDGE},
	{"haswell core-avx2", "Intel Haswell", INTEL("3c 3f 45 46"),
	 CORE("Haswell", "HaswellModel", 4, 32, intel_fusion), .events = &exg_haswell_events},
	{"broadwell", "Intel Broadwell", INTEL("3d 47 4f 56"),
	 CORE("Broadwell", "BroadwellModel", 4, 32, intel_fusion), .events = &exg_haswell_events},
	{"skylake", "Intel Skylake", INTEL("4e 5e 8e 9e a5 a6"), SKYLAKE},
	{"skylake-avx512 skx", "Intel Skylake-SP", INTEL("55"), SKYLAKE},
	{"cascadelake", "Intel Cascade Lake", INTEL("55"), SKYLAKE},
	{"cooperlake", "Intel Cooper Lake", INTEL("55"), SKYLAKE},
	{"cannonlake", "Intel Cannon Lake", INTEL("66"), CORE("Palm Cove", "", 4, 64, intel_fusion),
	 .events = &exg_skylake_events},
	{"icelake-client", "Intel Ice Lake", INTEL("7d 7e 9d"), .guessed = true, SUNNY_COVE},
	{"icelake-server", "Intel Ice Lake-SP", INTEL("6a 6c"), SUNNY_COVE},
	{"tigerlake", "Intel Tiger Lake", INTEL("8c 8d"), .guessed = true, SUNNY_COVE},
	{"rocketlake", "Intel Rocket Lake", INTEL("a7"), SUNNY_COVE},
	{"alderlake", "Intel Alder Lake", INTEL("97 9a"), GOLDEN_COVE},
	{"raptorlake", "Intel Raptor Lake", INTEL("b7 ba bf d7"), GOLDEN_COVE},
	{"sapphirerapids", "Intel Sapphire Rapids", INTEL("8f"), GOLDEN_COVE},
	{"emeraldrapids", "Intel Emerald Rapids", INTEL("cf"), GOLDEN_COVE},
	/* Model b5 is sold as Arrow Lake-U. */
	{"meteorlake", "Intel Meteor Lake", INTEL("aa ac b5"), REDWOOD_COVE},
	{"graniterapids graniterapids-d", "Intel Granite Rapids", INTEL("ad ae"), REDWOOD_COVE},
	{"arrowlake arrowlake-s", "Intel Arrow Lake", INTEL("c5 c6"), LION_COVE},
	{"lunarlake", "Intel Lunar Lake", INTEL("bd"), LION_COVE},
	{"pantherlake wildcatlake", "Intel Panther Lake", INTEL("cc d5"),
	 CORE("Cougar Cove", "", 8, 64, intel_fusion), .events = &exg_lion_cove_events},

	{"bonnell atom", "Intel Bonnell", INTEL("1c 26 27 35 36"),
	 CORE("Bonnell", "AtomModel", 2, 64, no_fusion)},
	{"silvermont slm", "Intel Silvermont", INTEL("37 4a 4c 4d 5a 5d"),
	 CORE("Silvermont", "SLMModel", 2, 64, no_fusion)},
	{"goldmont", "Intel Goldmont", INTEL("5c 5f"), .guessed = true,
	 CORE("Goldmont", "", 3, 64, no_fusion)},
	{"goldmont-plus", "Intel Goldmont Plus", INTEL("7a"),
	 CORE("Goldmont Plus", "", 3, 64, no_fusion)},
	{"gracemont", "Intel Alder Lake-N", INTEL("be"), EFFICIENCY_CORE("Gracemont", 5)},
	{"sierraforest", "Intel Sierra Forest", INTEL("af"), EFFICIENCY_CORE("Crestmont", 6)},
	{"grandridge", "Intel Grand Ridge", INTEL("b6"), EFFICIENCY_CORE("Crestmont", 6)},
	{"clearwaterforest", "Intel Clearwater Forest", INTEL("dd"),
	 EFFICIENCY_CORE("Darkmont", 8)},
};

const struct exg_cpu exg_unlisted_cpu = {"", "", .models = "", CORE("", "", 0, 64, common_fusion)};
/* One CPU may have two generations of them, so no width is listed. */
const struct exg_cpu exg_hybrid_efficiency_core = {
	"", "an Intel efficiency core", INTEL(""), EFFICIENCY_CORE("an efficiency core", 0)};
/* clang-format on */

const size_t exg_cpu_count = EXG_COUNT(exg_cpus);
