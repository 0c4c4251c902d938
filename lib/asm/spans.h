/* spans.h: which stretches of a program are snippets. */
#ifndef EXG_ASM_SPANS_H
#define EXG_ASM_SPANS_H

#include "asm/own_count.h"
#include "asm/span.h"

enum exg_division {
	EXG_AS_GENERATED, /* one span, just as it stands */
	EXG_AS_ONE,       /* one span, which may be a loop */
	EXG_AS_BLOCKS,
	/* In order of preference: the first that finds something in a file decides. */
	EXG_AS_MARKED, /* regions, and what IACA's markers enclose */
	EXG_AS_LOOPS,
	EXG_AS_FUNCTIONS,
	EXG_AS_WHOLE, /* all of each section, or of each function that is asked for */
};

struct exg_divider {
	const struct exg_program *program;
	const struct exg_regions *regions;
	const struct exg_asm_function *only; /* else every selected function */
	bool filtered;                       /* not all functions are selected */
	bool keeps_surroundings; /* the lines around a loop in hand-written text stay with it */
	struct exg_given given;
	size_t left_out; /* instructions so far that picking loops has left in no span */
};

/* Replaces the list. It gets one span, which may be empty, as generated or as one; in any other
 * division it may get none. */
void exg_spans_find(struct exg_divider *divider, enum exg_division division,
                    struct exg_asm_spans *spans);
/* Appends a span for the first line in error that no span holds, if there is one. */
void exg_spans_add_stray_error(const struct exg_program *program, struct exg_asm_spans *spans);

#endif
