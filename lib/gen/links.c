#include "gen/draft.h"

#define WITHIN(file, kind, loop) {kind, loop, EXG_FILE_##file, false}
#define ROUND_TRIP(file, loop) {"unit", loop, EXG_FILE_##file, true}

/* Every helper, with the loop that times it. No link of a "unit" loop can be eliminated. */
static const struct exg_link_helper
	xor_twice = WITHIN(GENERAL, "chain", "xorq %rcx, %rax; xorq %rdx, %rax"),
	and_or = WITHIN(GENERAL, "chain", "andq %rcx, %rax; orq %rcx, %rax"),
	vector_move = WITHIN(VECTOR, "chain", "movaps %xmm0, %xmm1; movaps %xmm1, %xmm0"),
	via_zero = WITHIN(GENERAL, "unit", "cmpq $0, %rax; cmoveq %rax, %rax"),
	via_carry = WITHIN(GENERAL, "unit", "cmpq $0, %rax; cmovbq %rax, %rax"),
	via_overflow = WITHIN(GENERAL, "unit", "cmpq $0, %rax; cmovoq %rax, %rax"),
	general_vector = ROUND_TRIP(GENERAL, "movd %eax, %xmm0; movd %xmm0, %eax"),
	general_mmx = ROUND_TRIP(GENERAL, "movd %eax, %mm0; movd %mm0, %eax"),
	general_mask = ROUND_TRIP(GENERAL, "kmovw %eax, %k1; kmovw %k1, %eax"),
	vector_mmx = ROUND_TRIP(VECTOR, "movdq2q %xmm0, %mm0; movq2dq %mm0, %xmm0");

/* One for each width, since Zen compares a wider vector more slowly. */
static const struct exg_link_helper vector_masks[] = {
	ROUND_TRIP(VECTOR, "vpcmpnltud %xmm1, %xmm0, %k1; vpmovm2d %k1, %xmm0"),
	ROUND_TRIP(VECTOR, "vpcmpnltud %ymm1, %ymm0, %k1; vpmovm2d %k1, %ymm0"),
	ROUND_TRIP(VECTOR, "vpcmpnltud %zmm1, %zmm0, %k1; vpmovm2d %k1, %zmm0"),
};

/* Moves from one register file to another. */
static const struct crossing {
	enum exg_file from, to;
	const char *mnemonic;
	unsigned from_bits, to_bits;
	const struct exg_link_helper *helper;
} crossings[] = {
	{EXG_FILE_GENERAL, EXG_FILE_VECTOR, "movd", 32, 128, &general_vector},
	{EXG_FILE_VECTOR, EXG_FILE_GENERAL, "movd", 128, 32, &general_vector},
	{EXG_FILE_GENERAL, EXG_FILE_MMX, "movd", 32, 64, &general_mmx},
	{EXG_FILE_MMX, EXG_FILE_GENERAL, "movd", 64, 32, &general_mmx},
	{EXG_FILE_GENERAL, EXG_FILE_MASK, "kmovw", 32, 64, &general_mask},
	{EXG_FILE_MASK, EXG_FILE_GENERAL, "kmovw", 64, 32, &general_mask},
	{EXG_FILE_VECTOR, EXG_FILE_MMX, "movdq2q", 128, 64, &vector_mmx},
	{EXG_FILE_MMX, EXG_FILE_VECTOR, "movq2dq", 64, 128, &vector_mmx},
};

/* Mixing SSE and AVX encodings costs time, so links follow the instruction under test. */
static const char *vex_prefix(const struct exg_draft *draft)
{
	return draft->subject->encoding == EXG_LEGACY ? "" : "v";
}

static void set_general(struct exg_draft *draft, struct exg_place place, uint64_t value)
{
	if (value <= UINT32_MAX)
		exg_draft_line(draft, "movl $0x%" PRIx64 ", %s", value, exg_place_text(place, 32));
	else
		exg_draft_line(draft, "movq %s, %s",
		               exg_place_text(exg_draft_constant(draft, place.file, value), 64),
		               exg_place_text(place, 64));
}

static void zero_general(struct exg_draft *draft, struct exg_place place)
{
	exg_draft_line(draft, "xorl %s, %s", exg_place_text(place, 32), exg_place_text(place, 32));
}

static void copy_constant(struct exg_draft *draft, const char *prefix, const char *mnemonic,
                          struct exg_link_end end, uint64_t value)
{
	struct exg_place constant = exg_draft_constant(draft, end.place.file, value);

	exg_draft_line(draft, "%s%s %s, %s", prefix, mnemonic, exg_place_text(constant, end.bits),
	               exg_place_text(end.place, end.bits));
}

void exg_break(struct exg_draft *draft, struct exg_link_end end, uint64_t value)
{
	bool wide_masks = exg_target_has_feature(draft->subject->target, "avx512bw");

	draft->breakers += !draft->cutting;
	switch (end.place.file) {
	case EXG_FILE_GENERAL:
		set_general(draft, end.place, value);
		break;
	case EXG_FILE_FLAGS:
		if (!draft->flag_breaker.file)
			draft->flag_breaker = exg_draft_spare(draft, EXG_FILE_GENERAL, 0);
		zero_general(draft, draft->flag_breaker);
		break;
	case EXG_FILE_MASK:
		exg_draft_line(draft, "kxnor%c %%k0, %%k0, %s", wide_masks ? 'q' : 'w',
		               exg_place_text(end.place, 64));
		break;
	case EXG_FILE_MMX:
		copy_constant(draft, "", "movq", end, value);
		break;
	default:
		copy_constant(draft, vex_prefix(draft), "movaps", end, value);
	}
}

void exg_break_cheaply(struct exg_draft *draft, struct exg_link_end end, uint64_t value)
{
	if (end.place.file != EXG_FILE_GENERAL) {
		exg_break(draft, end, value);
		return;
	}
	draft->breakers++;
	end.bits = 64;
	if (end.keeps_value && value != 0)
		copy_constant(draft, "", "movq", end, value);
	else
		zero_general(draft, end.place);
}

/* A register moved onto itself under a condition keeps its value and waits for the flag. */
static void link_from_flags(struct exg_draft *draft, const char *to)
{
	const bool carry = exg_has_quirk(draft->subject, EXG_WRITES_CARRY);
	const bool overflow = exg_has_quirk(draft->subject, EXG_WRITES_OVERFLOW);

	exg_draft_line(draft, "cmov%cq %s, %s", carry ? 'b' : overflow ? 'o' : 'e', to, to);
	exg_draft_count_helper(draft, carry ? &via_carry : overflow ? &via_overflow : &via_zero, 1);
}

static bool cross(struct exg_draft *draft, struct exg_link_end from, struct exg_link_end to)
{
	EXG_EACH_OF (way, crossings) {
		if (way->from != from.place.file || way->to != to.place.file)
			continue;
		exg_draft_line(draft, "%s%s %s, %s",
		               way->helper == &general_vector ? vex_prefix(draft) : "",
		               way->mnemonic, exg_place_text(from.place, way->from_bits),
		               exg_place_text(to.place, way->to_bits));
		exg_draft_count_helper(draft, way->helper, 1);
		return true;
	}
	return false;
}

static void count_mask_helper(struct exg_draft *draft, unsigned bits)
{
	draft->impossible |= !exg_target_has_feature(draft->subject->target, "avx512dq") ||
	                     !exg_target_has_feature(draft->subject->target, "avx512vl");
	exg_draft_count_helper(draft, &vector_masks[bits / 256], 1);
}

/* False when no one step leads there. */
static bool link_directly(struct exg_draft *draft, struct exg_link_end from, struct exg_link_end to)
{
	const enum exg_file source = from.place.file, goal = to.place.file;
	const char *whole_from = exg_place_text(from.place, 64),
		   *whole_to = exg_place_text(to.place, 64);

	if (source == EXG_FILE_GENERAL && goal == EXG_FILE_GENERAL) {
		for (int twice = 0; twice < 2; twice++)
			exg_draft_line(draft, "xorq %s, %s", whole_from, whole_to);
		exg_draft_count_helper(draft, &xor_twice, 2);
	} else if (source == EXG_FILE_FLAGS && goal == EXG_FILE_GENERAL) {
		link_from_flags(draft, whole_to);
	} else if (source == EXG_FILE_GENERAL && goal == EXG_FILE_FLAGS) {
		exg_draft_line(draft, "cmp $0, %s", exg_place_text(from.place, from.bits));
		exg_draft_count_helper(draft, &via_zero, 1);
	} else if (source == EXG_FILE_VECTOR && goal == EXG_FILE_MASK) {
		/* No unsigned number is below zero, so the mask is never empty. */
		exg_draft_line(
			draft, "vpcmpnltud %s, %s, %s",
			exg_place_text(exg_draft_constant(draft, EXG_FILE_VECTOR, 0), from.bits),
			exg_place_text(from.place, from.bits), whole_to);
		count_mask_helper(draft, from.bits);
	} else if (source == EXG_FILE_MASK && goal == EXG_FILE_VECTOR) {
		exg_draft_line(draft, "vpmovm2d %s, %s", whole_from,
		               exg_place_text(to.place, to.bits));
		count_mask_helper(draft, to.bits);
	} else if (source == EXG_FILE_VECTOR && goal == EXG_FILE_VECTOR) {
		exg_draft_line(draft, "%smovaps %s, %s", vex_prefix(draft),
		               exg_place_text(from.place, to.bits),
		               exg_place_text(to.place, to.bits));
		exg_draft_count_helper(draft, &vector_move, 1);
	} else {
		return !to.keeps_value && cross(draft, from, to);
	}
	return true;
}

void exg_link(struct exg_draft *draft, struct exg_link_end from, struct exg_link_end to)
{
	/* Some cores spend a cycle to merge a high byte with its register, or to pick it out. */
	draft->upper |= from.high_byte || to.high_byte;
	if (link_directly(draft, from, to))
		return;
	if (!draft->relay.file)
		draft->relay = exg_draft_spare(draft, EXG_FILE_GENERAL, 0);

	struct exg_link_end relay = {draft->relay, 64, false, false};

	draft->impossible |= !link_directly(draft, from, relay) || !link_directly(draft, relay, to);
}

/* The loops form one chain, in which each link of the pass has its twin. The way back of a round
 * trip takes a cycle or more, which covers a delay between the units that the chain passes. */
void exg_rest_of_helpers(struct exg_draft *draft)
{
	bool crosses = false;
	size_t count = 0;

	for (; count < EXG_MAX_HELPERS && draft->helpers[count].helper; count++) {
		if (draft->helpers[count].helper->carrier != draft->helpers[0].helper->carrier)
			return;
		crosses |= draft->helpers[count].helper->crosses;
	}
	for (size_t i = 0; crosses && i < count; i++) {
		const struct exg_link_helper *helper = draft->helpers[i].helper;

		for (unsigned links = 0; links < draft->helpers[i].times;
		     links += helper->crosses ? 1 : 2)
			exg_buffer_put_item(&draft->rest, "; ", helper->loop);
	}
}

void exg_link_reset(struct exg_draft *draft, struct exg_place place, uint64_t value)
{
	const char *constant = exg_place_text(exg_draft_constant(draft, place.file, value), 64);

	exg_draft_line(draft, "andq %s, %s", constant, exg_place_text(place, 64));
	exg_draft_line(draft, "orq %s, %s", constant, exg_place_text(place, 64));
	exg_draft_count_helper(draft, &and_or, 2);
}

static const char *vector_mover(unsigned bytes)
{
	return bytes <= 4 ? "movd" : bytes <= 8 ? "movq" : "movups";
}

void exg_link_load(struct exg_draft *draft, const char *address, unsigned bytes,
                   struct exg_place to)
{
	if (to.file == EXG_FILE_VECTOR)
		exg_draft_line(draft, "%s%s %s, %s", vex_prefix(draft), vector_mover(bytes),
		               address, exg_place_text(to, MAX(bytes, 16) * 8));
	else if (bytes < 4)
		exg_draft_line(draft, "movz%cl %s, %s", bytes == 1 ? 'b' : 'w', address,
		               exg_place_text(to, 32));
	else
		exg_draft_line(draft, "mov %s, %s", address, exg_place_text(to, bytes * 8));
}

void exg_link_store(struct exg_draft *draft, struct exg_place from, unsigned bytes,
                    const char *address)
{
	if (from.file == EXG_FILE_VECTOR)
		exg_draft_line(draft, "%s%s %s, %s", vex_prefix(draft), vector_mover(bytes),
		               exg_place_text(from, MAX(bytes, 16) * 8), address);
	else
		exg_draft_line(draft, "mov %s, %s", exg_place_text(from, bytes * 8), address);
}
