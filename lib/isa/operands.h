/* operands.h: the names that the src and dst columns give an opcode's explicit operands. */
#ifndef EXG_ISA_OPERANDS_H
#define EXG_ISA_OPERANDS_H

#include "llvm/mc.h"

enum { EXG_OPERAND_NAME_SIZE = 16 };

/* "dst", "dst2", ... for definitions; "src1", "src2", ... for the register operands that are
 * read, tied ones and masks included; "" for immediates and the parts of a memory reference. */
void exg_operand_name(const struct exg_opcode_info *info, unsigned operand,
                      char name[EXG_OPERAND_NAME_SIZE]);
/* The operand of that name, or -1. */
int exg_operand_find(const struct exg_opcode_info *info, const char *name);

#endif
