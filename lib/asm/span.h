/* span.h: a stretch of a program's pieces that makes one snippet. */
#ifndef EXG_ASM_SPAN_H
#define EXG_ASM_SPAN_H

#include "asm/program.h"
#include "snippet/regions.h"

enum exg_span_kind { EXG_SPAN_OTHER, EXG_SPAN_MARKED, EXG_SPAN_FUNCTION, EXG_SPAN_BLOCK };

struct exg_asm_span {
	size_t first, end; /* pieces; none when there is no code */
	enum exg_span_kind kind;
	/* The branch back to the top, or the function's return, with its prefixes; else end. */
	size_t closing;
	const char *name; /* of its region or loop, or NULL */
	const struct exg_region *region;
	const struct exg_asm_function *function; /* the stretch that holds it; NULL without code */
	size_t lead_in;    /* the first piece that may run before it and set its registers */
	size_t inner_loop; /* the closing branch of a loop whose count it sets, or 0 */
	bool split;        /* the region has more code in another section */
	bool narrowed;     /* lines around this loop were left out of hand-written text */
};

struct exg_asm_spans {
	struct exg_asm_span *items;
	size_t count, capacity;
};

static inline bool exg_span_is_loop(const struct exg_program *program,
                                    const struct exg_asm_span *span)
{
	return span->closing < span->end && program->items[span->end - 1].flow != EXG_RETURN;
}

#endif
