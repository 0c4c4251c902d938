/* crash_guard.h: a guard around LLVM's assembler, which expands macros without limit and may crash.
 */
#ifndef EXG_ASM_CRASH_GUARD_H
#define EXG_ASM_CRASH_GUARD_H

#include "llvm/assembler.h"

/* The memory that a text may take; the time that any may take, and that each MiB of it adds. */
enum {
	EXG_GUARD_MIB = 176,
	EXG_GUARD_MILLISECONDS = 500,
	EXG_GUARD_MILLISECONDS_PER_MIB = 500,
};

enum exg_guard_verdict { EXG_GUARD_CRASHED, EXG_GUARD_TOO_LARGE, EXG_GUARD_PASSED };

struct exg_guard_outcome {
	enum exg_guard_verdict verdict;
	unsigned long line; /* of the text, where it stopped; 0 when unknown */
};

/* Assembles the text in a child process, and throws the result away. */
struct exg_guard_outcome exg_guard_try(struct exg_target *target, const struct exg_buffer *text,
                                       bool intel);

#endif
