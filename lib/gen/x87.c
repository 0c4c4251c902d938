#include "base/layout.h"
#include "gen/draft.h"

enum { STACK_DEPTH = 8, COPIES = 7 };

#define ARITHMETIC(form)                                                                           \
	"ADD_" form " SUB_" form " SUBR_" form " MUL_" form " DIV_" form " DIVR_" form
#define PLAIN_COMPARISONS "COM_FST0r UCOM_Fr TST_F XAM_F FCOM??m FICOM??m"
#define UNARY "ABS_F CHS_F SQRT_F FRNDINT FSIN FCOS FSCALE FPREM FPREM1"

/* What an instruction does to the register stack. */
static const struct stack_effect {
	const char *opcodes;
	int spoils;      /* how many values on top it changes or pops */
	int leaves;      /* how many stand in their place afterwards */
	bool writes_sti; /* it changes the register that it names */
} effects[] = {
	{UNARY " F2XM1 CMOV*_F " ARITHMETIC("FST0r") " " ARITHMETIC("F*m"), 1, 1, false},
	{PLAIN_COMPARISONS " COM_FIr UCOM_FIr ST_F??m IST_F??m FFREE", 0, 0, false},
	{"COMP_FST0r UCOM_FPr *COM_FIPr FCOMP??m FICOMP??m ST_FP* IST_FP* ISTT_FP* FBSTPm", 1, 0,
         false},
	{"FCOMPP UCOM_FPPr", 2, 0, false},
	{"FFREEP", 1, 0, true},
	{"LD_F* ILD_F* FLDL[2GN]* FLDPI FBLDm", 0, 1, false},
	{"FPTAN FSINCOS FXTRACT", 1, 2, false},
	{"FPATAN FYL2X FYL2XP1", 2, 1, false},
	{"ST_Frr XCH_F " ARITHMETIC("FrST0"), 0, 0, true},
	{ARITHMETIC("FPrST0"), 1, 0, true},
};

/* Chains, with st(1) as the named register. What closes one cannot be timed apart, so it makes
 * the value an upper bound; a chain that closes by itself has a cut instead. */
static const struct x87_chain {
	const char *opcodes, *src, *dst;
	const char *closing, *cut;
	bool refill; /* a breaker pushes st(1) again, after the instruction has popped */
} chains[] = {
	{UNARY " CMOV*_F " ARITHMETIC("FST0r") " " ARITHMETIC("F*m"), "st0", "st0",
         .cut = "fstp %st(0); fld %st(0)"},
	{"CMOV*_F " ARITHMETIC("FST0r"), "src1", "st0", .closing = "fxch"},
	{"CMOV*_F", "flags", "st0", .closing = "fucomi %st(1), %st"},
	{ARITHMETIC("FrST0"), "src1", "sti", .cut = "fst %st(1)"},
	{"ST_Frr " ARITHMETIC("FrST0"), "st0", "sti", .closing = "fxch"},
	{ARITHMETIC("FPrST0"), "src1", "sti", .cut = "fst %st(1)", .refill = true},
	{"XCH_F", "src1", "st0", .closing = ""},
	{"LD_Frr", "src1", "st0", .closing = "fstp %st(2)"},
	{"COM_FIr UCOM_FIr", "st0", "flags", .closing = "fcmovb %st(1), %st"},
	{"*COM_FIPr", "st0", "flags", .closing = "fld %st(0)\nfcmovb %st(1), %st"},
	{PLAIN_COMPARISONS, "st0", "fpsw", .closing = "fnstsw %ax\nsahf\nfcmovb %st(1), %st"},
	{ARITHMETIC("F*m"), "addr", "st0", .closing = "fucomi %st(1), %st\ncmovbq %rsi, %rsi"},
	{"LD_F*m ILD_F* FBLDm", "addr", "st0", .closing = "fucomip %st(1), %st\ncmovbq %rsi, %rsi"},
	{"LD_F32m", "mem", "st0", .closing = "fstps (%rsi)"},
	{"LD_F64m", "mem", "st0", .closing = "fstpl (%rsi)"},
	{"LD_F80m", "mem", "st0", .closing = "fstpt (%rsi)"},
	{"ILD_F16m", "mem", "st0", .closing = "fistps (%rsi)"},
	{"ILD_F32m", "mem", "st0", .closing = "fistpl (%rsi)"},
	{"ILD_F64m", "mem", "st0", .closing = "fistpll (%rsi)"},
	{"FBLDm", "mem", "st0", .closing = "fbstp (%rsi)"},
	{"ST_F32m", "st0", "mem", .closing = "fstp %st(0)\nflds (%rsi)"},
	{"ST_F64m", "st0", "mem", .closing = "fstp %st(0)\nfldl (%rsi)"},
	{"IST_F16m", "st0", "mem", .closing = "fstp %st(0)\nfilds (%rsi)"},
	{"IST_F32m", "st0", "mem", .closing = "fstp %st(0)\nfildl (%rsi)"},
	{"ST_FP32m", "st0", "mem", .closing = "flds (%rsi)"},
	{"ST_FP64m", "st0", "mem", .closing = "fldl (%rsi)"},
	{"ST_FP80m", "st0", "mem", .closing = "fldt (%rsi)"},
	{"IST*_FP16m", "st0", "mem", .closing = "filds (%rsi)"},
	{"IST*_FP32m", "st0", "mem", .closing = "fildl (%rsi)"},
	{"IST*_FP64m", "st0", "mem", .closing = "fildll (%rsi)"},
	{"FBSTPm", "st0", "mem", .closing = "fbld (%rsi)"},
};

static const char zero[] = "00000000000000000000", one[] = "3fff8000000000000000",
		  below_one[] = "3ffeffffffffffffffff", inexact[] = "3fff9e06521462cfdb8d",
		  inexact_quarter[] = "3ffd9e06521462cfdb8d";

struct x87 {
	struct exg_draft draft;
	const struct stack_effect *effect;
	int depth;
};

static bool is_slow(const struct exg_variant *variant)
{
	return exg_equal(variant->word, "slow");
}

static const char *register_value(const struct exg_draft *draft, int position)
{
	const struct exg_subject *subject = draft->subject;
	bool slow = is_slow(draft->variant);

	if (position == 1 && exg_subject_is(subject, "FPREM*"))
		return one;
	if (exg_subject_is(subject, "F2XM1 FSIN* FCOS FP[AT]* FPREM* FYL2X* FSCALE FXTRACT"))
		return inexact_quarter;
	if (exg_subject_is(subject, "ADD_* SUB_* SUBR_*"))
		return zero;
	if (!slow)
		return one;
	/* A divisor just below one lets a quotient be divided again and again. */
	return position == 0 && exg_subject_is(subject, "DIV_FST0r DIV*m DIVR_FrST0 DIVR_FPrST0")
	               ? inexact
	               : below_one;
}

static uint64_t memory_value(const struct exg_draft *draft)
{
	const struct exg_subject *subject = draft->subject;
	bool slow = is_slow(draft->variant);

	if (exg_subject_is(subject, "*I*m FBLDm LD_F80m") &&
	    !exg_subject_is(subject, "DIV_F??m DIVR_F??m"))
		return subject->opcode->memory_bytes == 10 ? 0 : 1;
	if (subject->opcode->memory_bytes == 4)
		return slow ? 0x3f7fffff : 0x3f800000;
	return slow ? 0x3fefffffffffffff : 0x3ff0000000000000;
}

/* These can work on their own results, so seven registers can take turns on top. */
static bool takes_turns_on_top(const struct exg_subject *subject)
{
	return exg_subject_is(subject, "ABS_F CHS_F SQRT_F FRNDINT CMOV*_F " ARITHMETIC(
					       "FST0r") " " ARITHMETIC("F*m"));
}

static void start(struct x87 *x87, const struct exg_subject *subject,
                  const struct exg_variant *variant, enum exg_mode mode)
{
	struct exg_draft *draft = &x87->draft;

	exg_draft_start(draft, subject, variant, mode);
	/* Room for the copies that breakers push, and for results. */
	x87->depth = x87->effect->spoils || x87->effect->leaves ? STACK_DEPTH - 3 : STACK_DEPTH;
	if (x87->effect->writes_sti && x87->effect->spoils)
		x87->depth = STACK_DEPTH - 1;
	if (takes_turns_on_top(subject))
		x87->depth = STACK_DEPTH;
	if (mode == EXG_LATENCY)
		x87->depth = 3;
	for (int position = 0; position < x87->depth; position++)
		exg_buffer_printf(&draft->annotations, "# LLVM-EXEGESIS-DEFREG ST%d %s\n", position,
		                  register_value(draft, position));
	if (subject->opcode->info.memory_operand >= 0) {
		exg_draft_define(draft, (struct exg_place){EXG_FILE_GENERAL, EXG_RSI},
		                 EXG_SCRATCH_ADDRESS);
		exg_draft_define_memory(draft, memory_value(draft));
	}
}

static void add_instance(struct x87 *x87, unsigned position, int offset)
{
	const struct exg_subject *subject = x87->draft.subject;
	struct exg_inst inst = subject->sample;

	if (subject->opcode->info.memory_operand >= 0)
		inst.operands[subject->opcode->info.memory_operand + EXG_MEM_DISP].value = offset;
	else if (inst.operand_count)
		inst.operands[0].value = exg_register_part(EXG_FILE_X87, position, 80);
	exg_draft_inst(&x87->draft, &inst);
}

static void add_breaker(struct x87 *x87, const char *mnemonic, int position)
{
	exg_draft_line(&x87->draft, "%s %%st(%d)", mnemonic, position);
	x87->draft.breakers++;
}

static void build_turns(struct x87 *x87)
{
	for (int position = 2; position < STACK_DEPTH; position++) {
		add_instance(x87, 1, position * exg_address_stride(x87->draft.subject));
		add_breaker(x87, "fxch", position);
	}
	x87->draft.upper = x87->draft.mode != EXG_UOPS;
}

/* Each copy works on values pushed for it, and its results are popped. */
static void build_copies(struct x87 *x87)
{
	const struct stack_effect *effect = x87->effect;
	bool rotates = effect->writes_sti;

	for (int copy = 0; copy < (rotates ? x87->depth - 1 : COPIES); copy++) {
		for (int i = 0; i < effect->spoils; i++)
			add_breaker(x87, "fld", 0);
		add_instance(x87,
		             (unsigned)(rotates ? 1 + effect->spoils + copy : 1 + effect->spoils),
		             copy * exg_address_stride(x87->draft.subject));
		for (int i = 0; i < effect->leaves; i++)
			add_breaker(x87, "fstp", 0);
		/* The rest must keep the stack level, so each push or pop there has its opposite.
		 */
		for (int i = 0; i < effect->spoils || i < effect->leaves; i++)
			exg_buffer_put_item(&x87->draft.rest, "; ", "fld %st(0); fstp %st(0)");
	}
	/* Seven registers may be too few for the latency of an operation that reads them. */
	x87->draft.upper = x87->draft.mode != EXG_UOPS && rotates;
}

static void build_chain(struct x87 *x87, const struct x87_chain *chain)
{
	struct exg_draft *draft = &x87->draft;

	draft->src = chain->src;
	draft->dst = chain->dst;
	draft->upper = chain->closing != NULL;
	add_instance(x87, 1, 0);
	if (chain->refill)
		add_breaker(x87, "fld", 1);
	if (chain->closing && *chain->closing)
		exg_draft_line(draft, "%s", chain->closing);
	if (chain->cut)
		exg_buffer_puts(&draft->cut, chain->cut);
}

static void build_variant(struct x87 *x87, const struct exg_subject *subject,
                          const struct exg_variant *variant, enum exg_mode mode,
                          struct exg_output *output)
{
	if (mode != EXG_LATENCY) {
		start(x87, subject, variant, mode);
		if (takes_turns_on_top(subject))
			build_turns(x87);
		else
			build_copies(x87);
		exg_output_draft(output, &x87->draft);
		return;
	}
	EXG_EACH_OF (chain, chains) {
		/* Quotients that divide each other leave the range of numbers, unless they are 1.
		 */
		bool diverges =
			is_slow(variant) && chain->closing && exg_equal(chain->closing, "fxch");

		if (exg_subject_is(subject, chain->opcodes) && !diverges) {
			start(x87, subject, variant, mode);
			build_chain(x87, chain);
			exg_output_draft(output, &x87->draft);
		}
	}
}

bool exg_build_x87(const struct exg_subject *subject, enum exg_mode mode, struct exg_output *output)
{
	static const struct exg_variant plain[] = {{.word = ""}},
					by_value[] = {{.word = "fast"}, {.word = "slow"}};
	struct x87 x87 = {0};
	/* An integer divisor other than one would soon take a chain out of range. */
	bool depends_on_values = exg_subject_is(subject, "SQRT_F DIV_F[!I]* DIVR_F[!I]*");

	EXG_EACH_OF (effect, effects)
		if (!x87.effect && subject->mnemonic[0] == 'f' &&
		    exg_subject_is(subject, effect->opcodes))
			x87.effect = effect;
	if (!x87.effect)
		return false;
	for (size_t i = 0; i < (depends_on_values ? EXG_COUNT(by_value) : 1); i++)
		build_variant(&x87, subject, depends_on_values ? &by_value[i] : plain, mode,
		              output);
	return true;
}
