/* sample.h: what can be learnt of an opcode by encoding and printing one instance of it. */
#ifndef EXG_GEN_SAMPLE_H
#define EXG_GEN_SAMPLE_H

#include "gen/tested.h"

/* Gives the instruction operands that suit its opcode; all immediates are 0. */
void exg_sample_operands(const struct exg_opcode_info *info, struct exg_inst *inst);
/* From target and info, fills in sample, mnemonic, encoding, needs, valid_in_64_bit_mode and
 * memory_bytes. False when the opcode has no encoding. */
bool exg_sample_take(struct exg_tested *tested);

#endif
