/* assembler.h: LLVM's assembly parser, for one line and for a whole text. */
#ifndef EXG_LLVM_ASSEMBLER_H
#define EXG_LLVM_ASSEMBLER_H

#include "llvm/mc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Parses a line of AT&T text that is one instruction, draws no error or warning, and names no
 * symbol or branch target. False for any other line. Quick and silent; memory does not grow. */
bool exg_text_parse(struct exg_target *target, const char *line, struct exg_inst *inst);
/* Whether exg_text_parse gives this opcode, these operands and the bytes of exg_inst_encode. */
bool exg_text_parses_as(struct exg_target *target, const char *line, const struct exg_inst *inst);

#ifdef __cplusplus
}
#endif

#endif
