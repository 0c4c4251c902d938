/* names.h: how exg's tables name the parts of an instruction. For `addl $1, %eax`:
 *
 *	register	EAX is 32 bits of general register 0
 *	operands	dst and src1, as in the src and dst columns
 *	opcode		ADD32ri, which the pattern ADD32r* matches
 *	exactly		ADD32ri EAX EAX i_0x1
 *	features	none; vaddps would need avx
 */
#ifndef EXG_ISA_NAMES_H
#define EXG_ISA_NAMES_H

#include "llvm/mc.h"

enum exg_file {
	EXG_FILE_NONE, /* control, debug, tile and status registers, rip, and no register */
	EXG_FILE_GENERAL,
	EXG_FILE_VECTOR,
	EXG_FILE_MASK,
	EXG_FILE_MMX,
	EXG_FILE_X87,
	EXG_FILE_FLAGS,
	EXG_FILE_SEGMENT,
	EXG_FILE_COUNT,
};

/* General registers in the order of their encoding. */
enum { EXG_RAX, EXG_RCX, EXG_RDX, EXG_RBX, EXG_RSP, EXG_RBP, EXG_RSI, EXG_RDI };

struct exg_register {
	enum exg_file file;
	unsigned index; /* within the file; ah has rax's */
	unsigned bits;
	bool high_byte;
};

struct exg_register exg_register_describe(unsigned reg);
/* LLVM's number for that part of a register, or 0 when there is no such part. */
unsigned exg_register_part(enum exg_file file, unsigned index, unsigned bits);

enum { EXG_OPERAND_NAME_SIZE = 16 };

/* "dst", "dst2", ... for definitions; "src1", "src2", ... for the register operands that are
 * read, tied ones and masks included; "" for immediates and the parts of a memory reference. */
void exg_operand_name(const struct exg_opcode_info *info, unsigned operand,
                      char name[EXG_OPERAND_NAME_SIZE]);
/* The operand of that name, or -1. */
int exg_operand_find(const struct exg_opcode_info *info, const char *name);

/* Whether name matches one of the space-separated shell patterns. */
bool exg_matches(const char *patterns, const char *name);

/* The exact notation is llvm-exegesis's, and that of the insts column and of EXG-INST comments. */
void exg_exact_write(const struct exg_inst *inst, struct exg_buffer *out);

/* Appends ".byte 0x0f, 0x0b", or nothing for no bytes. */
void exg_put_byte_directive(const void *bytes, size_t size, struct exg_buffer *out);

enum exg_exact_result {
	EXG_EXACT_OK,
	EXG_EXACT_UNKNOWN_NAME, /* an opcode or register that this LLVM does not have */
	EXG_EXACT_MALFORMED,
};

/* Does not hold the operands against the opcode: exg_inst_is_well_formed does. */
enum exg_exact_result exg_exact_parse(const char *text, size_t length, struct exg_inst *inst,
                                      struct exg_error *error);

/* The CPU features that an instruction needs, which LLVM's descriptions do not say. */

enum exg_encoding { EXG_LEGACY, EXG_REX2, EXG_VEX, EXG_XOP, EXG_EVEX };

/* How many legacy prefixes the bytes begin with. */
size_t exg_legacy_prefix_count(const uint8_t *bytes, size_t size);
enum exg_encoding exg_encoding_of(const void *code, size_t size);

/* By LLVM's names. Nothing up to SSE4.2 is listed, nor AVX-512's BW, DQ, CD and VL. */
struct exg_features {
	const char *names[2];
	size_t count;
};

/* The bytes are the instruction's, with any prefixes. */
struct exg_features exg_features_of(struct exg_target *target, const struct exg_inst *inst,
                                    const void *bytes, size_t size);
bool exg_opcode_uses_tiles(const char *name);

#endif
