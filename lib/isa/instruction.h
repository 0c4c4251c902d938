/* instruction.h: what an x86-64 instruction is, and what it reads and writes.
 *
 *	struct exg_instruction adc;
 *	exg_instruction_decode(&adc, target, "\x48\x13\x47\x08", 4, 0);   adcq 8(%rdi), %rax
 *	exg_accesses_of(&adc, &reads, &writes);
 *
 * reads:  src1 (rax), addr (rdi), flags (the carry alone), mem
 * writes: dst (rax), flags (the carry, and the others)
 * and adc.opcode->memory_bytes is 8. LLVM's descriptions are the source, with the corrections of
 * opcode.c. */
#ifndef EXG_ISA_INSTRUCTION_H
#define EXG_ISA_INSTRUCTION_H

#include "cpu/cpu.h"
#include "isa/names.h"

/* Opcodes */

enum exg_trait {
	EXG_ZERO_IDIOM = 1 << 0,  /* given one register twice, it leaves 0, */
	EXG_ONES_IDIOM = 1 << 1,  /* or all ones, */
	EXG_CARRY_IDIOM = 1 << 2, /* or the carry in every bit */
	EXG_IDIOM = EXG_ZERO_IDIOM | EXG_ONES_IDIOM | EXG_CARRY_IDIOM,
	EXG_MOVE = 1 << 3, /* a copy of a register, which a core may eliminate */
	EXG_NO_OPERATION = 1 << 4,
	EXG_PREFIX = 1 << 5,       /* LLVM decodes some prefixes as instructions of their own */
	EXG_ADDRESS_ONLY = 1 << 6, /* lea */
	EXG_PREFETCH = 1 << 7,
	EXG_STACK = 1 << 8, /* push, pop, enter or leave */
	EXG_STRING = 1 << 9,
	EXG_LOCKED = 1 << 10,
	EXG_CLEARS_MASK = 1 << 11, /* a gather or scatter */
	EXG_ONLY_STORES = 1 << 12, /* LLVM says that it loads too, or neither */
	EXG_READS_DESTINATION = 1 << 13,
	EXG_KEEPS_RAX = 1 << 14,   /* LLVM lists it as written */
	EXG_TESTS_FLAGS = 1 << 15, /* LLVM lists them as read, or should */
	EXG_IGNORES_FLAGS = 1 << 16,
	EXG_MERGES_FLAGS =
		1 << 17, /* it waits for the flags, since it may leave some as they are */
	EXG_READS_ONLY_CARRY = 1 << 18,
	EXG_WRITES_ONLY_CARRY = 1 << 19,
	EXG_KEEPS_CARRY = 1 << 20,
	EXG_X87 = 1 << 21, /* its register stack is not described */
	/* It reads its first vector source only for the lanes above its scalar result. */
	EXG_MERGES_FLOAT = 1 << 22,
	EXG_MERGES_DOUBLE = 1 << 23,
	EXG_MERGES_SCALAR = EXG_MERGES_FLOAT | EXG_MERGES_DOUBLE,
};

enum exg_flow {
	EXG_STRAIGHT,
	EXG_BRANCH, /* conditional */
	EXG_JUMP,
	EXG_CALL,
	EXG_INDIRECT_JUMP,
	EXG_INDIRECT_CALL,
	EXG_RETURN,
};

enum exg_use {
	EXG_USE_DATA,
	EXG_USE_BASE,
	EXG_USE_INDEX,
	EXG_USE_MERGE, /* read only to keep the part that is not written */
};

enum { EXG_MAX_OPCODES = 1 << 16, EXG_MAX_REGISTER_OPERANDS = 24, EXG_UNLISTED = -1 };

/* One register of an opcode, explicit or implicit, or the flags. Tied operands are one. */
struct exg_register_operand {
	enum exg_use role;
	enum exg_file file;
	unsigned bits;
	char src[EXG_OPERAND_NAME_SIZE]; /* its name in the src column; empty when it is not read */
	char dst[EXG_OPERAND_NAME_SIZE]; /* likewise for the dst column */
	int use, def;                    /* its explicit operands, or -1 */
	int register_class;              /* -1 when it is implicit */
	bool consumed;                   /* the mask of a gather, which leaves it empty */

	/* An implicit one: its index in the file, and LLVM's registers that are read and written.
	 */
	unsigned fixed_index, fixed_source, fixed_destination;
	bool high_byte;
	/* As llvm-mca numbers reads and writes: explicit ones, then implicit; or EXG_UNLISTED. */
	int read_number, write_number;
};

static inline bool exg_is_implicit(const struct exg_register_operand *operand)
{
	return operand->register_class < 0;
}

static inline bool exg_is_updated(const struct exg_register_operand *operand)
{
	return operand->src[0] && operand->dst[0];
}

static inline bool exg_is_address(const struct exg_register_operand *operand)
{
	return operand->role == EXG_USE_BASE || operand->role == EXG_USE_INDEX;
}

struct exg_opcode {
	struct exg_opcode_info info; /* LLVM's own description */
	unsigned traits;
	enum exg_flow flow;
	int target_operand;    /* a direct branch's distance, or -1 */
	int offset_operand;    /* an absolute address that stands for a memory reference, or -1 */
	bool loads, stores;    /* through a reference, the stack or a string's pointers */
	unsigned memory_bytes; /* of the reference, or of one lane of a gather; 0 if it has no size
	                        */
	int stack_step;        /* what a push, pop, call or return adds to rsp */
	unsigned register_count;
	struct exg_register_operand registers[]; /* explicit, then the address's, then implicit */
};

#define EXG_EACH_REGISTER(operand, opcode)                                                         \
	for (__auto_type(operand) = (opcode)->registers;                                           \
	     (operand) < (opcode)->registers + (opcode)->register_count; (operand)++)

/* The record is made on first use, and lasts. */
const struct exg_opcode *exg_opcode_get(unsigned number);
/* Stands for bytes that are no instruction: its name is empty, and it does nothing. */
extern const struct exg_opcode exg_no_opcode;

/* Gives inst operands that suit its opcode; all immediates are 0. */
void exg_example_operands(const struct exg_opcode_info *info, struct exg_inst *inst);
/* Appends the first word of the instruction's text that is no prefix, such as "addl". */
void exg_add_mnemonic(struct exg_target *target, const struct exg_inst *inst, bool intel,
                      struct exg_buffer *out);
/* The first operand in that role, or -1. */
int exg_operand_with_role(const struct exg_opcode_info *info, enum exg_operand_role role);

/* Instructions */

struct exg_instruction {
	const struct exg_opcode *opcode; /* never NULL */
	struct exg_inst mc;              /* its explicit operands */
	uint64_t address;
	uint64_t symbol; /* where its displacement leads once it is relocated, if that is known */
	uint8_t bytes[EXG_MAX_INST_BYTES];
	uint8_t size;          /* 0 when the bytes are not known */
	uint8_t opcode_at;     /* in the bytes: after legacy prefixes and REX */
	bool locked, repeated; /* the second is a string instruction's rep */
};

/* Takes prefixes together with their instruction; a locked one gets LLVM's locked opcode.
 * False, with size 0 and exg_no_opcode, when the bytes are no instruction. */
bool exg_instruction_decode(struct exg_instruction *instruction, struct exg_target *target,
                            const void *bytes, size_t length, uint64_t address);
/* Gives it LLVM's opcode for the same instruction under a lock prefix, if there is one. */
void exg_locked_opcode(struct exg_inst *mc);
/* For a well-formed instruction whose bytes are not at hand. */
struct exg_instruction exg_instruction_of(const struct exg_inst *mc);
/* Appends AT&T text, with any prefixes. */
void exg_instruction_print(struct exg_target *target, const struct exg_instruction *instruction,
                           struct exg_buffer *out);

static inline bool exg_instruction_has(const struct exg_instruction *instruction, unsigned traits)
{
	return instruction->opcode->traits & traits;
}

static inline uint64_t exg_instruction_end(const struct exg_instruction *instruction)
{
	return instruction->address + instruction->size;
}

/* Whether the opcode's name fits one of the space-separated shell patterns. */
bool exg_instruction_is(const struct exg_instruction *instruction, const char *patterns);
/* Where a direct branch, jump or call leads; 0 for any other instruction. */
uint64_t exg_branch_target(const struct exg_instruction *instruction);
/* The five operands of its memory reference, or NULL. */
const struct exg_operand *exg_memory_reference(const struct exg_instruction *instruction);
bool exg_is_rip_relative(const struct exg_instruction *instruction);
/* Whether its register sources are all one register, or its one source is its destination. */
bool exg_repeats_register(const struct exg_instruction *instruction);
/* Whether its result does not depend on the register that it is given twice, as in
 * `xor %eax, %eax`. Whether a core knows that has to be measured. */
bool exg_is_idiom(const struct exg_instruction *instruction);
/* Whether the two share a dispatch slot on that CPU. */
bool exg_instructions_fuse(const struct exg_cpu *cpu, const struct exg_instruction *first,
                           const struct exg_instruction *branch);

/* Reads and writes */

/* A place holds one value: a whole register, the carry, the other flags, or memory. */
enum {
	EXG_NO_PLACE = -1, /* x87, segment, control and tile registers, and rip */
	EXG_PLACE_GENERAL = 0,
	EXG_PLACE_VECTOR = EXG_PLACE_GENERAL + 16,
	EXG_PLACE_MASK = EXG_PLACE_VECTOR + 32,
	EXG_PLACE_FLAGS = EXG_PLACE_MASK + 8,
	EXG_PLACE_CARRY,
	EXG_PLACE_MEMORY,
	EXG_PLACE_MMX,
	EXG_PLACE_APX = EXG_PLACE_MMX + 8, /* r16 to r31 */
	EXG_PLACE_COUNT = EXG_PLACE_APX + 16,
};

int exg_register_place(int64_t reg);

struct exg_dependency {
	int place;
	enum exg_use use; /* of a read */
	unsigned reg;     /* LLVM's number; 0 for memory */
	int number;       /* the register operand's read_number or write_number */
	const char *name; /* as in the src and dst columns */
};

struct exg_dependencies {
	struct exg_dependency items[EXG_MAX_REGISTER_OPERANDS + 4];
	unsigned count;
};

/* In the order of the opcode's registers, with memory last. An idiom's reads are listed. The rsp
 * of an opcode with a stack_step is not: the core's stack engine keeps it off every chain. */
void exg_accesses_of(const struct exg_instruction *instruction, struct exg_dependencies *reads,
                     struct exg_dependencies *writes);

/* A bit for each place below EXG_PLACE_MMX. */
typedef uint64_t exg_places;
#define EXG_PLACE_BIT(place) ((exg_places)1 << (place))

struct exg_data_flow {
	exg_places reads, writes;
};

/* What its results depend on, and where they go: with rsp, and without an idiom's sources or
 * what it only merges. */
struct exg_data_flow exg_data_flow_of(const struct exg_instruction *instruction);

#endif
