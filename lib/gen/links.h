/* links.h: the instructions that stand beside the one under test. Helpers carry a dependency
 * from one register to another; breakers end one. */
#ifndef EXG_GEN_LINKS_H
#define EXG_GEN_LINKS_H

#include "gen/draft.h"

/* One end of a link. */
struct exg_link_end {
	struct exg_place place;
	unsigned bits;
	bool high_byte;
	bool keeps_value; /* a general register that must leave the link as it entered it */
};

/* Gives the register its value again, with no dependency. Keeps the flags, unless it is they. */
void exg_break(struct exg_draft *draft, struct exg_link_end end, uint64_t value);
/* The same by a zero idiom or a move, which need no port. It may change the flags, and it
 * zeroes a general register whose value is of no account. */
void exg_break_cheaply(struct exg_draft *draft, struct exg_link_end end, uint64_t value);

/* Makes `to` wait for `from`. */
void exg_link(struct exg_draft *draft, struct exg_link_end from, struct exg_link_end to);
/* Gives a general register its value again, one step of a chain later. */
void exg_link_reset(struct exg_draft *draft, struct exg_place place, uint64_t value);

/* Gives a chain whose helpers cannot be timed apart the loop that bounds their cost from above. */
void exg_rest_of_helpers(struct exg_draft *draft);

/* Moves `bytes` bytes between a general or vector register and the address. */
void exg_link_load(struct exg_draft *draft, const char *address, unsigned bytes,
                   struct exg_place to);
void exg_link_store(struct exg_draft *draft, struct exg_place from, unsigned bytes,
                    const char *address);

#endif
