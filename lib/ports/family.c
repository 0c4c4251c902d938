/* family.c: which streams saturate which ports, for each family of cores. */
#include "ports/blockers.h"

#include "job/setup.h"

#define R13 (1u << 13)
#define R14 (1u << 14)
#define R15 (1u << 15)
#define VECTORS (EXG_USES_XMM | EXG_USES_BLOCKER_VECTORS)

#define STREAM(storage, name, ...)                                                                 \
	extern const uint8_t exg_stream_##name[];                                                  \
	storage const struct exg_stream exg_##name = {exg_stream_##name, __VA_ARGS__}

STREAM(, nop, .uses = 0, .is_filler = true);
STREAM(, long_nop, .uses = 0, .is_filler = true);
STREAM(, self_move, .uses = 0, .is_filler = true);
STREAM(, move, .uses = R13 | R14, .is_filler = true);
STREAM(, add, .uses = R13 | R14 | EXG_USES_FLAGS);
STREAM(, pshufd, .uses = VECTORS);
STREAM(, load, .uses = R13 | R14);
STREAM(, store, .uses = R14);
STREAM(static, andn, .uses = R13 | R14 | R15 | EXG_USES_FLAGS);
STREAM(static, cmov, .uses = R13 | R14, .moves = 0.5);
STREAM(static, cmp, .uses = R14 | R15 | EXG_USES_FLAGS);
STREAM(, imul, .uses = R13 | R14 | EXG_USES_FLAGS);
STREAM(static, lea, .uses = R13 | R14 | R15);
STREAM(static, movsx, .uses = R13 | R14);
STREAM(static, rorx, .uses = R13 | R14);
STREAM(static, vaddps, .uses = VECTORS);
STREAM(static, vcvtdq2ps, .uses = VECTORS);
STREAM(static, vinsertps, .uses = VECTORS);
STREAM(static, vmaxps, .uses = VECTORS);
STREAM(static, vmovd, .uses = VECTORS | R13);
STREAM(static, vmovmskps, .uses = VECTORS | R13);
STREAM(static, vmulps, .uses = VECTORS);
STREAM(static, vpacksswb, .uses = VECTORS);
STREAM(, vpaddd, .uses = VECTORS);
STREAM(, vpaddd_512, .uses = VECTORS | EXG_USES_YMM | EXG_USES_ZMM);
STREAM(static, vpaddsw, .uses = VECTORS);
STREAM(static, vpmullw, .uses = VECTORS);
STREAM(static, vpor, .uses = VECTORS);
STREAM(static, vpsadbw, .uses = VECTORS);
STREAM(static, vpshufb, .uses = VECTORS);
STREAM(static, vpshufd, .uses = VECTORS);
STREAM(static, vpslld, .uses = VECTORS);
STREAM(static, vucomiss, .uses = VECTORS | EXG_USES_FLAGS);

/* clang-format off */
#define ON(set, ...) .ports = set, .streams = {__VA_ARGS__}

/* Pipes 4 and 5 take values out of the vector registers, on two paths that each move one a
 * cycle before Zen 5. Timing cannot say which pipe has which path. */
#define ZEN_VECTOR_EXITS \
	{ON("45", &exg_vmovmskps, &exg_vucomiss), .slowest = 1}, \
	{ON("45", &exg_vmovd), .slowest = 1}

static const struct exg_unit zen2_vector = {EXG_UNIT_VECTOR, "FP", .blockers = {
	{ON("0123", &exg_vpor)},
	{ON("01",   &exg_vmulps, &exg_vmaxps)},
	{ON("23",   &exg_vaddps)},
	{ON("12",   &exg_vpshufb, &exg_vpacksswb)},
	{ON("03",   &exg_vpaddsw)},
	{ON("013",  &exg_vpaddd)},
	{ON("0",    &exg_vpmullw, &exg_vpsadbw)},
	{ON("2",    &exg_vpslld)},
	{ON("3",    &exg_vcvtdq2ps)},
}};

static const struct exg_unit zen3_vector = {EXG_UNIT_VECTOR, "FP", .blockers = {
	{ON("0123", &exg_vpaddd, &exg_vpor)},
	{ON("01",   &exg_vmulps, &exg_vpaddsw)},
	{ON("23",   &exg_vaddps, &exg_vmaxps)},
	{ON("12",   &exg_vpshufb, &exg_vpacksswb)},
	{ON("03",   &exg_vpmullw, &exg_vpsadbw)},
	ZEN_VECTOR_EXITS,
}};

static const struct exg_unit zen4_vector = {EXG_UNIT_VECTOR, "FP", .blockers = {
	{ON("0123", &exg_vpaddd, &exg_vpor)},
	{ON("01",   &exg_vmulps, &exg_vpaddsw)},
	{ON("23",   &exg_vaddps, &exg_vpslld)},
	{ON("12",   &exg_vpshufb, &exg_vpacksswb)},
	{ON("123",  &exg_vpshufd)},
	ZEN_VECTOR_EXITS,
}};

static const struct exg_unit zen5_vector = {EXG_UNIT_VECTOR, "FP", .blockers = {
	{ON("0123", &exg_vpaddd, &exg_vpor)},
	{ON("01",   &exg_vmulps, &exg_vpmullw)},
	{ON("23",   &exg_vaddps, &exg_vmaxps)},
	{ON("12",   &exg_vpshufb, &exg_vpacksswb)},
	{ON("03",   &exg_vpaddsw)},
	ZEN_VECTOR_EXITS,
}};

static const struct exg_unit zen2_integer = {EXG_UNIT_INTEGER, "ALU", .blockers = {
	{ON("0123", &exg_movsx, &exg_cmp)},
	{ON("1",    &exg_imul)},
}};

static const struct exg_unit zen3_integer = {EXG_UNIT_INTEGER, "ALU", .blockers = {
	{ON("0123", &exg_movsx, &exg_cmp)},
	{ON("1",    &exg_imul)},
	{ON("12",   &exg_rorx)},
	{ON("03",   &exg_cmov)},
}};

/* One thread does not always keep all six of Zen 5's ALUs busy. */
static const struct exg_unit zen5_integer = {EXG_UNIT_INTEGER, "ALU", .blockers = {
	{ON("012",    &exg_imul)},
	{ON("345",    &exg_rorx)},
	{ON("012345", &exg_movsx, &exg_cmp), .slowest = 4.3},
}};

/* Port 0 stands for loading and port 1 for storing. From Zen 3 on, the loads fill every address
 * unit, and so hold up stores too; an instruction that does both takes one address unit. */
#define ZEN_STORES {ON("1", &exg_store), .slowest = 1, .fastest = 2, .label = "ST"}

static const struct exg_unit zen2_memory = {EXG_UNIT_MEMORY, "", .blockers = {
	{ON("0", &exg_load), .slowest = 2, .fastest = 2, .label = "LD"},
	ZEN_STORES,
}};

static const struct exg_unit zen3_memory = {EXG_UNIT_MEMORY, "", .blockers = {
	{ON("01", &exg_load), .slowest = 3, .fastest = 4, .label = "LD", .hidden_by_inner = true},
	ZEN_STORES,
}};

#define INTEL_NARROW_SETS \
	{ON("0",  &exg_vmovmskps, &exg_vucomiss)}, \
	{ON("5",  &exg_vinsertps, &exg_vpsadbw)}, \
	{ON("1",  &exg_imul)}, \
	{ON("06", &exg_rorx)}
#define INTEL_VECTOR \
	{ON("01",  &exg_vpaddsw, &exg_vmulps)}, \
	{ON("015", &exg_vpaddd, &exg_vpor)}
#define SKYLAKE_INTEGER \
	{ON("15",   &exg_andn)}, \
	{ON("0156", &exg_movsx, &exg_cmp)}
#define GOLDEN_COVE_INTEGER \
	{ON("15b",   &exg_movsx, &exg_andn)}, \
	{ON("0156b", &exg_cmp, &exg_lea)}

static const struct exg_unit skylake = {EXG_UNIT_SHARED, "P", .blockers = {
	INTEL_NARROW_SETS, INTEL_VECTOR, SKYLAKE_INTEGER,
}};

static const struct exg_unit golden_cove = {EXG_UNIT_SHARED, "P", .blockers = {
	INTEL_NARROW_SETS, INTEL_VECTOR, {ON("15", &exg_vpshufd, &exg_vpshufb)}, GOLDEN_COVE_INTEGER,
}};

/* While a 512-bit µop is in flight, port 1 takes no vector work. */
static const struct exg_unit skylake_512 = {EXG_UNIT_SHARED_512, "P", .blockers = {
	INTEL_NARROW_SETS, {ON("05", &exg_vpaddd_512)}, SKYLAKE_INTEGER,
}};

static const struct exg_unit golden_cove_512 = {EXG_UNIT_SHARED_512, "P", .blockers = {
	INTEL_NARROW_SETS, {ON("05", &exg_vpaddd_512)}, GOLDEN_COVE_INTEGER,
}};

static const struct exg_unit skylake_memory = {EXG_UNIT_MEMORY, "P", .blockers = {
	{ON("23", &exg_load)},
	{ON("4",  &exg_store)},
}, .addresses_stores = true};

static const struct exg_unit ice_lake_memory = {EXG_UNIT_MEMORY, "P", .blockers = {
	{ON("23", &exg_load)},
	{ON("49", &exg_store), .slowest = 1},
}};

static const struct exg_unit golden_cove_memory = {EXG_UNIT_MEMORY, "P", .blockers = {
	{ON("23a", &exg_load)},
	{ON("49",  &exg_store), .slowest = 1},
}};

const struct exg_family exg_families[EXG_PORT_LAYOUTS] = {
	[EXG_PORTS_UNNAMED] = {2, .splits_512 = true},
	[EXG_PORTS_ZEN2] = {2, .units = {&zen2_vector, &zen2_integer, &zen2_memory}},
	[EXG_PORTS_ZEN3] = {2, .units = {&zen3_vector, &zen3_integer, &zen3_memory}},
	[EXG_PORTS_ZEN4] = {2, .splits_512 = true, {&zen4_vector, &zen3_integer, &zen3_memory}},
	/* The mobile parts split 512-bit µops; the others do not. */
	[EXG_PORTS_ZEN5] = {2, .splits_512 = true, {&zen5_vector, &zen5_integer, &zen3_memory}},
	[EXG_PORTS_SKYLAKE] = {4, .units = {&skylake, &skylake_512, &skylake_memory}},
	[EXG_PORTS_ICE_LAKE] = {4, .units = {&skylake, &skylake_512, &ice_lake_memory}},
	[EXG_PORTS_GOLDEN_COVE] = {4, .units = {&golden_cove, &golden_cove_512, &golden_cove_memory}},
};
/* clang-format on */

size_t exg_unit_size(const struct exg_unit *unit)
{
	size_t size = 0;

	while (size < EXG_MOST_BLOCKERS && unit->blockers[size].ports[0])
		size++;
	return size;
}

unsigned exg_blocker_set(const struct exg_blocker *blocker)
{
	unsigned set = 0;

	for (const char *digit = blocker->ports; *digit; digit++)
		set |= 1u << exg_hex_digit(*digit);
	return set;
}

double exg_blocker_capacity(const struct exg_blocker *blocker)
{
	return blocker->fastest > 0 ? blocker->fastest : (double)strlen(blocker->ports);
}
