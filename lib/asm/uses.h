/* uses.h: what of the machine's state some code touches; the uses column. */
#ifndef EXG_ASM_USES_H
#define EXG_ASM_USES_H

#include "job/setup.h"
#include "llvm/mc.h"

/* A set of EXG_USES_ bits. */
typedef uint32_t exg_uses;

exg_uses exg_uses_of(const struct exg_inst *inst, const struct exg_opcode_info *info);
/* The width that VEX or EVEX gives a vector instruction with a memory operand, which may have no
 * register of that width. */
exg_uses exg_uses_of_width(const unsigned char *bytes, size_t size);
bool exg_touches_memory(const struct exg_opcode_info *info);

/* The legacy prefixes that the bytes begin with. */
size_t exg_prefix_count(const unsigned char *bytes, size_t size);

#endif
