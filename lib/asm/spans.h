/* spans.h: which stretches of a program are snippets. */
#ifndef EXG_ASM_SPANS_H
#define EXG_ASM_SPANS_H

#include "asm/program.h"
#include "snippet/regions.h"

struct exg_asm_span {
	size_t first, end; /* pieces; none when there is no code */
	const char *name;  /* of its region, loop or function, or NULL */
	const struct exg_region *region;
	bool function;
	bool split; /* the region has more code in another section */
	/* The branch back to the top, or the function's return, with its prefixes; else end. */
	size_t closing;
};

struct exg_asm_spans {
	struct exg_asm_span *items;
	size_t count, capacity;
};

enum exg_division {
	EXG_AS_GENERATED, /* one span, just as it stands */
	EXG_AS_ONE,       /* one span, which may be a loop */
	EXG_AS_WRITTEN,   /* regions, else the loops or functions of compiled code, else one */
};

/* Replaces the list, which gets at least one span. An error in a line that no snippet holds
 * is a span of its own. */
void exg_spans_find(const struct exg_program *program, const struct exg_regions *regions,
                    enum exg_division division, struct exg_asm_spans *spans);

#endif
