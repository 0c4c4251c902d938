/* reloads.h: which loads of a loop read what one of its stores has just written, which no
 * scheduling model times. */
#ifndef EXG_MODEL_RELOADS_H
#define EXG_MODEL_RELOADS_H

#include "model/body.h"
#include "model/step.h"

enum { EXG_GENERAL_REGISTERS = 16 };

/* At the loop's head. Pointers that are not known are taken to be far apart. */
struct exg_known_registers {
	uint64_t values[EXG_GENERAL_REGISTERS];
	unsigned known; /* a bit for each */
};

struct exg_reloads {
	struct exg_reload *by_step; /* the caller frees it */
	bool partial;               /* a load needs more bytes than the store that it meets wrote */
	bool data_decides;          /* loads and stores take their addresses from loaded data */
	/* Among the addresses that follow from known registers: an access that spans two cache
	 * lines, and a load at the same place in its page as a recent store in another. */
	bool splits_line, aliases_page;
};

struct exg_reloads exg_find_reloads(const struct exg_step *steps, size_t count,
                                    const struct exg_known_registers *registers);
/* In the same pass or one of the next few. */
bool exg_reloads_a_store(const struct exg_body *body);

#endif
