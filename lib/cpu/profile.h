/* profile.h: how code is best timed on this host. lib/calibrate finds it by trial, and the modules
 * that measure are given it in place of a CPU's name. On a Zen 3 guest, for example:
 *
 *	.width = 6, .filler = EXG_FILLER_NOP, .clock_step = 30, .shape = {37, 1024, 1024}
 */
#ifndef EXG_CPU_PROFILE_H
#define EXG_CPU_PROFILE_H

#include <stdbool.h>
#include <stddef.h>

/* An instruction that takes one dispatch slot and no port. */
enum exg_filler {
	EXG_FILLER_NOP,
	EXG_FILLER_MOVE, /* for a core on which two NOPs share a slot */
};

/* How far the harness unrolls a body. */
struct exg_loop_shape {
	double cycles;      /* an iteration of the short loop takes one to two times as many */
	size_t bytes;       /* unless it would be longer than this */
	size_t large_bytes; /* a larger body is written once: more would overflow a cache */
	/* The core keeps only small loops in its µop cache while other code runs between them. */
	bool small_uop_cache;
};

struct exg_profile {
	double width; /* instructions that the core dispatches in a cycle; 0 while unknown */
	enum exg_filler filler;
	double clock_step; /* cycles by which the time-stamp counter moves at once */
	struct exg_loop_shape shape;
	/* Empty if the harness times code of known speed rightly. Else a row's reason, which says
	 * what it gave; then nothing that needs the core's full width can be measured. */
	char fault[160];
};

#endif
