/* features.h: the CPU features that an instruction needs, which LLVM's descriptions do not say. */
#ifndef EXG_ISA_FEATURES_H
#define EXG_ISA_FEATURES_H

#include "llvm/mc.h"

enum exg_encoding { EXG_LEGACY, EXG_REX2, EXG_VEX, EXG_XOP, EXG_EVEX };

enum exg_encoding exg_encoding_of(const void *code, size_t size);

/* By LLVM's names. Nothing up to SSE4.2 is listed, nor AVX-512's BW, DQ, CD and VL. */
struct exg_features {
	const char *names[2];
	size_t count;
};

/* The bytes are the instruction's, with any prefixes. */
struct exg_features exg_features_of(struct exg_target *target, const struct exg_inst *inst,
                                    const void *bytes, size_t size);
bool exg_opcode_uses_tiles(const char *name);

#endif
