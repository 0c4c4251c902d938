#include "gen/draft.h"

enum {
	COPIES = 4,
	/* Predictors hold only a few taken branches for each line of code. */
	TAKEN_SPACING = 32,
	CF = 0x1,
	PF = 0x4,
	ZF = 0x40,
	SF = 0x80,
	OF = 0x800,
};

/* The flag that makes each even condition code true. */
static const unsigned deciding_flags[] = {OF, CF, ZF, ZF, SF, PF, SF, ZF};

/* What decides the branches that have no condition code. */
static const struct {
	const char *opcodes;
	uint64_t rcx_taken, rcx_not_taken;
	unsigned flags;
} counted[] = {
	{"J[ER]CXZ", 0, 1, 0},
	{"LOOP LOOPNE", INT64_MAX, 1, 0},
	{"LOOPE", INT64_MAX, 1, ZF},
};

static void add_branch(struct exg_draft *draft, bool taken)
{
	const struct exg_subject *subject = draft->subject;
	int condition = exg_operand_with_role(&subject->opcode->info, EXG_ROLE_CONDITION);
	struct exg_inst inst = subject->sample;
	EXG_SCOPED(buffer) bytes = {0};

	exg_inst_encode(subject->target, &inst, &bytes);

	unsigned padding = taken ? TAKEN_SPACING - (unsigned)bytes.length : 0;

	inst.operands[exg_operand_with_role(&subject->opcode->info, EXG_ROLE_BRANCH_TARGET)].value =
		padding;
	if (condition >= 0)
		inst.operands[condition].value = draft->variant->condition;
	exg_draft_inst(draft, &inst);
	if (padding)
		exg_draft_line(draft, ".fill %u, 1, 0xcc", padding);
}

static void build(const struct exg_subject *subject, const struct exg_variant *variant,
                  enum exg_mode mode, bool taken, struct exg_output *output)
{
	const struct exg_link_end rcx = {.place = {EXG_FILE_GENERAL, EXG_RCX}};
	unsigned flags = taken ? deciding_flags[variant->condition / 2] : 0;
	struct exg_draft draft;

	exg_draft_start(&draft, subject, variant, mode);
	draft.more_words = taken ? "taken" : "not-taken";
	for (size_t i = 0; i < EXG_COUNT(counted); i++) {
		if (exg_subject_is(subject, counted[i].opcodes)) {
			exg_draft_define(&draft, rcx.place,
			                 taken ? counted[i].rcx_taken : counted[i].rcx_not_taken);
			flags = counted[i].flags;
		}
	}
	/* Bit 1 of the flags is always set. */
	exg_buffer_printf(&draft.annotations, "# LLVM-EXEGESIS-DEFREG EFLAGS %x\n", flags | 2);
	for (int copy = 0; copy < COPIES; copy++) {
		add_branch(&draft, taken);
		if (!taken && exg_subject_is(subject, "LOOP*"))
			exg_break(&draft, rcx, 1);
	}
	exg_output_draft(output, &draft);
}

bool exg_build_branch(const struct exg_subject *subject, enum exg_mode mode,
                      struct exg_output *output)
{
	struct exg_variant variants[EXG_MAX_VARIANTS];

	if (!subject->opcode->info.branch)
		return false;
	if (mode == EXG_LATENCY)
		return true;

	unsigned count = exg_variants_of(subject, false, variants);

	for (unsigned i = 0; i < count; i++) {
		build(subject, &variants[i], mode, true, output);
		if (subject->opcode->info.conditional_branch)
			build(subject, &variants[i], mode, false, output);
	}
	return true;
}
