/* sets.h: from the pressure on each blocker to the µops of each set of ports. No timing here. */
#ifndef EXG_PORTS_SETS_H
#define EXG_PORTS_SETS_H

#include "base/buffer.h"
#include "ports/family.h"

enum { EXG_MOST_SETS = 4 * EXG_MOST_BLOCKERS };

struct exg_port_use {
	struct exg_set_use {
		unsigned set; /* bit n stands for port n */
		int uops;
		bool unsplit; /* the sets inside it contradicted it */
	} sets[EXG_MOST_SETS];
	size_t count;
};

/* pressures has one for each blocker of the unit; a negative one is unknown. A blocker's pressure
 * includes the µops of every set inside its own. */
struct exg_port_use exg_sets_explain(const struct exg_unit *unit, const int *pressures);

/* Each adds to what text already holds, after a space: "FP0+FP1", and "FP0+FP1=1 FP2=2". */
void exg_set_print(const struct exg_unit *unit, unsigned set, struct exg_buffer *text);
void exg_sets_print(const struct exg_unit *unit, const struct exg_port_use *use,
                    struct exg_buffer *text);
/* Names the sets of which the use may say too little: for want of their pressure, one of its sets
 * may be too wide, or it may lack some of the `most` µops that there can be. */
void exg_sets_print_doubts(const struct exg_unit *unit, const int *pressures,
                           const struct exg_port_use *use, int most, struct exg_buffer *text);

#endif
