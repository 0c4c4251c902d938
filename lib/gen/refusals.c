#include "gen/refusals.h"

#include "isa/patterns.h"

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
	if (exg_opcode_uses_tiles(info->name) && exg_target_has_feature(tested->target, "amx-tile"))
		return "system-state: needs tile registers, which the worker does not set up";
	return NULL;
}
