/* uses.h: what of the machine's state some code touches; the uses column. */
#ifndef EXG_ASM_USES_H
#define EXG_ASM_USES_H

#include "job/setup.h"
#include "llvm/mc.h"

/* A set of EXG_USES_ bits. */
typedef uint32_t exg_uses;

exg_uses exg_uses_of(const struct exg_inst *inst, const struct exg_opcode_info *info);

#endif
