/* xsave_area.h: between a thread's groups of registers and XSAVE's standard layout on this CPU. */
#ifndef EXG_EXEC_XSAVE_AREA_H
#define EXG_EXEC_XSAVE_AREA_H

#include "job/recording.h"

/* Enough for every group that a recording has. */
enum { EXG_XSAVE_AREA_BYTES = 4096 };

/* The bits of those groups that this machine has; 0 if it has no XSAVE. */
uint32_t exg_xsave_components(void);
void exg_xsave_area_read(struct exg_thread_state *state, const uint8_t *area);
/* A group of zeros is marked as unused, since upper halves in use slow SSE code down. Groups that
 * this machine lacks are left out. */
void exg_xsave_area_write(const struct exg_thread_state *state, uint8_t *area);

#endif
