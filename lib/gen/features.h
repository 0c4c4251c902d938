/* features.h: the CPU features that an opcode needs, which LLVM's descriptions do not say. */
#ifndef EXG_GEN_FEATURES_H
#define EXG_GEN_FEATURES_H

#include "gen/tested.h"

/* By LLVM's names, as far as they are known. */
struct exg_needs {
	const char *features[2];
	size_t count;
};

struct exg_needs exg_needs_of(const struct exg_tested *tested);
bool exg_uses_tiles(const struct exg_tested *tested);

#endif
