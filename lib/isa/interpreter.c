#include "isa/interpreter.h"

enum { LANE = 16, WHOLE = 0, PAGE_BITS = 12 };

enum operation {
	OPAQUE,
	/* On sums */
	COPY,
	ADD,
	SUBTRACT,
	NEGATE,
	INVERT,
	MULTIPLY,
	SHIFT,
	/* On constant integers */
	AND,
	OR,
	XOR,
	SHIFT_DOWN,
	SHIFT_SIGNED,
	WIDEN, /* with zeros */
	/* On constant vectors */
	VECTOR_COPY,
	TERNARY, /* only the table that gives all ones */
	BROADCAST,
	INSERT,     /* the second source into that part of the first */
	SHUFFLE,    /* dwords, picked by the immediate */
	UNPACK,     /* the low elements of two sources, by turns */
	SHIFT_LEFT, /* each element by the immediate */
	SHIFT_RIGHT,
	SIGN_EXTEND, /* each element of `size` bytes to `to` bytes */
	ZERO_EXTEND,
};

/* The first row that fits counts. None fits a form with a mask, whose name ends in k or kz. */
static const struct rule {
	const char *opcodes;
	enum operation operation;
	unsigned size; /* of what is copied, or of an element; WHOLE is the destination's */
	unsigned to;
} rules[] = {
	{"MMX_* *PS[LR]LDQ* *MASKMOV* *CL *CL_* MOV??[rm][scd] MOV??[scd]r MOV*ao* MOV*o??a",
         OPAQUE, 0, 0},
	{"MOV32[rm]* MOV64r* MOV64m[ri]* MOVSX[36]?r[rm]* CDQE CWDE PUSH64[ri]* POP64r* LEA64* "
         "LEA32*",
         COPY, 0, 0},
	{"ADD32* ADD64* INC32* INC64*", ADD, 0, 0},
	{"SUB32* SUB64* DEC32* DEC64* CMP32* CMP64*", SUBTRACT, 0, 0},
	{"NEG32* NEG64*", NEGATE, 0, 0},
	{"NOT32* NOT64*", INVERT, 0, 0},
	{"IMUL32r[rm]* IMUL64r[rm]*", MULTIPLY, 0, 0},
	{"SHL32* SHL64* SHLX*", SHIFT, 0, 0},
	{"AND32* AND64* TEST32* TEST64*", AND, 0, 0},
	{"OR32* OR64*", OR, 0, 0},
	{"XOR32* XOR64*", XOR, 0, 0},
	{"SHR32* SHR64* SHRX*", SHIFT_DOWN, 0, 0},
	{"SAR32* SAR64* SARX*", SHIFT_SIGNED, 0, 0},
	{"MOVZX[36]?r[rm]*", WIDEN, 0, 0},

	{"*MOV[AU]P[SD]*r[rm] *MOVDQ[AU]*r[rm] *MOV[AU]P[SD]*mr *MOVDQ[AU]*mr", VECTOR_COPY, WHOLE,
         0},
	{"KMOVBk[rkm]", VECTOR_COPY, 1, 0},
	{"KMOVWk[rkm]", VECTOR_COPY, 2, 0},
	{"*MOVSSrm* VMOVSSZrm VMOVSSZrm_alt *MOVDI2PDI*r[rm] KMOVDk[rkm]", VECTOR_COPY, 4, 0},
	{"*MOVSDrm* VMOVSDZrm VMOVSDZrm_alt *MOV64toPQI*r[rm] *MOVQI2PQI*rm KMOVQk[rkm]",
         VECTOR_COPY, 8, 0},
	{"VPTERNLOG*rri", TERNARY, WHOLE, 0},
	{"VPBROADCASTB*r[rm]", BROADCAST, 1, 0},
	{"VPBROADCASTW*r[rm]", BROADCAST, 2, 0},
	{"VPBROADCASTD*r[rm] VBROADCASTSS*r[rm]", BROADCAST, 4, 0},
	{"VPBROADCASTQ*r[rm] VBROADCASTSD*r[rm] *MOVDDUPr[rm] VMOVDDUPZ128r[rm]", BROADCAST, 8, 0},
	{"VBROADCAST[FI]128* VBROADCAST[FI]32[Xx]4*rm", BROADCAST, LANE, 0},
	{"*SHUFPS*rri *PSHUFD*ri VPERMILPS*ri", SHUFFLE, 4, 0},
	{"*PUNPCKLBW*rr", UNPACK, 1, 0},
	{"*PUNPCKLWD*rr", UNPACK, 2, 0},
	{"*PUNPCKLDQ*rr *UNPCKLPS*rr", UNPACK, 4, 0},
	{"*PUNPCKLQDQ*rr *UNPCKLPD*rr *MOVLHPS*rr", UNPACK, 8, 0},
	{"VINSERT[FI]128rr*", INSERT, LANE, 0},
	{"*PSLLD*ri", SHIFT_LEFT, 4, 0},
	{"*PSLLQ*ri", SHIFT_LEFT, 8, 0},
	{"*PSRLW*ri", SHIFT_RIGHT, 2, 0},
	{"*PSRLD*ri", SHIFT_RIGHT, 4, 0},
	{"*PSRLQ*ri", SHIFT_RIGHT, 8, 0},
	{"*PMOVSXBW*rm", SIGN_EXTEND, 1, 2},
	{"*PMOVSXBD*rm", SIGN_EXTEND, 1, 4},
	{"*PMOVSXBQ*rm", SIGN_EXTEND, 1, 8},
	{"*PMOVSXWD*rm", SIGN_EXTEND, 2, 4},
	{"*PMOVSXDQ*rm", SIGN_EXTEND, 4, 8},
	{"*PMOVZXBW*rm", ZERO_EXTEND, 1, 2},
	{"*PMOVZXBD*rm", ZERO_EXTEND, 1, 4},
	{"*PMOVZXBQ*rm", ZERO_EXTEND, 1, 8},
};

/* An instruction's first two sources, in LLVM's order, and what is known of its result. */
struct operands {
	struct exg_symbolic values[2];
	unsigned bytes[2]; /* of each; 0 for an immediate */
	unsigned count;
	unsigned width;    /* of the result, in bytes */
	uint8_t immediate; /* the last */
};

static const struct rule *rule_of(const struct exg_instruction *instruction)
{
	static const struct rule *_Atomic known[EXG_MAX_OPCODES];
	const unsigned number = instruction->mc.opcode;

	for (size_t i = 0; !known[number] && i < EXG_COUNT(rules); i++)
		if (exg_matches(rules[i].opcodes, exg_opcode_name(number)))
			known[number] = &rules[i];
	if (!known[number])
		known[number] = &rules[0];
	return known[number];
}

/* Never 0. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15u + 1;
	hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9u;
	return (hash ^ hash >> 32) | 1;
}

struct exg_symbolic exg_symbolic_add(struct exg_symbolic a, int64_t times,
                                     const struct exg_symbolic *b)
{
	for (unsigned i = 0; i < EXG_SUM_TERMS; i++)
		a.times[i] += (uint64_t)times * b->times[i];
	a.constant += (uint64_t)times * b->constant;
	a.unknown += (uint64_t)times * b->unknown;
	a.loaded |= b->loaded;
	return a;
}

bool exg_are_parallel(const struct exg_symbolic *a, const struct exg_symbolic *b)
{
	return a->unknown == b->unknown && memcmp(a->times, b->times, sizeof a->times) == 0;
}

bool exg_is_constant(const struct exg_symbolic *value)
{
	return exg_are_parallel(value, &(struct exg_symbolic){0});
}

uint64_t exg_symbolic_number(const struct exg_symbolic *value)
{
	uint64_t pages = value->unknown;

	for (unsigned i = 0; i < EXG_SUM_TERMS; i++)
		pages += value->times[i] ? value->times[i] * mix(0, i) : 0;
	return (pages << PAGE_BITS) + value->constant;
}

void exg_registers_start(struct exg_registers *registers)
{
	memset(registers, 0, sizeof *registers);
	for (unsigned place = 0; place < EXG_PLACE_COUNT; place++) {
		if (place < EXG_SUM_TERMS)
			registers->places[place].times[place] = 1;
		else
			registers->places[place].unknown = mix(0, place);
	}
}

void exg_registers_forget(struct exg_registers *registers, exg_places places, uint64_t occasion)
{
	for (unsigned place = 0; place < EXG_PLACE_MMX; place++)
		if (places & EXG_PLACE_BIT(place))
			registers->places[place] =
				(struct exg_symbolic){.unknown = mix(mix(1, occasion), place)};
}

static struct exg_symbolic value_in(const struct exg_registers *registers, int64_t reg)
{
	const int place = exg_register_place(reg);

	if (place == EXG_NO_PLACE)
		return (struct exg_symbolic){.unknown = reg ? mix(2, (uint64_t)reg) : 0};

	struct exg_symbolic value = registers->places[place];

	if (exg_register_describe((unsigned)reg).high_byte)
		value.constant >>= 8;
	return value;
}

static struct exg_symbolic address_of(const struct exg_registers *registers,
                                      const struct exg_instruction *instruction, bool on_stack)
{
	const struct exg_operand *parts = exg_memory_reference(instruction);
	const int offset = instruction->opcode->offset_operand,
		  step = instruction->opcode->stack_step;
	struct exg_symbolic sum = {0}, index;

	if (on_stack) {
		sum = registers->places[EXG_RSP];
		sum.constant += (uint64_t)(step < 0 ? step : 0);
	} else if (parts) {
		if (exg_is_rip_relative(instruction))
			sum.constant = instruction->symbol ? 0 : exg_instruction_end(instruction);
		else
			sum = value_in(registers, parts[EXG_MEM_BASE].value);
		index = value_in(registers, parts[EXG_MEM_INDEX].value);
		index.unknown += exg_instruction_has(instruction, EXG_CLEARS_MASK) ? mix(3, 0) : 0;
		sum = exg_symbolic_add(sum, parts[EXG_MEM_SCALE].value, &index);
		sum.constant += instruction->symbol ? instruction->symbol
		                                    : (uint64_t)parts[EXG_MEM_DISP].value;
		if (exg_matches("FS GS", exg_register_name((unsigned)parts[EXG_MEM_SEGMENT].value)))
			sum.unknown += mix(2, (uint64_t)parts[EXG_MEM_SEGMENT].value);
	} else if (offset >= 0) {
		sum.constant = instruction->symbol
		                       ? instruction->symbol
		                       : (uint64_t)instruction->mc.operands[offset].value;
	} else {
		sum = registers->places[EXG_RBP]; /* what leave pops */
	}
	return sum;
}

struct exg_symbolic exg_load_address(const struct exg_registers *registers,
                                     const struct exg_instruction *instruction)
{
	if (exg_instruction_has(instruction, EXG_STRING))
		return registers
		        ->places[exg_instruction_is(instruction, "SCAS?") ? EXG_RDI : EXG_RSI];
	return address_of(registers, instruction, instruction->opcode->stack_step > 0);
}

struct exg_symbolic exg_store_address(const struct exg_registers *registers,
                                      const struct exg_instruction *instruction)
{
	if (exg_instruction_has(instruction, EXG_STRING))
		return registers->places[EXG_RDI];
	return address_of(registers, instruction, instruction->opcode->stack_step < 0);
}

static void add_source(struct operands *in, struct exg_symbolic value, unsigned bytes)
{
	if (in->count < 2) {
		in->values[in->count] = value;
		in->bytes[in->count++] = bytes;
	}
}

/* `memory` is what it loads, or the address that lea computes. */
static void gather_sources(struct operands *in, const struct exg_registers *registers,
                           const struct exg_instruction *instruction,
                           const struct exg_symbolic *memory)
{
	const struct exg_opcode *opcode = instruction->opcode;
	const struct exg_opcode_info *info = &opcode->info;

	if (info->implicit_use_count && exg_register_place(info->implicit_uses[0]) == EXG_RAX)
		add_source(in, registers->places[EXG_RAX],
		           exg_register_describe(info->implicit_uses[0]).bits / 8);
	if (opcode->stack_step > 0)
		add_source(in, *memory, (unsigned)opcode->stack_step);
	for (unsigned i = info->def_count; i < info->operand_count; i++) {
		const int64_t value = instruction->mc.operands[i].value;

		if (info->operands[i].role == EXG_ROLE_REGISTER) {
			add_source(in, value_in(registers, value),
			           exg_register_describe((unsigned)value).bits / 8);
		} else if (info->operands[i].role == EXG_ROLE_IMMEDIATE) {
			add_source(in, (struct exg_symbolic){.constant = (uint64_t)value}, 0);
			in->immediate = (uint8_t)value;
		} else if ((int)i == info->memory_operand &&
		           (opcode->loads || opcode->traits & EXG_ADDRESS_ONLY)) {
			add_source(in, *memory, opcode->loads ? opcode->memory_bytes : 8);
		}
	}
}

static uint64_t truncated(uint64_t number, unsigned bytes)
{
	return bytes < 8 ? number & ((UINT64_C(1) << 8 * bytes) - 1) : number;
}

static uint64_t sign_extended(uint64_t number, unsigned bytes)
{
	const uint64_t sign = UINT64_C(1) << (8 * bytes - 1);

	return (truncated(number, bytes) ^ sign) - sign;
}

static uint64_t fold_integers(enum operation operation, const struct operands *in, unsigned shift)
{
	const uint64_t a = in->values[0].constant, b = in->values[1].constant;

	switch (operation) {
	case AND:
		return a & b;
	case OR:
		return a | b;
	case XOR:
		return a ^ b;
	case SHIFT_DOWN:
		return truncated(a, in->width) >> shift;
	case SHIFT_SIGNED:
		return (uint64_t)((int64_t)a >> shift);
	default:
		return truncated(a, in->bytes[0]);
	}
}

static bool compute_integer(enum operation operation, struct operands *in,
                            struct exg_symbolic *result)
{
	struct exg_symbolic *a = &in->values[0], *b = &in->values[1];
	const struct exg_symbolic zero = {0};

	if (in->count < 2) /* inc, dec, or a shift by one */
		*b = (struct exg_symbolic){.constant = 1};
	for (unsigned i = 0; i < in->count; i++) {
		if (exg_is_constant(&in->values[i]))
			in->values[i].constant = sign_extended(
				in->values[i].constant, in->bytes[i] ? in->bytes[i] : in->width);
		else if (in->bytes[i] < 4)
			return false;
	}

	const unsigned shift = (unsigned)b->constant % (8 * in->width);

	if (operation == COPY ||
	    (operation == AND && exg_are_parallel(a, b) && a->constant == b->constant))
		*result = *a;
	else if (operation == ADD || operation == SUBTRACT)
		*result = exg_symbolic_add(*a, operation == ADD ? 1 : -1, b);
	else if (operation == NEGATE || operation == INVERT)
		*result = exg_symbolic_add(
			(struct exg_symbolic){.constant = operation == INVERT ? UINT64_MAX : 0}, -1,
			a);
	else if (operation == MULTIPLY && exg_is_constant(a))
		*result = exg_symbolic_add(zero, (int64_t)a->constant, b);
	else if ((operation == MULTIPLY || operation == SHIFT) && exg_is_constant(b))
		*result = exg_symbolic_add(
			zero, (int64_t)(operation == SHIFT ? UINT64_C(1) << shift : b->constant),
			a);
	else if (exg_is_constant(a) && exg_is_constant(b))
		*result = (struct exg_symbolic){.constant = fold_integers(operation, in, shift)};
	else
		return false;
	if (exg_is_constant(result))
		*result = (struct exg_symbolic){.constant = truncated(result->constant, in->width)};
	return true;
}

/* One element of a vector result, which begins at byte `at`. */
static uint64_t element_of(const struct rule *rule, const struct operands *in, unsigned size,
                           unsigned at)
{
	const unsigned lane = at - at % LANE, number = at % LANE / size;
	const uint8_t *sources[2] = {in->values[0].bytes, in->values[in->bytes[1] != 0].bytes};
	const uint8_t *from = sources[0] + at;
	uint64_t element = 0;

	if (rule->operation == SHUFFLE)
		from = sources[number / 2] + lane + size * (in->immediate >> 2 * number & 3u);
	else if (rule->operation == UNPACK)
		from = sources[number % 2] + lane + size * (number / 2);
	else if (rule->to)
		from = sources[0] + at / rule->to * size;
	memcpy(&element, from, size);
	if (rule->operation == SHIFT_LEFT)
		return in->immediate < 8 * size ? element << in->immediate : 0;
	if (rule->operation == SHIFT_RIGHT)
		return in->immediate < 8 * size ? element >> in->immediate : 0;
	return rule->operation == SIGN_EXTEND ? sign_extended(element, size) : element;
}

static bool compute_vector(const struct rule *rule, const struct operands *in,
                           struct exg_symbolic *result)
{
	const unsigned size = rule->size ? rule->size : in->width,
		       step = rule->to ? rule->to : size;

	if (rule->operation == TERNARY) {
		memset(result->bytes, 0xff, size);
		return in->immediate == 0xff;
	}
	if (!exg_is_constant(&in->values[0]) || !exg_is_constant(&in->values[1]))
		return false;
	if (rule->operation == VECTOR_COPY) {
		memcpy(result->bytes, in->values[0].bytes, size);
	} else if (rule->operation == INSERT) {
		memcpy(result->bytes, in->values[0].bytes, in->width);
		memcpy(result->bytes + size * (in->immediate & 1u), in->values[1].bytes, size);
	} else if (rule->operation == BROADCAST) {
		for (unsigned at = 0; at < in->width; at += size)
			memcpy(result->bytes + at, in->values[0].bytes, size);
	} else {
		for (unsigned at = 0; at < in->width; at += step) {
			const uint64_t element = element_of(rule, in, size, at);

			memcpy(result->bytes + at, &element, step);
		}
	}
	return true;
}

/* In bytes. A comparison has its first operand's, and a store its memory's. */
static unsigned result_width(const struct exg_instruction *instruction)
{
	const struct exg_opcode *opcode = instruction->opcode;

	if (opcode->stack_step)
		return (unsigned)abs(opcode->stack_step);
	if (opcode->info.memory_operand == 0)
		return opcode->memory_bytes;
	/* The letter after KXNOR is the number of ones. */
	if (exg_instruction_is(instruction, "KXNOR*"))
		return 1u << strcspn("BWDQ", (char[]){opcode->info.name[strlen("KXNOR")], 0});
	return opcode->register_count ? opcode->registers[0].bits / 8 : 0;
}

static bool is_constant_idiom(const struct exg_instruction *instruction)
{
	/* A comparison into a mask sets only as many bits as it has lanes. */
	return exg_is_idiom(instruction) && (exg_instruction_has(instruction, EXG_ZERO_IDIOM) ||
	                                     (exg_instruction_has(instruction, EXG_ONES_IDIOM) &&
	                                      !exg_instruction_is(instruction, "VPCMPEQ?Z*")));
}

bool exg_can_fold(const struct exg_instruction *instruction)
{
	return instruction->opcode->register_count &&
	       (rule_of(instruction)->operation != OPAQUE || is_constant_idiom(instruction));
}

static bool compute(const struct exg_registers *registers,
                    const struct exg_instruction *instruction, const struct exg_symbolic *memory,
                    struct exg_symbolic *result)
{
	const struct rule *rule = rule_of(instruction);
	struct operands in = {.width = result_width(instruction)};

	if (!exg_can_fold(instruction) || !in.width)
		return false;
	if (is_constant_idiom(instruction)) {
		memset(result->bytes, exg_instruction_has(instruction, EXG_ONES_IDIOM) ? 0xff : 0,
		       in.width);
		return true;
	}
	gather_sources(&in, registers, instruction, memory);
	return rule->operation < VECTOR_COPY ? compute_integer(rule->operation, &in, result)
	                                     : compute_vector(rule, &in, result);
}

/* Equal inputs give an equal hash, unless the instruction has none and yet a result, as rdtsc. */
static struct exg_symbolic hash_of_inputs(const struct exg_registers *registers,
                                          const struct exg_instruction *instruction,
                                          const struct exg_dependencies *reads,
                                          const struct exg_symbolic *memory)
{
	struct exg_symbolic hash = {
		.unknown = mix(instruction->mc.opcode, exg_symbolic_number(memory)),
		.loaded = memory->loaded};

	for (unsigned i = 0; i < instruction->mc.operand_count; i++)
		if (instruction->mc.operands[i].kind != EXG_OPERAND_REGISTER &&
		    instruction->opcode->info.operands[i].role != EXG_ROLE_MEMORY)
			hash.unknown =
				mix(hash.unknown, (uint64_t)instruction->mc.operands[i].value);
	EXG_EACH (read, reads) {
		if (read->place == EXG_PLACE_MEMORY || read->use == EXG_USE_BASE ||
		    read->use == EXG_USE_INDEX)
			continue;
		hash.unknown =
			mix(hash.unknown, exg_symbolic_number(&registers->places[read->place]));
		hash.loaded |= registers->places[read->place].loaded;
	}
	if (!reads->count)
		hash.unknown = mix(hash.unknown, registers->steps);
	return hash;
}

struct exg_symbolic exg_interpret(struct exg_registers *registers,
                                  const struct exg_instruction *instruction,
                                  const struct exg_symbolic *loaded)
{
	const struct exg_opcode *opcode = instruction->opcode;
	struct exg_dependencies reads, writes;
	struct exg_symbolic memory = {0}, result = {0};

	if (opcode->loads && loaded)
		memory = *loaded;
	else if (opcode->loads || opcode->traits & EXG_ADDRESS_ONLY)
		memory = exg_load_address(registers, instruction);
	if (opcode->loads && !loaded)
		memory = (struct exg_symbolic){.unknown = mix(4, exg_symbolic_number(&memory)),
		                               .loaded = true};
	exg_accesses_of(instruction, &reads, &writes);

	const bool exact = compute(registers, instruction, &memory, &result);

	if (!exact)
		result = hash_of_inputs(registers, instruction, &reads, &memory);
	registers->places[EXG_RSP].constant += (uint64_t)opcode->stack_step;
	registers->steps++;
	for (unsigned i = 0; i < writes.count; i++) {
		if (writes.items[i].place == EXG_PLACE_MEMORY)
			continue;
		registers->places[writes.items[i].place] = result;
		if (!exact && i)
			registers->places[writes.items[i].place].unknown = mix(result.unknown, i);
	}
	return result;
}
