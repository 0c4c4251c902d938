#include "exec/loop.h"

#include <cpuid.h>
#include <sys/auxv.h>

#include "exec/xsave_area.h"

enum { X87, SSE, AVX, OPMASK = 5, ZMM_UPPER, ZMM_HIGH, COMPONENTS };

enum {
	/* In the area that fxrstor and xrstor read. */
	FPCW_AT = 0,
	TAGS_AT = 4,
	MXCSR_AT = 24,
	X87_AT = EXG_FRAME_X87,
	XMM_AT = 160,
	PRESENT_AT = 512,

	RAX = 0,
	RDX = 2,
	RSP = 4,
	SMALL_NUMBER = 16,
	SETTABLE_FLAGS = 0xcd5,
	MXCSR_BITS = 0xffff,
	FLUSH_DENORMALS = 0x8040,
	HWCAP2_HAS_FSGSBASE = 2,
};

/* Addresses are small, so that sums and products of them can be mapped too. Each register gets its
 * own pages, and its own place in a page, so that no two alias in the cache. */
static const struct {
	uint64_t rax;
	int64_t step;
	uint64_t memory_word;
	uint16_t small; /* registers that hold a small number instead */
} value_sets[EXG_VALUE_SETS] = {
	{0x208000, 0x10100, 0x314680, 0},
	{0x2f8f00, -0x10100, 0x4000314680, 0},
	{0x12345040, 0, 0x12345040, 0},
	{0x208041, 0x10100, 0x100000314681, 1u << RDX}, /* for dividing */
	{0x12345040, 0x10100, 0x314680, 1u << RAX},     /* for a negated index */
	{0x208008, 0x10100, 0x314688, 0},               /* for aligned moves at odd offsets */
	{0x12345040, 0x10100, SMALL_NUMBER, 0},         /* for strides read from memory */
};

/* In memory, the integers are 32 bits wide. In a register, a large one is no valid address. */
static const struct {
	struct exg_background memory, general, vector;
} data_values[EXG_DATA_KINDS] = {
	[EXG_DATA_RANDOM] = {.memory = {0, UINT64_MAX}},
	[EXG_DATA_SMALL] = {.memory = {0x100000001, 0x3e0000003e}, .general = {3, 0xc}},
	[EXG_DATA_LARGE] = {.memory = {0x4000000040000000, 0x0fffffff3fffffff},
                            .general = {0x4000000040000000, 0x0fffffff3fffffff},
                            .vector = {0, 0x007fffff}},
};

static uint64_t draw(struct exg_background values, unsigned seed)
{
	return values.word | (exg_scramble(seed) & values.random_bits);
}

static const uint8_t x87_one[10] = {[7] = 0x80, 0xff, 0x3f};
/* A normal float, and in pairs a normal double. */
static const uint32_t vector_word = 0x3f800000;

static size_t offsets[COMPONENTS]; /* 0 for a component that the machine lacks */

unsigned exg_image_init(void)
{
	unsigned host = getauxval(AT_HWCAP2) & HWCAP2_HAS_FSGSBASE ? EXG_HOST_FSGSBASE : 0;
	unsigned eax, ebx, ecx, edx, enabled;

	if (!exg_xsave_components())
		return host;
	__asm__("xgetbv" : "=a"(enabled), "=d"(edx) : "c"(0));
	for (unsigned component = AVX; component < COMPONENTS; component++)
		if (enabled & EXG_XSAVE_COMPONENTS & 1u << component) {
			__cpuid_count(0xd, component, eax, ebx, ecx, edx);
			offsets[component] = ebx + eax <= EXG_FRAME_GENERAL ? ebx : 0;
		}
	__cpuid_count(7, 0, eax, ebx, ecx, edx);
	return host | EXG_HOST_XSAVE | (ecx & bit_OSPKE ? EXG_HOST_PKRU : 0);
}

static uint64_t scalar(const struct exg_setup *setup, unsigned slot, uint64_t value)
{
	if (setup->given[slot])
		memcpy(&value, setup->values[slot], sizeof value);
	return value;
}

static void put(uint8_t *bytes, uint64_t value, size_t size)
{
	memcpy(bytes, &value, size);
}

static void load_general(struct exg_frame *frame, const struct exg_setup *setup,
                         struct exg_defaults defaults)
{
	unsigned set = defaults.value_set;

	for (unsigned i = 0; i < EXG_COUNT(frame->general); i++) {
		uint64_t value = value_sets[set].rax + (uint64_t)(value_sets[set].step * i);

		if (i == RSP)
			value = EXG_STACK_POINTER;
		if (value_sets[set].small & 1u << i)
			value = SMALL_NUMBER;
		if (defaults.data_registers & 1u << i)
			value = draw(data_values[defaults.data].general, i);
		frame->general[i] = scalar(setup, EXG_SLOT_GENERAL + i, value);
	}
	frame->rflags = scalar(setup, EXG_SLOT_RFLAGS, 0) & SETTABLE_FLAGS;
	frame->fs_base = scalar(setup, EXG_SLOT_FS_BASE, EXG_SEGMENT_BASE);
	frame->gs_base = scalar(setup, EXG_SLOT_GS_BASE, EXG_SEGMENT_BASE);
}

static void load_x87(uint8_t *area, const struct exg_setup *setup, unsigned depth)
{
	for (unsigned i = 0; i < 8; i++)
		if (setup->given[EXG_SLOT_X87 + i] && depth <= i)
			depth = i + 1;
	for (unsigned i = 0; i < depth; i++)
		memcpy(area + X87_AT + 16 * i,
		       setup->given[EXG_SLOT_X87 + i] ? setup->values[EXG_SLOT_X87 + i] : x87_one,
		       sizeof x87_one);
	area[TAGS_AT] = (uint8_t)((1u << depth) - 1);
}

static void load_mmx(uint8_t *area, const struct exg_setup *setup)
{
	for (unsigned i = 0; i < 8; i++) {
		put(area + X87_AT + 16 * i,
		    scalar(setup, EXG_SLOT_MMX + i, (uint64_t)vector_word << 32 | vector_word), 8);
		put(area + X87_AT + 16 * i + 8, 0xffff, 2);
	}
	area[TAGS_AT] = 0xff;
}

/* Bytes `from` to `to` of one register. */
static void load_vector(uint8_t *bytes, const struct exg_setup *setup, enum exg_data data,
                        unsigned number, size_t from, size_t to)
{
	uint32_t word = vector_word | (uint32_t)draw(data_values[data].vector, number);

	if (setup->given[EXG_SLOT_VECTOR + number])
		memcpy(bytes, setup->values[EXG_SLOT_VECTOR + number] + from, to - from);
	else
		for (size_t at = 0; at < to - from; at += sizeof vector_word)
			put(bytes + at, word, sizeof word);
}

/* Upper parts that the body does not use stay in their initial state, in which SSE code pays no
 * penalty and the core keeps its frequency. Returns the components that it filled. */
static unsigned load_vectors(uint8_t *area, const struct exg_setup *setup, enum exg_data data)
{
	size_t width = setup->uses & EXG_USES_ZMM ? 64 : setup->uses & EXG_USES_YMM ? 32 : 16;
	bool ymm = width > 16 && offsets[AVX], zmm = width > 32 && offsets[ZMM_UPPER];
	bool evex = offsets[OPMASK] && offsets[ZMM_HIGH];

	for (unsigned i = 0; i < 16; i++) {
		load_vector(area + XMM_AT + 16 * i, setup, data, i, 0, 16);
		if (ymm)
			load_vector(area + offsets[AVX] + 16 * i, setup, data, i, 16, 32);
		if (zmm)
			load_vector(area + offsets[ZMM_UPPER] + 32 * i, setup, data, i, 32, 64);
		if (evex)
			load_vector(area + offsets[ZMM_HIGH] + 64 * i, setup, data, 16 + i, 0,
			            width);
		if (evex && i < 8)
			put(area + offsets[OPMASK] + 8 * i,
			    scalar(setup, EXG_SLOT_MASK + i, UINT64_MAX), 8);
	}
	return 1u << SSE | (ymm ? 1u << AVX : 0) | (zmm ? 1u << ZMM_UPPER : 0) |
	       (evex ? 1u << OPMASK | 1u << ZMM_HIGH : 0);
}

void exg_image_load(struct exg_frame *frame, const struct exg_setup *setup,
                    struct exg_defaults defaults)
{
	uint8_t *area = frame->xsave;
	uint64_t mxcsr = EXG_DEFAULT_MXCSR | (defaults.flush_denormals ? FLUSH_DENORMALS : 0);

	load_general(frame, setup, defaults);
	memset(area, 0, sizeof frame->xsave);
	put(area + FPCW_AT, scalar(setup, EXG_SLOT_FPCW, EXG_DEFAULT_FPCW), 2);
	put(area + MXCSR_AT, scalar(setup, EXG_SLOT_MXCSR, mxcsr) & MXCSR_BITS, 4);
	frame->uses_mmx = setup->uses & EXG_USES_MMX &&
	                  !(setup->uses & EXG_USES_X87 && setup->given[EXG_SLOT_X87]);
	if (frame->uses_mmx)
		load_mmx(area, setup);
	else
		load_x87(area, setup, defaults.x87_depth);
	put(area + PRESENT_AT, 1u << X87 | load_vectors(area, setup, defaults.data), 8);
}

uint32_t exg_image_mxcsr(const struct exg_frame *frame)
{
	uint32_t mxcsr;

	memcpy(&mxcsr, frame->xsave + MXCSR_AT, sizeof mxcsr);
	return mxcsr;
}

struct exg_background exg_image_memory(struct exg_defaults defaults)
{
	if (defaults.data_memory)
		return data_values[defaults.data].memory;
	return (struct exg_background){.word = value_sets[defaults.value_set].memory_word};
}
