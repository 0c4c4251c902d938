#include "gen/subject.h"

#include "base/layout.h"

enum number { ZERO, ONE, HALF, QUARTER, TINY, BELOW_ONE, INEXACT, INEXACT_ROOT, NUMBER_COUNT };

/* TINY squared is lost when added to TINY, so it is a fixed point of every multiply-add.
 * BELOW_ONE has every fraction bit set, and is its own rounded square root.
 * INEXACT is about 1.2346, and INEXACT_ROOT about its square root. */
static const struct number_format {
	const char *mnemonics;
	uint64_t repeat;
	uint64_t numbers[NUMBER_COUNT];
} formats[] = {
	{"*bf16", 0x0001000100010001, {0, 0x3f80, 0x3f00, 0x3e80, 0x2b80, 0x3f7f, 0x3f9e, 0x3f8e}},
	{"*[ps]h", 0x0001000100010001, {0, 0x3c00, 0x3800, 0x3400, 0x0800, 0x3bff, 0x3cf1, 0x3c71}},
	{"*[ps]d",
         1,
         {0, 0x3ff0000000000000, 0x3fe0000000000000, 0x3fd0000000000000, 0x39b0000000000000,
          0x3fefffffffffffff, 0x3ff3c0ca428c59fb, 0x3ff1c71c6ecc6dc7}},
	{"*",
         0x0000000100000001,
         {0, 0x3f800000, 0x3f000000, 0x3e800000, 0x2b800000, 0x3f7fffff, 0x3f9e0651, 0x3f8e38e3}},
};

/* The first match counts; any other instruction keeps ones as they are. */
static const struct {
	const char *mnemonics;
	enum number number;
	bool drifts;
} families[] = {
	/* Few integers or doubles fit half precision, and zero is the one that a chain keeps. */
	{"vcvt*2sh vcvt*2sh[lq]", ZERO, false},
	/* Zen drops the dependency on a merged register whose upper part is zero. */
	{"*cvt*2s[sd] *cvt*2s[sd][lq] cvtpi2ps", ONE, false},
	/* A result of another type, read back as a source, is valid only if it is zero. */
	{"cvt* vcvt* cmp*[ps][sd] vcmp* *comis* v*comx* vfixupimm* vf*c[ps]h vdpbf16ps vdpphps "
         "v4f*",
         ZERO, false},
	{"vfm* vfnm*", TINY, false},
	{"dpps vdpps", QUARTER, true},
	{"dppd vdppd", HALF, true},
	{"vscalef*", HALF, false},
	{"add[ps]* sub[ps]* hadd* hsub* vadd* vsub* vhadd* vhsub*", ONE, true},
};

/* DIV faults on a quotient too wide for its register. These give the widest that a signed
 * division allows, from a dividend that fills both halves. */
static const struct {
	const char *opcodes;
	uint64_t divisor, rdx, rax;
} slow_divisions[] = {
	{"DIV8* IDIV8*", 0x7f, 0, 0x3eff},
	{"DIV16* IDIV16*", 0x7fff, 0x3ffe, 0xffff},
	{"DIV32* IDIV32*", 0x7fffffff, 0x3ffffffe, 0xffffffff},
	{"DIV64* IDIV64*", INT64_MAX, 0x3ffffffffffffffe, UINT64_MAX},
};

enum { SHIFT_COUNT = 3, REPEAT_COUNT = 64, USER_CODE_SELECTOR = 0x33 };

static uint64_t number_in(const struct exg_subject *subject, enum number number)
{
	const struct number_format *format = formats;

	while (!exg_matches(format->mnemonics, subject->mnemonic))
		format++;
	return format->numbers[number] * format->repeat;
}

static void set_vectors(struct exg_values *values, uint64_t value)
{
	values->vector = values->last = values->chained = value;
}

static void choose_usual(const struct exg_subject *subject, struct exg_values *values)
{
	const char *name = subject->opcode->info.name;

	*values = (struct exg_values){"", .general = 1, .rax = 1, .rcx = 1, .rdx = 1, .last = 1};
	if (exg_subject_uses_file(subject, EXG_FILE_VECTOR) ||
	    exg_subject_uses_file(subject, EXG_FILE_MMX))
		set_vectors(values, number_in(subject, ONE));
	EXG_EACH_OF (family, families) {
		if (exg_matches(family->mnemonics, subject->mnemonic)) {
			set_vectors(values, number_in(subject, family->number));
			values->general = family->number != ZERO;
			values->drifts = family->drifts;
			break;
		}
	}
	/* A vector that serves as a mask selects every lane. */
	if (exg_matches("*maskmov* v*gather* kmov*", subject->mnemonic))
		set_vectors(values, UINT64_MAX);
	if (exg_has_quirk(subject, EXG_COUNTS_BY_CL))
		values->rcx = SHIFT_COUNT;
	if (exg_matches("LAR* LSL* VER[RW]?", name))
		values->general = USER_CODE_SELECTOR;
	if (exg_matches("REP_*", name)) {
		values->rcx = REPEAT_COUNT;
		values->word = "count=64";
	}
}

static bool choose_slow(const struct exg_subject *subject, struct exg_values *fast,
                        struct exg_values *slow)
{
	if (exg_matches("sqrt* vsqrt*", subject->mnemonic)) {
		set_vectors(slow, number_in(subject, BELOW_ONE));
		return true;
	}
	if (exg_matches("div[ps][sd] vdiv*", subject->mnemonic)) {
		slow->vector = number_in(subject, INEXACT);
		slow->last = number_in(subject, BELOW_ONE);
		slow->chained = number_in(subject, INEXACT_ROOT);
		slow->drifts = true;
		/* Each division by BELOW_ONE gives the next number, and 16 bits have too few. */
		if (exg_matches("*[ps]h *bf16", subject->mnemonic))
			slow->lasting_divisor = number_in(subject, ONE);
		return true;
	}
	EXG_EACH_OF (division, slow_divisions) {
		if (exg_subject_is(subject, division->opcodes)) {
			fast->rdx = 0;
			slow->general = slow->last = division->divisor;
			slow->rdx = division->rdx;
			slow->rax = division->rax;
			return true;
		}
	}
	return false;
}

bool exg_values_of(const struct exg_subject *subject, struct exg_values *usual,
                   struct exg_values *slow)
{
	choose_usual(subject, usual);
	*slow = *usual;
	if (!choose_slow(subject, usual, slow))
		return false;
	usual->word = "fast";
	slow->word = "slow";
	return true;
}

static uint64_t general_value(const struct exg_subject *subject, const struct exg_values *values,
                              const struct exg_register_operand *operand)
{
	/* Sources lie at the start of the page, other pointers above them, the stack on top. */
	const uint64_t elsewhere = EXG_SCRATCH_ADDRESS + 0x600, stack = EXG_SCRATCH_ADDRESS + 0xa00;
	unsigned index = operand->fixed_index;

	if (exg_is_address(operand) && !exg_has_trait(subject, EXG_ADDRESS_ONLY))
		return operand->role == EXG_USE_BASE ? EXG_SCRATCH_ADDRESS : 0;
	if (!exg_is_implicit(operand)) {
		if (exg_has_quirk(subject, EXG_POINTER_OPERAND))
			return elsewhere;
		return subject->quirks.zeros == ~0u ? 0 : values->general;
	}
	if (subject->quirks.zeros >> index & 1)
		return 0;
	if (subject->quirks.pointers >> index & 1) {
		if (index == EXG_RSP || index == EXG_RBP)
			return stack;
		return index == EXG_RSI ? EXG_SCRATCH_ADDRESS : elsewhere;
	}
	if (index == EXG_RAX || index == EXG_RDX)
		return index == EXG_RAX ? values->rax : values->rdx;
	return index == EXG_RCX ? values->rcx : values->general;
}

static bool is_last_source(const struct exg_subject *subject,
                           const struct exg_register_operand *operand)
{
	for (unsigned i = 0; i < subject->opcode->register_count; i++)
		if (subject->opcode->registers[i].use > operand->use)
			return false;
	return true;
}

uint64_t exg_operand_value(const struct exg_subject *subject, const struct exg_values *values,
                           const struct exg_register_operand *operand)
{
	if (operand->file == EXG_FILE_GENERAL)
		return general_value(subject, values, operand);
	if (operand->file == EXG_FILE_MASK)
		return UINT64_MAX;
	if (operand->role == EXG_USE_INDEX)
		return 0;
	return is_last_source(subject, operand) ? values->last : values->vector;
}
