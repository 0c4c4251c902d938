/* indirect_jumps.h: a disturbance that the gauge cannot see. While one thread of a Skylake core has
 * a Spectre mitigation switched on, even an idle one, the other's returns and indirect jumps are
 * not predicted, and take some nine cycles more. */
#ifndef EXG_EXEC_INDIRECT_JUMPS_H
#define EXG_EXEC_INDIRECT_JUMPS_H

#include <stdbool.h>

/* Whether that is so now. Takes two microseconds. On a machine where it is always so, the first
 * call waits half a second for a change, and every call says no. */
bool exg_indirect_jumps_are_slowed(void);

#endif
