/* registers.h: which hardware register one of LLVM's register names is part of. */
#ifndef EXG_ISA_REGISTERS_H
#define EXG_ISA_REGISTERS_H

#include <stdbool.h>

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

#endif
