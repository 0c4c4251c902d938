/* sample.h: what can be learnt of an opcode by encoding and printing one instance of it. */
#ifndef EXG_GEN_SAMPLE_H
#define EXG_GEN_SAMPLE_H

#include "gen/tested.h"

/* From target and info, fills in sample, mnemonic, encoding, valid_in_64_bit_mode and
 * memory_bytes. False when the opcode has no encoding. */
bool exg_sample_take(struct exg_tested *tested);

#endif
