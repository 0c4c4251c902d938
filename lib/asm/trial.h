/* trial.h: a guard around LLVM's assembler, which expands macros without limit and may crash. */
#ifndef EXG_ASM_TRIAL_H
#define EXG_ASM_TRIAL_H

#include "llvm/assembler.h"

/* The memory that a text may take; the time that any may take, and that each MiB of it adds. */
enum {
	EXG_TRIAL_MIB = 176,
	EXG_TRIAL_MILLISECONDS = 500,
	EXG_TRIAL_MILLISECONDS_PER_MIB = 500,
};

enum exg_trial_verdict { EXG_TRIAL_CRASHED, EXG_TRIAL_TOO_LARGE, EXG_TRIAL_PASSED };

struct exg_trial {
	enum exg_trial_verdict verdict;
	unsigned long line; /* of the text, where it stopped; 0 when unknown */
};

/* Assembles the text in a child process, and throws the result away. */
struct exg_trial exg_trial_run(struct exg_target *target, const struct exg_buffer *text,
                               bool intel);

#endif
