#include "gen/subject.h"

enum {
	RAX = 1 << EXG_RAX,
	RCX = 1 << EXG_RCX,
	RDX = 1 << EXG_RDX,
	RBX = 1 << EXG_RBX,
	RSP = 1 << EXG_RSP,
	RBP = 1 << EXG_RBP,
	RSI = 1 << EXG_RSI,
	RDI = 1 << EXG_RDI,
};

/* An opcode gets every row that names it. */
static const struct {
	const char *opcodes;
	struct exg_quirks quirks;
} rows[] = {
	{"*CL *CL_N[DF]*", {.flags = EXG_COUNTS_BY_CL}},
	{"RC[LR][1368]*", {.flags = EXG_ROTATES_CARRY}},
	{"SAHF", {.flags = EXG_RARE_BREAKERS}},
	{"DIV[1368]* IDIV[1368]*", {.flags = EXG_UNDEFINED_FLAGS | EXG_FIXED_VALUES}},
	{"BT[136]* BT[CRS]* LOCK_BT* RO[LR][1368]* RC[LR][1368]* MUL[1368]* IMUL* ADC* SBB* CMC "
         "RDRAND* RDSEED*",
         {.flags = EXG_WRITES_CARRY}},
	{"ADOX*", {.flags = EXG_WRITES_OVERFLOW}},

	/* Bit offsets, scanned bits and selectors decide the time or the address. */
	{"BT*mr LOCK_BT?_RM* BS[FR][136]* LAR* LSL* VER[RW]?", {.flags = EXG_FIXED_VALUES}},
	{"LAR* LSL* VER[RW]?", {.memory = "0033"}},

	{"XCHG*rr", {.independent = "src1->dst src2->dst2"}},
	{"XCHG*ar", {.independent = "src1->dst ax->ax eax->eax rax->rax"}},
	{"XCHG*rm", {.independent = "src1->dst mem->mem"}},
	{"XADD*rr", {.independent = "src2->dst2"}},
	{"XADD*rm LXADD*", {.independent = "src1->dst"}},

	{"LOCK_* LXADD* *CMPXCHG*[!r] LCMPXCHG* XCHG*rm RC[LR]*m[iC]* BT[CRS]*mr SH[LR]D*mr*",
         {.flags = EXG_SLOW_UPDATE}},
	{"SH[LR]D*CL RC[LR]*[mr][iC]* RO[LR]*mCL S[AH][LR][1368]*mCL CMPXCHG* MOVS[BWLQ] "
         "CMPS[BWLQ]",
         {.flags = EXG_MICROCODED | EXG_RARE_BREAKERS}},
	{"DIV[1368]* IDIV[1368]* LCMPXCHG* LOCK_* REP_* V*GATHER[DQ]* V*SCATTER[DQ]* ENTER LOOP* "
         "ADC*m[ri]* SBB*m[ri]* LODS[BWLQ] STOS[BWLQ] SCAS[BWLQ] XLAT CPUID XGETBV RDPKRUr RDPRU "
         "MUL16? IMUL16?",
         {.flags = EXG_MICROCODED}},

	/* Intel's µop cache holds 18 µops for 32 bytes of code. Copies of these lie closer than
         * that, as no real code does, and would be timed at the pace of the decoders. */
	{"CDQ CDQE CWDE CWD CQO CBW SAHF LAHF CLC STC BSWAP64r BSWAP32r", {.padding = 1}},
	{"XCHG*rr XCHG*ar XADD*rr ADC8i8 SBB8i8 MUL16m IMUL16m", {.padding = 3}},
	{"AD[CD]16[mr]i AND16[mr]i CMP16[mr]i MOV16[mr]i MOV16ri_alt OR16[mr]i S[BU]B16[mr]i "
         "TEST16[mr]i XOR16[mr]i *16i16 IMUL16r[rm]i",
         {.flags = EXG_LENGTH_CHANGING}},

	{"MOV8rm MOV16rm MOV32rm MOV64rm MOV[SZ]X[136]?rm*[862] MOV[AU]P[SD]rm MOVDQ[AU]rm "
         "MOVS[SD]rm "
         "VMOV[AU]P[SD]rm VMOV[AU]P[SD][YZ]rm VMOVDQ[AU]rm VMOVDQ[AU]Yrm VMOVS[SD]rm",
         {.flags = EXG_PLAIN_LOAD}},
	{"MOV32rm MOV64rm", {.flags = EXG_LOADS_POINTER}},
	{"NOOP*", {.flags = EXG_NO_CHAINS}},
	{"PREFETCH* CLFLUSH* CLWB CLDEMOTE V*PF[01]*", {.flags = EXG_NO_CHAINS | EXG_WHOLE_LINES}},
	{"MOVNTI* MOVNT*mr MOVNTS[SD] VMOVNT*mr MMX_MOVNT* MOVDIRI*",
         {.flags = EXG_NO_DATA_CHAIN | EXG_NON_TEMPORAL}},
	{"VGATHER[DQ]* VPGATHER*", {.flags = EXG_NO_DATA_CHAIN}},
	{"MASKMOVDQU* VMASKMOVDQU* MMX_MASKMOVQ*", {.flags = EXG_NON_TEMPORAL, .pointers = RDI}},
	{"MOVDIR64B* UMONITOR*", {.flags = EXG_POINTER_OPERAND | EXG_NO_CHAINS | EXG_WHOLE_LINES}},
	{"CLZERO* MOVDIR64B* CLFLUSH* CLWB", {.flags = EXG_NON_TEMPORAL}},
	{"CLZERO* MONITORX*", {.pointers = RAX, .zeros = RCX | RDX}},
	{"XLAT", {.flags = EXG_FIXED_VALUES | EXG_NO_DATA_CHAIN, .pointers = RBX}},

	{"MOVS[BWLQ] CMPS[BWLQ] SCAS[BWLQ] LODS[BWLQ] STOS[BWLQ] REP_*",
         {.flags = EXG_FIXED_VALUES | EXG_NO_DATA_CHAIN, .pointers = RSI | RDI}},

	{"PUSH* POP[126FGP]* ENTER LEAVE*", {.pointers = RSP}},
	{"PUSH*rmm POP*rmm PUSH2* POP2* PUSHF* POPF* ENTER LEAVE*", {.flags = EXG_NO_CHAINS}},
	{"ENTER LEAVE*", {.flags = EXG_FIXED_VALUES, .pointers = RBP}},
	{"POPF64", {.memory = "0000000000000202"}},
	{"POPF16", {.memory = "0202"}},

	/* Each of these leaves the thread as it found it. */
	{"POPGS* LGS* MOV16sm", {.flags = EXG_NO_CHAINS, .memory = "00"}},
	{"MOV*sr WRGSBASE*", {.flags = EXG_NO_CHAINS | EXG_FIXED_VALUES, .zeros = ~0u}},
	{"MOV*rs MOV16ms", {.flags = EXG_NO_CHAINS}},
	{"WRFSBASE64", {.before = "rdfsbase %rax"}},
	{"WRPKRUr", {.zeros = RCX | RDX, .before = "rdpkru"}},
	{"LDMXCSR VLDMXCSR", {.memory = "00001f80"}},
	{"FLDCW16m", {.memory = "037f"}},
	{"FLDENVm FRSTORm",
         {.memory = "00000000000000000000000000000000000000000000ffff000000000000037f"}},
	{"FXRSTOR*",
         {.memory = "0000000000001f8000000000000000000000000000000000000000000000037f"}},
	{"FLDENVm FRSTORm FSTENVm FSAVEm FXSAVE* FXRSTOR* XSAVE* XRSTOR*",
         {.flags = EXG_NO_CHAINS | EXG_WHOLE_LINES}},
	{"XSAVE* XRSTOR*", {.zeros = RDX, .memory = "00", .note = "the x87 state alone"}},

	{"CPUID RDPKRUr XGETBV RDPRU",
         {.flags = EXG_NO_CHAINS | EXG_FIXED_VALUES, .zeros = RAX | RCX}},
	{"CPUID", {.note = "leaf 0; a hypervisor intercepts it"}},
	{"TPAUSE UMWAIT",
         {.flags = EXG_NO_CHAINS, .zeros = RAX | RDX, .note = "with a deadline already past"}},
};

struct exg_quirks exg_quirks_of(const char *opcode_name)
{
	struct exg_quirks all = {0};

	for (size_t i = 0; i < EXG_COUNT(rows); i++) {
		const struct exg_quirks *row = &rows[i].quirks;

		if (!exg_matches(rows[i].opcodes, opcode_name))
			continue;
		all.flags |= row->flags;
		all.pointers |= row->pointers;
		all.zeros |= row->zeros;
		all.padding += row->padding;
		all.independent = row->independent ? row->independent : all.independent;
		all.memory = row->memory ? row->memory : all.memory;
		all.before = row->before ? row->before : all.before;
		all.note = row->note ? row->note : all.note;
	}
	return all;
}
