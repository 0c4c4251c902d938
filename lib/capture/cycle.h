/* cycle.h: the length of a cycle. */
#ifndef EXG_CAPTURE_CYCLE_H
#define EXG_CAPTURE_CYCLE_H

/* In seconds, on this core, now. It takes some 50 µs to find out. */
double exg_cycle_seconds(void);

#endif
