#include "isa/instruction.h"

#include <limits.h>

enum { LOCK = 0xf0, REPNE = 0xf2, REP = 0xf3 };
/* The bits of an MCInst's flags that stand for repne and rep, and for lock. */
enum { MC_REPEAT = 4 | 8, MC_LOCK = 16 };
/* Condition codes come in pairs, a test and its opposite. */
enum { BELOW = 2, BELOW_OR_EQUAL = 6 };

struct exg_instruction exg_instruction_of(const struct exg_inst *mc)
{
	const struct exg_opcode *opcode = exg_opcode_get(mc->opcode);

	return (struct exg_instruction){
		opcode, *mc, .locked = opcode->traits & EXG_LOCKED || mc->prefixes & MC_LOCK,
		.repeated = opcode->traits & EXG_STRING && mc->prefixes & MC_REPEAT};
}

/* Most are named LOCK_ and then as the plain opcode. */
void exg_locked_opcode(struct exg_inst *mc)
{
	const char *name = exg_opcode_name(mc->opcode);
	const int stem = (int)strcspn(name, "mr");
	char locked[64];
	unsigned number;

	if (exg_matches("CMPXCHG* XADD*", name))
		snprintf(locked, sizeof locked, "L%.*s", stem, name);
	else if (exg_matches("BT[CRS]*mr", name))
		snprintf(locked, sizeof locked, "LOCK_%.3s_RM%.2srm", name, name + strlen("BTS"));
	else
		snprintf(locked, sizeof locked, "LOCK_%.*s",
		         exg_matches("BT[CRS]*mi8", name) ? stem + 1 : INT_MAX, name);
	if (exg_opcode_get(mc->opcode)->stores && exg_opcode_find(locked, &number))
		mc->opcode = number;
}

size_t exg_legacy_prefix_count(const uint8_t *bytes, size_t size)
{
	size_t count = 0;

	while (count < size && bytes[count] && strchr(EXG_LEGACY_PREFIXES, bytes[count]))
		count++;
	return count;
}

static void read_prefixes(struct exg_instruction *instruction)
{
	const uint8_t *bytes = instruction->bytes;
	size_t at = 0;

	while (at + 1 < instruction->size &&
	       (exg_legacy_prefix_count(bytes + at, 1) || bytes[at] >> 4 == 4))
		at++;
	instruction->opcode_at = (uint8_t)at;
	instruction->repeated = exg_instruction_has(instruction, EXG_STRING) &&
	                        (memchr(bytes, REP, at) || memchr(bytes, REPNE, at));
	if (!memchr(bytes, LOCK, at))
		return;
	instruction->locked = true;
	exg_locked_opcode(&instruction->mc);
	instruction->opcode = exg_opcode_get(instruction->mc.opcode);
}

bool exg_instruction_decode(struct exg_instruction *instruction, struct exg_target *target,
                            const void *bytes, size_t length, uint64_t address)
{
	struct exg_inst mc;
	size_t size = 0;

	length = MIN(length, EXG_MAX_INST_BYTES);
	do {
		const size_t more = exg_inst_decode(target, (const uint8_t *)bytes + size,
		                                    length - size, &mc, NULL);

		if (!more || !exg_inst_is_well_formed(&mc)) {
			*instruction = (struct exg_instruction){&exg_no_opcode, .address = address};
			return false;
		}
		size += more;
	} while (exg_opcode_get(mc.opcode)->traits & EXG_PREFIX);
	*instruction = exg_instruction_of(&mc);
	instruction->address = address;
	instruction->size = (uint8_t)size;
	memcpy(instruction->bytes, bytes, size);
	read_prefixes(instruction);
	return true;
}

void exg_instruction_print(struct exg_target *target, const struct exg_instruction *instruction,
                           struct exg_buffer *out)
{
	struct exg_inst part = instruction->mc;
	size_t at = 0;

	do {
		if (at)
			exg_buffer_putc(out, ' ');
		if (instruction->size)
			at += exg_inst_decode(target, instruction->bytes + at,
			                      instruction->size - at, &part, NULL);
		exg_inst_print(target, &part, out);
	} while (at < instruction->size && exg_opcode_get(part.opcode)->traits & EXG_PREFIX);
}

void exg_add_mnemonic(struct exg_target *target, const struct exg_inst *inst, bool intel,
                      struct exg_buffer *out)
{
	EXG_SCOPED(buffer) text = {0};
	char *rest, *word;

	(intel ? exg_inst_print_intel : exg_inst_print)(target, inst, &text);
	word = strtok_r(text.data, " ;", &rest);
	while (*rest && exg_matches("{* lock rep notrack rex64 addr32", word))
		word = strtok_r(NULL, " ;", &rest);
	exg_buffer_puts(out, word ? word : "");
}

bool exg_instruction_is(const struct exg_instruction *instruction, const char *patterns)
{
	return exg_matches(patterns, instruction->opcode->info.name);
}

uint64_t exg_branch_target(const struct exg_instruction *instruction)
{
	const int operand = instruction->opcode->target_operand;

	return operand < 0 ? 0
	                   : exg_instruction_end(instruction) +
	                             (uint64_t)instruction->mc.operands[operand].value;
}

const struct exg_operand *exg_memory_reference(const struct exg_instruction *instruction)
{
	const int first = instruction->opcode->info.memory_operand;

	return first < 0 ? NULL : &instruction->mc.operands[first];
}

bool exg_is_rip_relative(const struct exg_instruction *instruction)
{
	const struct exg_operand *reference = exg_memory_reference(instruction);

	return reference &&
	       exg_matches("RIP EIP", exg_register_name((unsigned)reference[EXG_MEM_BASE].value));
}

/* How many register sources it has, if they are all `*reg`; else 0. */
static unsigned equal_sources(const struct exg_instruction *instruction, unsigned *reg)
{
	const struct exg_opcode_info *info = &instruction->opcode->info;
	unsigned count = 0;

	for (unsigned i = info->def_count; i < info->operand_count; i++) {
		if (info->operands[i].role != EXG_ROLE_REGISTER)
			continue;
		if (count++ && instruction->mc.operands[i].value != *reg)
			return 0;
		*reg = (unsigned)instruction->mc.operands[i].value;
	}
	return count;
}

bool exg_repeats_register(const struct exg_instruction *instruction)
{
	unsigned reg = 0;
	const unsigned count = equal_sources(instruction, &reg);

	return count > 1 ||
	       (count && instruction->opcode->info.def_count &&
	        exg_registers_overlap(reg, (unsigned)instruction->mc.operands[0].value));
}

bool exg_is_idiom(const struct exg_instruction *instruction)
{
	unsigned reg = 0;

	/* A narrow one keeps the rest of its register. */
	return exg_instruction_has(instruction, EXG_IDIOM) &&
	       equal_sources(instruction, &reg) == 2 && exg_register_describe(reg).bits >= 32;
}

/* For the flags, `carry` and `others` say which of their two places are meant. */
static void add(struct exg_dependencies *list, struct exg_dependency dependency, bool carry,
                bool others)
{
	const bool flags = dependency.place == EXG_PLACE_FLAGS;

	if (flags ? others : dependency.place != EXG_NO_PLACE)
		list->items[list->count++] = dependency;
	dependency.place = EXG_PLACE_CARRY;
	if (flags && carry)
		list->items[list->count++] = dependency;
}

static void add_read(struct exg_dependencies *reads, const struct exg_instruction *instruction,
                     const struct exg_register_operand *operand)
{
	const int at = operand->use >= 0 ? operand->use : operand->def;
	const unsigned reg =
		at >= 0 ? (unsigned)instruction->mc.operands[at].value : operand->fixed_source;
	struct exg_dependency read = {exg_register_place(reg), operand->role, reg,
	                              operand->read_number, operand->src};
	int64_t test = exg_instruction_has(instruction, EXG_READS_ONLY_CARRY) ? BELOW : -1;

	if (operand->file == EXG_FILE_FLAGS) {
		const int condition =
			exg_operand_with_role(&instruction->opcode->info, EXG_ROLE_CONDITION);

		if (condition >= 0)
			test = instruction->mc.operands[condition].value & ~1;
		if (read.number == EXG_UNLISTED &&
		    exg_instruction_has(instruction, EXG_MERGES_FLAGS))
			read.use = EXG_USE_MERGE;
	}
	add(reads, read, test < 0 || test == BELOW || test == BELOW_OR_EQUAL, test != BELOW);
}

static void add_write(struct exg_dependencies *writes, const struct exg_instruction *instruction,
                      const struct exg_register_operand *operand)
{
	const unsigned reg = operand->def >= 0
	                             ? (unsigned)instruction->mc.operands[operand->def].value
	                             : operand->fixed_destination;

	add(writes,
	    (struct exg_dependency){exg_register_place(reg), EXG_USE_DATA, reg,
	                            operand->write_number, operand->dst},
	    !exg_instruction_has(instruction, EXG_KEEPS_CARRY),
	    !exg_instruction_has(instruction, EXG_WRITES_ONLY_CARRY));
}

void exg_accesses_of(const struct exg_instruction *instruction, struct exg_dependencies *reads,
                     struct exg_dependencies *writes)
{
	const struct exg_opcode *opcode = instruction->opcode;
	const struct exg_dependency memory = {EXG_PLACE_MEMORY, .number = EXG_UNLISTED,
	                                      .name = "mem"};

	reads->count = writes->count = 0;
	/* LLVM says that vzeroupper writes every vector register, though their low halves stay. */
	if (opcode->traits & EXG_NO_OPERATION || strcmp(opcode->info.name, "VZEROUPPER") == 0)
		return;
	EXG_EACH_REGISTER (operand, opcode) {
		if (opcode->stack_step && exg_is_implicit(operand) &&
		    operand->file == EXG_FILE_GENERAL && operand->fixed_index == EXG_RSP)
			continue;
		if (operand->src[0])
			add_read(reads, instruction, operand);
		if (operand->dst[0])
			add_write(writes, instruction, operand);
	}
	/* LLVM does not list the count of a rep. */
	if (instruction->repeated)
		reads->items[reads->count++] = writes->items[writes->count++] =
			(struct exg_dependency){EXG_RCX, EXG_USE_DATA,
		                                exg_register_part(EXG_FILE_GENERAL, EXG_RCX, 64),
		                                EXG_UNLISTED, "rcx"};
	if (opcode->loads)
		reads->items[reads->count++] = memory;
	if (opcode->stores)
		writes->items[writes->count++] = memory;
}

static exg_places places_in(const struct exg_dependencies *list)
{
	exg_places places = 0;

	for (unsigned i = 0; i < list->count; i++)
		if (list->items[i].place < EXG_PLACE_MMX && list->items[i].use != EXG_USE_MERGE)
			places |= EXG_PLACE_BIT(list->items[i].place);
	return places;
}

struct exg_data_flow exg_data_flow_of(const struct exg_instruction *instruction)
{
	const exg_places stack = instruction->opcode->stack_step ? EXG_PLACE_BIT(EXG_RSP) : 0;
	const exg_places needed =
		exg_is_idiom(instruction) ? EXG_PLACE_BIT(EXG_PLACE_CARRY) : ~(exg_places)0;
	struct exg_dependencies reads, writes;

	exg_accesses_of(instruction, &reads, &writes);
	return (struct exg_data_flow){(places_in(&reads) & needed) | stack,
	                              places_in(&writes) | stack};
}

bool exg_instructions_fuse(const struct exg_cpu *cpu, const struct exg_instruction *first,
                           const struct exg_instruction *branch)
{
	static const char *const kinds[EXG_FUSIBLE_KINDS] = {
		[EXG_FUSIBLE_NONE] = "*_N[DF]* *_EVEX",
		[EXG_FUSIBLE_TEST] = "TEST[1368]*",
		[EXG_FUSIBLE_CMP] = "CMP[1368]*",
		[EXG_FUSIBLE_AND] = "AND[1368]*",
		[EXG_FUSIBLE_ADD_SUB] = "ADD[1368]* SUB[1368]*",
		[EXG_FUSIBLE_INC_DEC] = "INC[1368]* DEC[1368]*",
		[EXG_FUSIBLE_OR_XOR] = "OR[1368]* XOR[1368]*",
	};
	const int condition = exg_operand_with_role(&branch->opcode->info, EXG_ROLE_CONDITION);
	const bool has_immediate =
		exg_operand_with_role(&first->opcode->info, EXG_ROLE_IMMEDIATE) >= 0;

	if (branch->opcode->flow != EXG_BRANCH || condition < 0 || first->opcode->stores ||
	    (first->opcode->loads && has_immediate))
		return false;
	for (enum exg_fusible kind = 0; kind < EXG_FUSIBLE_KINDS; kind++)
		if (exg_instruction_is(first, kinds[kind]))
			return kind &&
			       exg_cpu_fuses(cpu, kind,
			                     (unsigned)branch->mc.operands[condition].value);
	return false;
}
