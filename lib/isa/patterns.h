/* patterns.h: how tables name opcodes and mnemonics. */
#ifndef EXG_ISA_PATTERNS_H
#define EXG_ISA_PATTERNS_H

#include <stdbool.h>

/* Whether name matches one of the space-separated shell patterns. */
bool exg_matches(const char *patterns, const char *name);

#endif
