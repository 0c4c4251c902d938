/* syntax.h: an opcode as the vendors' manuals write it: "vpermd ymm{k}, ymm, m256". */
#ifndef EXG_REPORT_SYNTAX_H
#define EXG_REPORT_SYNTAX_H

#include "llvm/mc.h"

/* Each overwrites the buffer and returns its text, which is "" for a pseudo-instruction. */
const char *exg_opcode_syntax(struct exg_target *target, unsigned opcode, struct exg_buffer *out);
/* The mnemonic that snippets have: "addl" for ADD32rr. */
const char *exg_opcode_att_mnemonic(struct exg_target *target, unsigned opcode,
                                    struct exg_buffer *out);

#endif
