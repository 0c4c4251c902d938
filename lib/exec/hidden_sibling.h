/* hidden_sibling.h: two ways in which the other thread of a Skylake core slows code while it
 * dispatches next to nothing, so that the gauge reads quiet. Each test says whether that is so now,
 * and takes a microsecond or two. */
#ifndef EXG_EXEC_HIDDEN_SIBLING_H
#define EXG_EXEC_HIDDEN_SIBLING_H

#include <stdbool.h>

/* While it has a Spectre mitigation switched on, returns and indirect jumps are not predicted, and
 * take some nine cycles more. On a machine where that is always so, the first call waits half a
 * second for a change, and every call says no. */
bool exg_indirect_jumps_are_slowed(void);
/* For milliseconds at a time, stores do not reach their rate of one a cycle. */
bool exg_stores_are_slowed(void);

#endif
