/* What can be learnt of an opcode by encoding and printing one instance, and why it may get no
 * snippet. */
#include "gen/subject.h"

/* Immediates for which the usual choice would ignore a source or spoil the values. */
static const struct {
	const char *opcodes;
	int64_t value;
} special_immediates[] = {
	{"DPPS* VDPPS*", 0xff}, {"DPPD* VDPPD*", 0x33},  {"VPTERNLOG*", 0x96},
	{"VPERM2[FI]*", 0x21},  {"VFIXUPIMM* ENTER", 0},
};

/* How many bytes change with the operand. */
static unsigned immediate_bytes(struct exg_subject *subject, unsigned at,
                                const struct exg_buffer *zero)
{
	struct exg_inst ones = subject->sample;
	EXG_SCOPED(buffer) bytes = {0};
	unsigned changed = 0;

	ones.operands[at].value = 0x0101010101010101;
	exg_inst_encode(subject->target, &ones, &bytes);
	for (size_t i = 0; i < bytes.length && i < zero->length; i++)
		changed += bytes.data[i] != zero->data[i];
	return changed;
}

/* One that needs the field's whole width. A shift by 1 would be another instruction. */
static int64_t immediate_for(const struct exg_subject *subject, unsigned bytes)
{
	const struct exg_opcode_info *info = &subject->opcode->info;

	EXG_EACH_OF (immediate, special_immediates)
		if (exg_matches(immediate->opcodes, info->name))
			return immediate->value;
	if (bytes > 1)
		return bytes == 2 ? 0x1234 : bytes == 4 ? 0x12345 : 0x123456789abcdef;
	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_REGISTER &&
		    exg_register_describe((unsigned)subject->sample.operands[i].value).file !=
		            EXG_FILE_GENERAL)
			return 1;
	return 2;
}

static void choose_immediates(struct exg_subject *subject, const struct exg_buffer *zero)
{
	struct exg_inst chosen = subject->sample;

	for (unsigned i = 0; i < chosen.operand_count; i++)
		if (subject->opcode->info.operands[i].role == EXG_ROLE_IMMEDIATE)
			chosen.operands[i].value =
				immediate_for(subject, immediate_bytes(subject, i, zero));
	subject->sample = chosen;
}

/* 64-bit mode gives the bytes of the instructions that it dropped to others, or to none. */
static bool decodes_as_itself(const struct exg_subject *subject, const struct exg_buffer *bytes)
{
	struct exg_inst decoded = {0};
	EXG_SCOPED(buffer) mnemonic = {0};
	size_t at = 0, size = 1;

	for (; size && at < bytes->length; at += size)
		size = exg_inst_decode(subject->target, bytes->data + at, bytes->length - at,
		                       &decoded, NULL);
	if (size == 0)
		return false;
	if (decoded.opcode == subject->sample.opcode)
		return true;
	exg_add_mnemonic(subject->target, &decoded, false, &mnemonic);
	return exg_equal(mnemonic.data, subject->mnemonic);
}

static const char not_64_bit[] = "unsupported: not valid in 64-bit mode";

static const struct {
	const char *opcodes, *reason;
} refusals[] = {
	{"*_PREFIX", "pseudo: a prefix, not an instruction"},
	{"JMP_2 JCC_2 MOV*ao16 MOV*o16a MOVDIR64B16 UMONITOR16 LEAVE INC*_alt DEC*_alt",
         not_64_bit},
	{"CLAC STAC CLGI STGI CLI STI CLTS CLRSSBSY SETSSBSY WRUSS* ENCL[SV] ENQCMDS* ERET[SU] "
         "GETSEC HLT HRESET IN[1368]*r[ir] INS[BWL] OUT* INV* L[GIL]DT* LKGS* LMSW* LOADIWKEY LTR? "
         "MONITOR[36]* MWAITrr MOV*[cd]r MOV*r[cd] PBNDKB PCONFIG PSMASH PVALIDATE* RDMSR* WRMSR* "
         "RMP* RSM SEAM* SKINIT SWAPGS SYSEXIT* SYSRET* TDCALL TLBSYNC VMCALL VMMCALL VMCLEAR* "
         "VMFUNC VMLAUNCH VMLOAD* VMPTR* VMREAD* VMRESUME VMRUN* VMSAVE* VMWRITE* VMXO* WBINVD "
         "WBNOINVD XRSTORS* XSAVES* XSETBV",
         "privileged: only the kernel or a hypervisor may run it"},
	{"S[GIL]DT* SMSW* STR[136m]*",
         "privileged: current kernels forbid it in user mode, and emulate it"},
	{"RDPMC U[RW][DR]MSR* ENCLU ENQCMD* SENDUIPI",
         "privileged: runs only after the kernel has set it up"},
	{"SYSCALL SYSENTER INT INT3", "control-flow: enters the kernel"},
	{"TRAP UD[12]* UDB", "control-flow: always traps"},
	{"XBEGIN* XEND", "control-flow: begins or ends a transaction"},
	{"UIRET JMPABS*", "control-flow: leaves the snippet"},
	{"POPFS* LFS* LSS* WRFSBASE", "system-state: would change the thread's fs or ss segment"},
	{"MWAITXrrr", "system-state: sleeps until it is woken"},
	{"RDSSP* INCSSP* RSTORSSP SAVEPREVSSP WRSS*",
         "system-state: needs a shadow stack, which the worker does not have"},
	{"XCRYPT* XSHA* XSTORE MONTMUL", "unsupported: needs VIA PadLock"},
};

static const char *refusal(const struct exg_subject *subject, bool valid_in_64_bit_mode)
{
	static char lacking[96];
	const struct exg_opcode_info *info = &subject->opcode->info;

	EXG_EACH_OF (refusal, refusals)
		if (exg_matches(refusal->opcodes, info->name))
			return refusal->reason;
	if (!valid_in_64_bit_mode)
		return not_64_bit;
	if (info->call || info->returns)
		return "control-flow: a call and its return cannot be timed apart";
	if (info->branch &&
	    exg_operand_with_role(&subject->opcode->info, EXG_ROLE_BRANCH_TARGET) < 0)
		return "control-flow: an indirect or far jump";
	if (exg_opcode_uses_tiles(info->name) &&
	    exg_target_has_feature(subject->target, "amx-tile"))
		return "system-state: needs tile registers, which the worker does not set up";
	for (size_t i = 0; i < subject->needs.count; i++) {
		if (!exg_target_has_feature(subject->target, subject->needs.names[i])) {
			snprintf(lacking, sizeof lacking, "unsupported: needs %s",
			         subject->needs.names[i]);
			return lacking;
		}
	}
	return NULL;
}

const char *exg_subject_describe(struct exg_subject *subject, struct exg_target *target,
                                 unsigned number)
{
	const struct exg_opcode *opcode = exg_opcode_get(number);
	const bool addressed = opcode->info.memory_operand >= 0 || opcode->offset_operand >= 0 ||
	                       opcode->traits & EXG_STACK;
	EXG_SCOPED(buffer) bytes = {0}, mnemonic = {0};

	*subject = (struct exg_subject){target, opcode, .sample.opcode = number};
	if (!opcode->info.pseudo)
		exg_example_operands(&opcode->info, &subject->sample);
	if (!exg_inst_encode(target, &subject->sample, &bytes))
		return "pseudo: it has no encoding";
	subject->loads = addressed && (opcode->loads || opcode->traits & EXG_PREFETCH);
	subject->stores = addressed && opcode->stores;
	choose_immediates(subject, &bytes);
	exg_add_mnemonic(target, &subject->sample, false, &mnemonic);
	snprintf(subject->mnemonic, sizeof subject->mnemonic, "%s", mnemonic.data);
	subject->encoding = exg_encoding_of(bytes.data, bytes.length);
	subject->needs = exg_features_of(target, &subject->sample, bytes.data, bytes.length);
	exg_buffer_clear(&bytes);
	exg_inst_encode(target, &subject->sample, &bytes);

	const char *reason = refusal(subject, decodes_as_itself(subject, &bytes));

	if (!reason)
		subject->quirks = exg_quirks_of(opcode->info.name);
	return reason;
}

bool exg_subject_is(const struct exg_subject *subject, const char *patterns)
{
	return exg_matches(patterns, subject->opcode->info.name);
}

bool exg_subject_uses_file(const struct exg_subject *subject, enum exg_file file)
{
	EXG_EACH_REGISTER (operand, subject->opcode)
		if (operand->file == file)
			return true;
	return false;
}
