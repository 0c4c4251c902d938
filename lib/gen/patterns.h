/* patterns.h: how the generator's tables name opcodes. */
#ifndef EXG_GEN_PATTERNS_H
#define EXG_GEN_PATTERNS_H

#include <stdbool.h>

/* Whether name matches one of the space-separated shell patterns. */
bool exg_matches(const char *patterns, const char *name);

#endif
