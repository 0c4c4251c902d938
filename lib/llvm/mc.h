/* mc.h: LLVM's x86-64 opcodes, registers and instructions, as plain C.
 *
 *	exg_inst_decode(target, "\x48\x0f\xaf\xc1", 4, &inst, NULL);
 *	exg_opcode_name(inst.opcode);                 "IMUL64rr"
 *	exg_inst_print(target, &inst, &text);         "imulq %rcx, %rax"
 */
#ifndef EXG_LLVM_MC_H
#define EXG_LLVM_MC_H

#include "base/base.h"

__BEGIN_DECLS

enum { EXG_MAX_OPERANDS = 12, EXG_MAX_INST_BYTES = 15 };

/* The bytes that may stand before REX, VEX or an opcode. */
#define EXG_LEGACY_PREFIXES "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"

/* The five operands of a memory reference, in LLVM's order. */
enum {
	EXG_MEM_BASE,
	EXG_MEM_SCALE,
	EXG_MEM_INDEX,
	EXG_MEM_DISP,
	EXG_MEM_SEGMENT,
	EXG_MEM_OPERANDS
};

/* One CPU with its features. Opcodes and registers are numbered alike for all CPUs. */
struct exg_target;

/* cpu NULL or "native" is the host, with the features it really has. features is NULL or like
 * "+avx2,-fma". NULL for an unknown CPU or feature; the error suggests the nearest names. */
struct exg_target *exg_target_open(const char *cpu, const char *features, struct exg_error *error);
void exg_target_close(struct exg_target *target); /* accepts NULL */
const char *exg_target_cpu(const struct exg_target *target);
/* False also for a feature that this LLVM does not know. */
bool exg_target_has_feature(const struct exg_target *target, const char *name);

/* Registers, by LLVM's upper-case names. Number 0 is no register. */
unsigned exg_register_count(void);
const char *exg_register_name(unsigned reg);
unsigned exg_register_find(const char *name); /* any letter case; 0 when unknown */
bool exg_registers_overlap(unsigned a, unsigned b);

struct exg_register_class {
	const char *name;
	const uint16_t *members;
	unsigned count;
};

struct exg_register_class exg_register_class(int id);
bool exg_register_class_has(int id, unsigned reg);

enum exg_operand_role {
	EXG_ROLE_REGISTER,
	EXG_ROLE_IMMEDIATE,
	EXG_ROLE_MEMORY, /* one of the operands that make up a memory reference */
	EXG_ROLE_BRANCH_TARGET,
	EXG_ROLE_CONDITION,
	EXG_ROLE_ROUNDING,
};

struct exg_operand_info {
	enum exg_operand_role role;
	int register_class; /* -1 when it has none */
	int tied_to;        /* the definition that must be the same register, or -1 */
};

struct exg_opcode_info {
	const char *name;
	unsigned operand_count, def_count; /* definitions come first */
	struct exg_operand_info operands[EXG_MAX_OPERANDS];
	const uint16_t *implicit_uses, *implicit_defs;
	unsigned implicit_use_count, implicit_def_count;
	int memory_operand;   /* the first of a five-operand memory reference, or -1 */
	unsigned sched_class; /* before variants are resolved */
	bool pseudo;          /* has no encoding */
	bool may_load, may_store, side_effects;
	bool branch, conditional_branch, indirect_branch, call, returns;
};

unsigned exg_opcode_count(void);
const char *exg_opcode_name(unsigned opcode);
/* The exact name, else any letter case. */
bool exg_opcode_find(const char *name, unsigned *opcode);
/* Fails with "unknown opcode 'NAME'; did you mean ...?". */
bool exg_opcode_unknown(const char *name, struct exg_error *error);
void exg_opcode_describe(unsigned opcode, struct exg_opcode_info *info);

enum exg_operand_kind { EXG_OPERAND_REGISTER, EXG_OPERAND_INTEGER, EXG_OPERAND_DOUBLE };

struct exg_operand {
	enum exg_operand_kind kind;
	int64_t value; /* a register's number, an integer, or a double's bits */
};

/* Operands in MCInst order: definitions first, tied ones repeated, implicit ones absent. */
struct exg_inst {
	unsigned opcode;
	unsigned prefixes; /* MCInst's flags: a lock or rep that was written, a forced encoding */
	unsigned operand_count;
	struct exg_operand operands[EXG_MAX_OPERANDS];
};

/* Whether the operands are of the number, kinds and register classes that the opcode takes.
 * LLVM trusts its caller, so check what came from a file before printing or encoding it. */
bool exg_inst_is_well_formed(const struct exg_inst *inst);
/* Each appends one line, with one space after the mnemonic: in AT&T syntax, and in Intel's, which
 * names the size of a memory operand. target may be NULL. */
void exg_inst_print(struct exg_target *target, const struct exg_inst *inst, struct exg_buffer *out);
void exg_inst_print_intel(struct exg_target *target, const struct exg_inst *inst,
                          struct exg_buffer *out);
/* Appends the bytes of this very opcode. False, with nothing added, when it has none. */
bool exg_inst_encode(struct exg_target *target, const struct exg_inst *inst,
                     struct exg_buffer *out);
/* The same, for an instruction that is known to be well formed. */
bool exg_inst_encode_unchecked(struct exg_target *target, const struct exg_inst *inst,
                               struct exg_buffer *out);
/* Decodes the first instruction; returns its size, or 0. text, unless NULL, gets what LLVM's
 * AT&T printer writes, tabs and all. A lock prefix may come back as an instruction by itself. */
size_t exg_inst_decode(struct exg_target *target, const void *bytes, size_t length,
                       struct exg_inst *inst, struct exg_buffer *text);

/* The class of inst on this CPU, with variants resolved; 0 when there is none. */
unsigned exg_sched_class_resolve(struct exg_target *target, const struct exg_inst *inst);
/* Appends the class's name, or its number where this build of LLVM omits names. */
void exg_sched_class_name(const struct exg_target *target, unsigned sched_class,
                          struct exg_buffer *out);

__END_DECLS

#endif
