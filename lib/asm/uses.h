/* uses.h: what of the machine's state some code touches; the uses column. */
#ifndef EXG_ASM_USES_H
#define EXG_ASM_USES_H

#include "llvm/mc.h"

/* A set, with one bit for each word of the column. */
typedef uint32_t exg_uses;

exg_uses exg_uses_of(const struct exg_inst *inst, const struct exg_opcode_info *info);
/* For bytes that could not be decoded. */
exg_uses exg_uses_unknown(void);
void exg_uses_write(exg_uses uses, struct exg_buffer *out);

#endif
