/* dispatch.h: the slots that instructions take, and how many the core starts and holds. */
#ifndef EXG_EXPLAIN_DISPATCH_H
#define EXG_EXPLAIN_DISPATCH_H

#include "explain/work.h"

/* Sets the width, the window and the cycles of a taken branch. */
void exg_find_front_end(struct exg_work *work, const struct exg_prices *prices);
void exg_find_slots(struct exg_step_work *own, double width, const struct exg_prices *prices,
                    const struct exg_step *step);
/* Microcode begins and ends with a cycle, so it also takes the slots that are left in those. */
void exg_round_to_microcode(struct exg_work *work, size_t count);

#endif
