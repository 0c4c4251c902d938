#include <string.h>

#include "base/layout.h"
#include "gen/builders.h"
#include "gen/patterns.h"
#include "gen/seating.h"

enum { STACK_DEPTH = 8, COPIES = 7 };

enum result { NOTHING, TO_ST0, TO_STI, TO_FLAGS };

/* What an instruction does to the register stack. The first match counts. */
static const struct effect {
	const char *opcodes;
	int spoils; /* how many values on top it changes or pops */
	int leaves; /* how many stand in their place afterwards */
	enum result result;
	bool no_chain; /* repeated on its own result, it would leave its usual range */
} effects[] = {
	{"F2XM1 FSCALE FPREM FPREM1", 1, 1, TO_ST0, true},
	{"ABS_F CHS_F SQRT_F FRNDINT FSIN FCOS CMOV*_F", 1, 1, TO_ST0, false},
	{"COM_FIr UCOM_FIr", 0, 0, TO_FLAGS, false},
	{"COM_FST0r UCOM_Fr TST_F XAM_F FCOM??m FICOM??m ST_F??m IST_F??m", 0, 0, NOTHING, false},
	{"COMP_FST0r UCOM_FPr *COM_FIPr FCOMP??m FICOMP??m ST_FP* IST_FP* ISTT_FP* FBSTPm FFREEP",
         1, 0, NOTHING, false},
	{"FCOMPP UCOM_FPPr", 2, 0, NOTHING, false},
	{"LD_F* ILD_F* FLDL* FLDPI FBLDm", 0, 1, NOTHING, false},
	{"FPTAN FSINCOS FXTRACT", 1, 2, NOTHING, false},
	{"FPATAN FYL2X FYL2XP1", 2, 1, NOTHING, false},
	{"ST_Frr XCH_F", 0, 0, TO_STI, true},
	{"FFREE", 0, 0, NOTHING, false},
	{"*_FPrST0", 1, 0, TO_STI, false},
	{"*_FrST0", 0, 0, TO_STI, false},
	{"*_FST0r *_F??m *_FI??m", 1, 1, TO_ST0, false},
};

/* The instruction that takes a value back the other way through memory. */
static const struct {
	const char *opcodes, *twin;
} round_trips[] = {
	{"LD_F32m", "fstps"},   {"LD_F64m", "fstpl"},   {"LD_F80m", "fstpt"},
	{"ILD_F16m", "fistps"}, {"ILD_F32m", "fistpl"}, {"ILD_F64m", "fistpll"},
	{"ST_F*32m", "flds"},   {"ST_F*64m", "fldl"},   {"ST_FP80m", "fldt"},
	{"IST*16m", "filds"},   {"IST*32m", "fildl"},   {"IST*64m", "fildll"},
};

static const char zero[] = "00000000000000000000", one[] = "3fff8000000000000000",
		  below_one[] = "3ffeffffffffffffffff", ragged[] = "3fff9e06521462cfdb8d",
		  ragged_quarter[] = "3ffd9e06521462cfdb8d";

struct x87 {
	struct exg_draft draft;
	const struct effect *effect;
	int depth;
};

static bool is(const struct exg_subject *subject, const char *patterns)
{
	return exg_matches(patterns, subject->info.name);
}

static const char *register_value(const struct exg_draft *draft, int position)
{
	const struct exg_subject *subject = draft->subject;
	bool slow = strcmp(draft->variant->word, "slow") == 0;

	if (is(subject, "F2XM1 FSIN* FCOS FP[AT]* FPREM* FYL2X* FSCALE FXTRACT"))
		return ragged_quarter;
	if (is(subject, "ADD_* SUB_* SUBR_*"))
		return zero;
	if (!slow)
		return one;
	/* A divisor just below one lets a quotient be divided again and again. */
	return position == 0 && is(subject, "DIV_FST0r DIV*m DIVR_FrST0") ? ragged : below_one;
}

static uint64_t memory_value(const struct exg_draft *draft)
{
	const struct exg_subject *subject = draft->subject;
	bool slow = strcmp(draft->variant->word, "slow") == 0;

	if (is(subject, "*I*m FBLDm LD_F80m") && !is(subject, "DIV_F??m DIVR_F??m"))
		return subject->memory_bytes == 10 ? 0 : 1;
	if (subject->memory_bytes == 4)
		return slow ? 0x3f7fffff : 0x3f800000;
	return slow ? 0x3fefffffffffffff : 0x3ff0000000000000;
}

static void start(struct x87 *x87, const struct exg_subject *subject,
                  const struct exg_variant *variant, enum exg_mode mode)
{
	struct exg_draft *draft = &x87->draft;

	exg_draft_start(draft, subject, variant, mode);
	/* Room for the copies that breakers push, and for results. */
	x87->depth = x87->effect->spoils || x87->effect->leaves ? STACK_DEPTH - 3 : STACK_DEPTH;
	if (x87->effect->result == TO_STI && x87->effect->spoils)
		x87->depth = STACK_DEPTH - 1;
	if (mode == EXG_LATENCY)
		x87->depth = 2;
	for (int position = 0; position < x87->depth; position++)
		exg_buffer_printf(&draft->annotations, "# LLVM-EXEGESIS-DEFREG ST%d %s\n", position,
		                  register_value(draft, position));
	if (subject->info.memory_operand >= 0) {
		exg_draft_define(draft, (struct exg_place){EXG_FILE_GENERAL, EXG_RSI},
		                 EXG_SCRATCH_ADDRESS);
		exg_draft_define_memory(draft, memory_value(draft));
	}
}

static void add_subject(struct x87 *x87, unsigned position, int offset)
{
	const struct exg_subject *subject = x87->draft.subject;
	struct exg_inst inst = subject->sample;

	if (subject->info.memory_operand >= 0)
		inst.operands[subject->info.memory_operand + EXG_MEM_DISP].value = offset;
	else if (inst.operand_count)
		inst.operands[0].value = exg_register_part(EXG_FILE_X87, position, 80);
	exg_draft_inst(&x87->draft, &inst);
}

static void add_breaker(struct x87 *x87, const char *mnemonic, int position)
{
	exg_draft_line(&x87->draft, "%s %%st(%d)", mnemonic, position);
	x87->draft.breakers++;
}

/* Each copy works on values pushed for it, and its results are popped. */
static void build_copies(struct x87 *x87)
{
	const struct effect *effect = x87->effect;
	bool rotates = effect->result == TO_STI;

	for (int copy = 0; copy < (rotates ? x87->depth - 1 : COPIES); copy++) {
		for (int i = 0; i < effect->spoils; i++)
			add_breaker(x87, "fld", 0);
		add_subject(x87,
		            (unsigned)(rotates ? 1 + effect->spoils + copy : 1 + effect->spoils),
		            copy * exg_address_stride(x87->draft.subject));
		for (int i = 0; i < effect->leaves; i++)
			add_breaker(x87, "fstp", 0);
	}
	/* Seven registers may be too few for the latency of an operation that reads them. */
	x87->draft.upper = x87->draft.mode != EXG_UOPS && rotates;
}

static struct x87 *start_chain(struct x87 *x87, const char *src, const char *dst, bool upper)
{
	start(x87, x87->draft.subject, x87->draft.variant, EXG_LATENCY);
	x87->draft.src = src;
	x87->draft.dst = dst;
	x87->draft.upper = upper;
	return x87;
}

static void build_round_trip(struct x87 *x87, struct exg_output *output)
{
	const struct exg_subject *subject = x87->draft.subject;

	for (size_t i = 0; i < EXG_COUNT(round_trips); i++) {
		if (!is(subject, round_trips[i].opcodes))
			continue;
		start_chain(x87, subject->loads ? "mem" : "st0", subject->loads ? "st0" : "mem",
		            true);
		add_subject(x87, 0, 0);
		if (subject->stores && !x87->effect->spoils)
			add_breaker(x87, "fstp", 0);
		exg_draft_line(&x87->draft, "%s (%%rsi)", round_trips[i].twin);
		exg_output_draft(output, &x87->draft);
	}
}

/* The closing instruction, where there is one, cannot be timed apart. */
static void build_chain(struct x87 *x87, const char *src, const char *dst, const char *closing,
                        struct exg_output *output)
{
	start_chain(x87, src, dst, closing != NULL);
	if (x87->effect->result == TO_STI && x87->effect->spoils)
		add_breaker(x87, "fld", 1);
	add_subject(x87, 1, 0);
	if (closing)
		exg_draft_line(&x87->draft, "%s", closing);
	else if (x87->effect->result == TO_ST0 || x87->effect->spoils)
		exg_buffer_puts(&x87->draft.cut, "fstp %st(0); fld %st(0)");
	else
		exg_buffer_puts(&x87->draft.cut, "fst %st(1)");
	exg_output_draft(output, &x87->draft);
}

static void build_chains(struct x87 *x87, struct exg_output *output)
{
	const struct exg_subject *subject = x87->draft.subject;
	bool has_register = exg_subject_operand(subject, EXG_ROLE_REGISTER) >= 0;

	build_round_trip(x87, output);
	if (x87->effect->no_chain)
		return;
	if (x87->effect->result == TO_ST0) {
		build_chain(x87, "st0", "st0", NULL, output);
		if (has_register)
			build_chain(x87, "src1", "st0", "fxch", output);
		if (is(subject, "CMOV*"))
			build_chain(x87, "flags", "st0", "fucomi %st(1), %st", output);
	} else if (x87->effect->result == TO_STI) {
		build_chain(x87, "src1", "sti", NULL, output);
		if (!x87->effect->spoils)
			build_chain(x87, "st0", "sti", "fxch", output);
	} else if (x87->effect->result == TO_FLAGS) {
		build_chain(x87, "st0", "flags", "fcmovb %st(1), %st", output);
	}
}

static const struct effect *effect_of(const struct exg_subject *subject)
{
	for (size_t i = 0; i < EXG_COUNT(effects); i++)
		if (is(subject, effects[i].opcodes))
			return &effects[i];
	return NULL;
}

bool exg_build_x87(const struct exg_subject *subject, enum exg_mode mode, struct exg_output *output)
{
	static const struct exg_variant plain[] = {{.word = ""}},
					by_value[] = {{.word = "fast"}, {.word = "slow"}};
	struct x87 x87 = {.effect = subject->mnemonic[0] == 'f' ? effect_of(subject) : NULL};
	/* An integer divisor other than one would soon take a chain out of range. */
	bool depends_on_values = is(subject, "SQRT_F DIV_F[!I]* DIVR_F[!I]*");

	if (!x87.effect)
		return false;
	for (size_t i = 0; i < (depends_on_values ? EXG_COUNT(by_value) : 1); i++) {
		x87.draft.subject = subject;
		x87.draft.variant = depends_on_values ? &by_value[i] : plain;
		if (mode == EXG_LATENCY) {
			build_chains(&x87, output);
			continue;
		}
		start(&x87, subject, x87.draft.variant, mode);
		build_copies(&x87);
		exg_output_draft(output, &x87.draft);
	}
	return true;
}
