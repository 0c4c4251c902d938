/* listing.h: a snippet's instructions as they were written. */
#ifndef EXG_ASM_LISTING_H
#define EXG_ASM_LISTING_H

#include "asm/assemble.h"
#include "asm/excerpt.h"

/* Keeps its memory from snippet to snippet. A zeroed one is empty. */
struct exg_asm_listing {
	struct exg_snippet snippet;
	struct exg_source_instruction *items;
	size_t count, capacity;
	struct exg_buffer texts;
};

/* Sets the snippet's instructions and undecoded_line. */
void exg_asm_listing_fill(struct exg_asm_listing *listing, struct exg_excerpt code, bool intel);
void exg_asm_listing_free(struct exg_asm_listing *listing);

#endif
