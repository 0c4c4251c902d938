/* exact.h: an instruction as text that names its opcode, like "ADD32ri EAX EAX i_0x1".
 * It is llvm-exegesis's notation, and that of the insts column and of EXG-INST comments. */
#ifndef EXG_ISA_EXACT_H
#define EXG_ISA_EXACT_H

#include "llvm/mc.h"

void exg_exact_write(const struct exg_inst *inst, struct exg_buffer *out);

enum exg_exact_result {
	EXG_EXACT_OK,
	EXG_EXACT_UNKNOWN_NAME, /* an opcode or register that this LLVM does not have */
	EXG_EXACT_MALFORMED,
};

/* Does not hold the operands against the opcode: exg_inst_is_well_formed does. */
enum exg_exact_result exg_exact_parse(const char *text, size_t length, struct exg_inst *inst,
                                      struct exg_error *error);

#endif
