#include "gen/refusals.h"

#include "gen/patterns.h"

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

static const char tile_opcodes[] = "LDTILECFG STTILECFG TILE* TDP* TCMM* TCVT* TMMULT* TCONJ* "
				   "TTRANSPOSE* TT[CDM]* T2RPN*";

/* SIGILL tells of most missing instructions. These would run as another one, or are whole
 * families that no run need try. The first match counts. */
static const struct {
	const char *opcodes, *feature;
} features[] = {
	{"LZCNT*", "lzcnt"},
	{"TZCNT*", "bmi"},
	{"PREFETCH PREFETCHW", "prfchw"},
	{"PREFETCHWT1", "prefetchwt1"},
	{"PREFETCHIT?", "prefetchi"},
	{"PREFETCHRST2 MOVRS* VMOVRS*", "movrs"},
	{"CLDEMOTE", "cldemote"},
	{"CLFLUSHOPT", "clflushopt"},
	{"CLWB", "clwb"},
	{"CLZERO*", "clzero"},
	{"MONITORX*", "mwaitx"},
	{"TPAUSE UMWAIT UMONITOR*", "waitpkg"},
	{"RDPID*", "rdpid"},
	{"PTWRITE*", "ptwrite"},
	{"CLUI STUI TESTUI", "uintr"},
	{"XSUSLDTRK XRESLDTRK", "tsxldtrk"},
	{"SERIALIZE", "serialize"},
	{"AES*KL ENCODEKEY*", "kl"},
	{"MOVNTS[SD] EXTRQ* INSERTQ*", "sse4a"},
	{"VF*[PS][SD]4*", "fma4"},
	{"VPERMIL2P*", "xop"},
	{"V4F* VP4DP* VEXP2* VRCP28* VRSQRT28* V*PF[01]*", "avx512er"},
	{tile_opcodes, "amx-tile"},
};

const char *exg_refusal(const struct exg_tested *tested)
{
	const struct exg_opcode_info *info = &tested->info;

	for (size_t i = 0; i < EXG_COUNT(refusals); i++)
		if (exg_matches(refusals[i].opcodes, info->name))
			return refusals[i].reason;
	if (!tested->valid_in_64_bit_mode)
		return not_64_bit;
	if (info->call || info->returns)
		return "control-flow: a call and its return cannot be timed apart";
	if (info->branch && exg_tested_operand(tested, EXG_ROLE_BRANCH_TARGET) < 0)
		return "control-flow: an indirect or far jump";
	if (exg_matches(tile_opcodes, info->name) &&
	    exg_target_has_feature(tested->target, "amx-tile"))
		return "system-state: needs tile registers, which the worker does not set up";
	return NULL;
}

/* Families of EVEX instructions, by mnemonic. The first match counts. */
static const struct {
	const char *mnemonics, *feature;
} evex_features[] = {
	{"vcvtph2ps vcvtps2ph", "avx512f"},
	{"vcvtne*bf16* vdpbf16ps", "avx512bf16"},
	{"vpdpbusd* vpdpwssd*", "avx512vnni"},
	{"v*bf16* vcvt*[bh]f8* vcvt*ibs vcvt*iubs vcvtt*s vcvtt*s[xy] vcvt2ps2phx vminmax* v*comx* "
         "vdpphps vpdp* vmpsadbw",
         "avx10.2"},
	{"v*[ps]h v*2ph[xyz]* v*2sh[lq] vfpclassph? vcvt[ps]h2* vcvtt[ps]h2* vmovw", "avx512fp16"},
	{"vp2intersect*", "avx512vp2intersect"},
	{"*", "avx512f"},
};

static const char *evex_feature(const char *mnemonic)
{
	size_t row = 0;

	while (!exg_matches(evex_features[row].mnemonics, mnemonic))
		row++;
	return evex_features[row].feature;
}

const char *exg_needed_feature(const struct exg_tested *tested)
{
	const char *name = tested->info.name;
	bool vector = exg_tested_uses_file(tested, EXG_FILE_VECTOR);
	bool mask = exg_tested_uses_file(tested, EXG_FILE_MASK);

	/* APX gave EVEX forms to instructions that are not vector ones. */
	if (tested->encoding == EXG_REX2 ||
	    (tested->encoding == EXG_EVEX && (name[0] != 'V' || exg_matches("*_EVEX", name))))
		return "egpr";
	for (size_t i = 0; i < EXG_COUNT(features); i++)
		if (exg_matches(features[i].opcodes, name))
			return features[i].feature;
	if (tested->encoding == EXG_EVEX || mask)
		return evex_feature(tested->mnemonic);
	if (tested->encoding == EXG_XOP)
		return vector ? "xop" : exg_matches("*LWP*", name) ? "lwp" : "tbm";
	return tested->encoding == EXG_VEX && vector ? "avx" : NULL;
}
