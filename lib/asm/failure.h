/* failure.h: why a snippet became an error row. */
#ifndef EXG_ASM_FAILURE_H
#define EXG_ASM_FAILURE_H

#include "base/error.h"

/* Each is the first word of a reason. */
enum exg_cause {
	EXG_NO_FAILURE,
	EXG_BAD_SYNTAX,
	EXG_BAD_ANNOTATION,
	EXG_PAST_LIMIT,
	EXG_CONTROL_FLOW,
	EXG_NO_ENCODING,
};

struct exg_asm_failure {
	enum exg_cause cause;
	struct exg_error error;
};

/* Sets the cause and gives the error to fill in: `return exg_fail_at(exg_blame(...), ...)`. */
static inline struct exg_error *exg_blame(struct exg_asm_failure *failure, enum exg_cause cause)
{
	failure->cause = cause;
	return &failure->error;
}

/* For a step that was handed failure->error: `step(...) || exg_failed(...)`. */
static inline bool exg_failed(struct exg_asm_failure *failure, enum exg_cause cause)
{
	failure->cause = cause;
	return false;
}

#endif
