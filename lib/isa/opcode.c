/* An opcode's record: LLVM's description of it, and what that leaves out or gets wrong. */
#include "isa/instruction.h"

#include "base/layout.h"

#define BIT(index) (1u << (index))

/* An opcode gets every row that names it. */
static const struct correction {
	const char *opcodes;
	unsigned traits;
	unsigned updates; /* general registers that it reads and writes, listed by LLVM or not */
} corrections[] = {
	{"XOR[1368]* SUB[1368]* XORP* ANDNP* PXOR* PANDN* PSUB* PCMPGT* VXORP* VANDNP* VPXOR* "
         "VPANDN* VPSUB* VPCMPGT* MMX_PXOR* MMX_PANDN* MMX_PSUB* MMX_PCMPGT* KXOR*",
         EXG_ZERO_IDIOM, 0},
	{"PCMPEQ* VPCMPEQ* MMX_PCMPEQ* KXNOR*", EXG_ONES_IDIOM, 0},
	{"SBB[1368]*", EXG_CARRY_IDIOM, 0},
	{"MOV32rr* MOV64rr* MOVZX32rr8 MOVZX64rr8 MOV[AU]P[SD]rr* MOVDQ[AU]rr* VMOV[AU]P[SD]*rr* "
         "VMOVDQ[AU]*rr* MMX_MOVQ64rr*",
         EXG_MOVE, 0},
	{"NOOP*", EXG_NO_OPERATION, 0},
	{"*_PREFIX", EXG_PREFIX, 0},

	{"LEA[136]*", EXG_ADDRESS_ONLY, 0},
	{"PREFETCH*", EXG_PREFETCH, 0},
	{"MOVS[BWLQ] CMPS[BWLQ] SCAS[BWLQ] LODS[BWLQ] STOS[BWLQ] REP_*", EXG_STRING, 0},
	{"LOCK_* LXADD* LCMPXCHG* XCHG*rm", EXG_LOCKED, 0},
	{"VGATHER[DQ]* VPGATHER* VSCATTER[DQ]* VPSCATTER*", EXG_CLEARS_MASK, 0},
	{"VMASKMOV*mr VPMASKMOV*mr VEXTRACT*mr* STOS[BWLQ]", EXG_ONLY_STORES, 0},

	/* Scalar SSE forms keep the rest of their destination; a bit scan of zero keeps it all. */
	{"SQRTS[SD][rm] RCPSS[rm] RSQRTSS[rm] ROUNDS[SD][rm]i CVTSI*2S[SD]r[rm] CVTSD2SSr[rm] "
         "CVTSS2SDr[rm] BS[FR][136]* CMPXCHG*rr",
         EXG_READS_DESTINATION, 0},
	{"CVT*2SS* SQRTSS* RSQRTSS* RCPSS* ROUNDSS* MOVSSrr* VCVT*2SS* VSQRTSS* VRSQRT*SS* "
         "VRCP*SS* VROUNDSS* VRNDSCALESS* VMOVSSrr* VMOVSSZrr*",
         EXG_MERGES_FLOAT, 0},
	{"CVT*2SD* SQRTSD* ROUNDSD* MOVSDrr* VCVT*2SD* VSQRTSD* VRSQRT*SD* VRCP*SD* VROUNDSD* "
         "VRNDSCALESD* VMOVSDrr* VMOVSDZrr*",
         EXG_MERGES_DOUBLE, 0},
	{"CWD CDQ CQO", EXG_KEEPS_RAX, 0},
	{"PUSH* POP[126FGP]* ENTER LEAVE*", EXG_STACK, BIT(EXG_RSP)},
	{"ENTER LEAVE*", 0, BIT(EXG_RBP)},
	{"RET* LRET* IRET* FARCALL* CALL*", 0, BIT(EXG_RSP)},
	{"LOOP*", 0, BIT(EXG_RCX)},
	{"SYSCALL", 0, BIT(EXG_RAX) | BIT(EXG_RCX) | BIT(11)},

	{"CMOV* LOOPE LOOPNE", EXG_TESTS_FLAGS, 0},
	{"CLC STC", EXG_IGNORES_FLAGS | EXG_TESTS_FLAGS, 0},
	/* A shift by zero keeps the flags, and sahf keeps OF. */
	{"*CL *CL_N[DF]* SAHF", EXG_MERGES_FLAGS, 0},
	/* The carry is renamed apart from the other flags, so dec does not cut a chain of adc. */
	{"ADC* SBB* RCL* RCR* CMC", EXG_READS_ONLY_CARRY, 0},
	{"ADCX* BT* CLC STC CMC", EXG_WRITES_ONLY_CARRY, 0},
	{"INC* DEC* LOCK_INC* LOCK_DEC* ADOX*", EXG_KEEPS_CARRY, 0},
};

static const struct {
	const char *opcodes;
	int step;
} stack_steps[] = {
	{"PUSH*16*", -2}, {"PUSH2*", -16}, {"PUSH* CALL64*", -8},
	{"POP*16*", 2},   {"POP2*", 16},   {"POP* RET*", 8},
};

const struct exg_opcode exg_no_opcode = {
	.info = {.name = "", .memory_operand = -1}, .target_operand = -1, .offset_operand = -1};

int exg_operand_with_role(const struct exg_opcode_info *info, enum exg_operand_role role)
{
	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role == role)
			return (int)i;
	return -1;
}

int exg_register_place(int64_t reg)
{
	static const int first[EXG_FILE_COUNT] = {[EXG_FILE_VECTOR] = EXG_PLACE_VECTOR,
	                                          [EXG_FILE_MASK] = EXG_PLACE_MASK,
	                                          [EXG_FILE_MMX] = EXG_PLACE_MMX,
	                                          [EXG_FILE_FLAGS] = EXG_PLACE_FLAGS};
	const struct exg_register part = exg_register_describe((unsigned)reg);
	const int index = (int)part.index;

	if (part.file == EXG_FILE_GENERAL)
		return index < EXG_PLACE_VECTOR ? index : EXG_PLACE_APX + index - EXG_PLACE_VECTOR;
	return first[part.file] ? first[part.file] + index : EXG_NO_PLACE;
}

static struct exg_register first_member(int register_class)
{
	return exg_register_describe(exg_register_class(register_class).members[0]);
}

static struct exg_operand integer(int64_t value)
{
	return (struct exg_operand){EXG_OPERAND_INTEGER, value};
}

static struct exg_operand reg(unsigned number)
{
	return (struct exg_operand){EXG_OPERAND_REGISTER, number};
}

/* Outside a full reference, a memory operand is an absolute address or a string's pointer. */
static struct exg_operand memory_part(const struct exg_opcode_info *info, unsigned at)
{
	int register_class = info->operands[at].register_class;
	int part = info->memory_operand < 0 ? -1 : (int)at - info->memory_operand;

	if (register_class < 0)
		return integer(part < 0 ? EXG_SCRATCH_ADDRESS : part == EXG_MEM_SCALE);

	struct exg_register member = first_member(register_class);

	if (member.file == EXG_FILE_VECTOR)
		return reg(exg_register_part(member.file, 7, member.bits));
	if (member.file == EXG_FILE_SEGMENT || part == EXG_MEM_INDEX)
		return reg(0);

	int next_class = at + 1 < info->operand_count ? info->operands[at + 1].register_class : -1;
	bool source =
		part >= 0 || (next_class >= 0 && first_member(next_class).file == EXG_FILE_SEGMENT);

	return reg(exg_register_part(EXG_FILE_GENERAL, source ? EXG_RSI : EXG_RDI, 64));
}

static struct exg_operand some_register(int register_class, unsigned at)
{
	struct exg_register_class members = exg_register_class(register_class);
	struct exg_register first = first_member(register_class);
	/* Loading es with the null selector harms nothing. */
	unsigned index = first.file == EXG_FILE_SEGMENT ? 0 : 1 + at % 3;
	unsigned chosen = exg_register_part(first.file, index, first.bits);

	return reg(exg_register_class_has(register_class, chosen) ? chosen : members.members[0]);
}

void exg_example_operands(const struct exg_opcode_info *info, struct exg_inst *inst)
{
	inst->operand_count = info->operand_count;
	for (unsigned i = 0; i < info->operand_count; i++) {
		const struct exg_operand_info *operand = &info->operands[i];

		if (operand->tied_to >= 0)
			inst->operands[i] = inst->operands[operand->tied_to];
		else if (operand->role == EXG_ROLE_MEMORY)
			inst->operands[i] = memory_part(info, i);
		else if (operand->role == EXG_ROLE_REGISTER)
			inst->operands[i] = some_register(operand->register_class, i);
		else
			inst->operands[i] = integer(0);
	}
}

static struct exg_register_operand *add_register(struct exg_opcode *opcode,
                                                 struct exg_register part)
{
	struct exg_register_operand *added = &opcode->registers[opcode->register_count++];

	*added = (struct exg_register_operand){.file = part.file,
	                                       .bits = part.bits,
	                                       .use = -1,
	                                       .def = -1,
	                                       .register_class = -1,
	                                       .read_number = EXG_UNLISTED,
	                                       .write_number = EXG_UNLISTED};
	return added;
}

static void add_explicit(struct exg_opcode *opcode, int at, enum exg_use role)
{
	const struct exg_opcode_info *info = &opcode->info;
	const struct exg_operand_info *listed = &info->operands[at];
	const struct exg_register part = first_member(listed->register_class);
	const int def_count = (int)info->def_count;
	struct exg_register_operand *operand = NULL;

	if (part.file == EXG_FILE_NONE || part.file == EXG_FILE_SEGMENT)
		return;
	for (unsigned i = 0; listed->tied_to >= 0 && i < opcode->register_count; i++)
		if (opcode->registers[i].def == listed->tied_to)
			operand = &opcode->registers[i];
	if (!operand)
		operand = add_register(opcode, part);
	operand->role = role;
	if (at < def_count) {
		operand->def = operand->write_number = at;
	} else {
		operand->use = at;
		operand->read_number = at - def_count;
	}
	if (operand->register_class < 0)
		operand->register_class = listed->register_class;
	if (role == EXG_USE_DATA)
		exg_operand_name(info, (unsigned)at, at < def_count ? operand->dst : operand->src);
	else
		strcpy(operand->src, "addr");
}

/* The parts of one register share an operand, named by the widest that is read or written. */
static void add_implicit(struct exg_opcode *opcode, unsigned number, bool written, int listed_as)
{
	const struct exg_register part = exg_register_describe(number);
	struct exg_register_operand *operand = opcode->registers,
				    *end = operand + opcode->register_count;

	if (part.file == EXG_FILE_X87 || exg_matches("FPSW FPCW", exg_register_name(number)))
		opcode->traits |= EXG_X87;
	if (part.file == EXG_FILE_FLAGS && !written && listed_as != EXG_UNLISTED)
		opcode->traits |= EXG_TESTS_FLAGS;
	if (part.file == EXG_FILE_NONE || part.file == EXG_FILE_X87)
		return;
	while (operand < end && !(exg_is_implicit(operand) && operand->file == part.file &&
	                          operand->fixed_index == part.index))
		operand++;
	if (operand == end)
		operand = add_register(opcode, part);

	char *name = written ? operand->dst : operand->src;
	int *position = written ? &operand->write_number : &operand->read_number;

	if (name[0] && part.bits <= operand->bits)
		return;
	snprintf(name, EXG_OPERAND_NAME_SIZE, "%s",
	         part.file == EXG_FILE_FLAGS ? "flags" : exg_register_name(number));
	for (; *name; name++)
		*name = (char)tolower((unsigned char)*name);
	*(written ? &operand->fixed_destination : &operand->fixed_source) = number;
	if (listed_as != EXG_UNLISTED)
		*position = listed_as;
	operand->fixed_index = part.index;
	operand->high_byte = part.high_byte;
	if (written)
		operand->bits = part.bits;
}

static void add_implicit_registers(struct exg_opcode *opcode, unsigned updates)
{
	const struct exg_opcode_info *info = &opcode->info;
	const unsigned flags = exg_register_part(EXG_FILE_FLAGS, 0, 32);

	for (unsigned i = 0; i < info->implicit_use_count; i++)
		if (info->implicit_uses[i] != flags || !(opcode->traits & EXG_IGNORES_FLAGS))
			add_implicit(opcode, info->implicit_uses[i], false,
			             (int)(info->operand_count - info->def_count + i));
	for (unsigned i = 0; i < info->implicit_def_count; i++)
		if (exg_register_place(info->implicit_defs[i]) != EXG_RAX ||
		    !(opcode->traits & EXG_KEEPS_RAX))
			add_implicit(opcode, info->implicit_defs[i], true,
			             (int)(info->def_count + i));
	if (opcode->traits & (EXG_TESTS_FLAGS | EXG_MERGES_FLAGS) &&
	    !(opcode->traits & EXG_IGNORES_FLAGS))
		add_implicit(opcode, flags, false, EXG_UNLISTED);
	for (; updates; updates &= updates - 1) {
		const unsigned whole =
			exg_register_part(EXG_FILE_GENERAL, (unsigned)__builtin_ctz(updates), 64);

		add_implicit(opcode, whole, false, EXG_UNLISTED);
		add_implicit(opcode, whole, true, EXG_UNLISTED);
	}
}

static void describe_registers(struct exg_opcode *opcode, unsigned updates)
{
	const struct exg_opcode_info *info = &opcode->info;

	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_REGISTER)
			add_explicit(opcode, (int)i, EXG_USE_DATA);
	if (info->memory_operand >= 0) {
		add_explicit(opcode, info->memory_operand + EXG_MEM_BASE, EXG_USE_BASE);
		add_explicit(opcode, info->memory_operand + EXG_MEM_INDEX, EXG_USE_INDEX);
	}
	add_implicit_registers(opcode, updates);
	EXG_EACH_REGISTER (operand, opcode) {
		const bool partial = operand->file == EXG_FILE_GENERAL && operand->bits < 32;

		if (operand->dst[0] && !operand->src[0] &&
		    (partial || (operand->def == 0 && opcode->traits & EXG_READS_DESTINATION))) {
			memcpy(operand->src, operand->dst, sizeof operand->src);
			operand->fixed_source = operand->fixed_destination;
			operand->role = EXG_USE_MERGE;
		}
		/* The mask is the last definition, of a gather and of a scatter alike. */
		operand->consumed = opcode->traits & EXG_CLEARS_MASK &&
		                    operand->def + 1 == (int)info->def_count;
		opcode->traits |= operand->file == EXG_FILE_X87 ? EXG_X87 : 0;
	}
}

/* LLVM has an operand's size only in its Intel syntax. */
static unsigned reference_bytes(unsigned number, const struct exg_opcode_info *info)
{
	static const struct {
		const char *words; /* a longer one comes before one that ends it */
		unsigned bytes;
	} sizes[] = {
		{"zmmword ptr", 64}, {"ymmword ptr", 32}, {"xmmword ptr", 16}, {"tbyte ptr", 10},
		{"qword ptr", 8},    {"dword ptr", 4},    {"word ptr", 2},     {"byte ptr", 1},
	};
	struct exg_inst example = {.opcode = number};
	EXG_SCOPED(buffer) text = {0};
	unsigned bytes = 0;

	exg_example_operands(info, &example);
	exg_inst_print_intel(NULL, &example, &text);
	for (size_t i = 0; i < EXG_COUNT(sizes) && !bytes; i++)
		if (strstr(exg_buffer_text(&text), sizes[i].words))
			bytes = sizes[i].bytes;
	return bytes;
}

static void describe_memory(struct exg_opcode *opcode, unsigned number)
{
	const struct exg_opcode_info *info = &opcode->info;
	const int first = exg_operand_with_role(info, EXG_ROLE_MEMORY);
	const unsigned traits = opcode->traits;

	opcode->offset_operand =
		first >= 0 && info->operands[first].register_class < 0 ? first : -1;
	for (size_t i = 0; i < EXG_COUNT(stack_steps) && !opcode->stack_step; i++)
		if ((traits & EXG_STACK || opcode->flow != EXG_STRAIGHT) &&
		    exg_matches(stack_steps[i].opcodes, info->name))
			opcode->stack_step = stack_steps[i].step;
	if (first >= 0 && !info->pseudo)
		/* LLVM's releases disagree on the size of a gather's reference. */
		opcode->memory_bytes = traits & EXG_CLEARS_MASK ? 4 : reference_bytes(number, info);
	/* LLVM also marks fences and the like as loading and storing. */
	if ((first >= 0 || traits & EXG_STACK) && !(traits & (EXG_PREFETCH | EXG_NO_OPERATION))) {
		opcode->loads =
			(info->may_load || traits & EXG_STRING) && !(traits & EXG_ONLY_STORES);
		opcode->stores = info->may_store || traits & EXG_ONLY_STORES ||
		                 (traits & EXG_STRING && *info->name == 'M');
	}
	opcode->loads |= opcode->stack_step > 0;
	opcode->stores |= opcode->stack_step < 0;
}

static enum exg_flow flow_of(const struct exg_opcode_info *info, bool direct)
{
	if (info->call)
		return direct ? EXG_CALL : EXG_INDIRECT_CALL;
	if (direct)
		return info->conditional_branch ? EXG_BRANCH : EXG_JUMP;
	if (info->indirect_branch)
		return EXG_INDIRECT_JUMP;
	return info->returns ? EXG_RETURN : EXG_STRAIGHT;
}

static struct exg_opcode *describe(unsigned number)
{
	struct exg_opcode *opcode = exg_alloc(
		1, sizeof *opcode + EXG_MAX_REGISTER_OPERANDS * sizeof *opcode->registers);
	const struct exg_opcode_info *info = &opcode->info;
	unsigned updates = 0;

	exg_opcode_describe(number, &opcode->info);
	EXG_EACH_OF (correction, corrections) {
		if (exg_matches(correction->opcodes, info->name)) {
			opcode->traits |= correction->traits;
			updates |= correction->updates;
		}
	}
	opcode->target_operand = exg_operand_with_role(info, EXG_ROLE_BRANCH_TARGET);
	opcode->flow = flow_of(info, opcode->target_operand >= 0);
	/* A pseudo-opcode may list every register there is. */
	if (!info->pseudo)
		describe_registers(opcode, updates);
	describe_memory(opcode, number);
	return exg_realloc(opcode, 1,
	                   sizeof *opcode + opcode->register_count * sizeof *opcode->registers);
}

const struct exg_opcode *exg_opcode_get(unsigned number)
{
	static const struct exg_opcode *_Atomic known[EXG_MAX_OPCODES];

	if (!known[number])
		known[number] = describe(number);
	return known[number];
}
