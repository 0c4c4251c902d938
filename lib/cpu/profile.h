/* profile.h: how code is best timed on this host. lib/calibrate finds it by trial, and the modules
 * that measure are given it in place of a CPU's name. On a Zen 3 guest, for example:
 *
 *	.width = 6, .filler = EXG_FILLER_NOP, .clock_step = 30, .shape = {37, 1024, 1024}
 */
#ifndef EXG_CPU_PROFILE_H
#define EXG_CPU_PROFILE_H

#include "base/base.h"

/* An instruction that takes one dispatch slot and no port. */
enum exg_filler {
	EXG_FILLER_NOP,
	EXG_FILLER_LONG_NOP, /* for a core that fetches short ones too slowly, as Zen 5 does */
	EXG_FILLER_MOVE,     /* for a core on which two NOPs share a slot */
};

/* How far the harness unrolls a body. */
struct exg_loop_shape {
	double cycles;      /* an iteration of the short loop takes one to two times as many */
	size_t bytes;       /* unless it would be longer than this */
	size_t large_bytes; /* a larger body is written once: more would overflow a cache */
	/* The core keeps only small loops in its µop cache while other code runs between them. */
	bool small_uop_cache;
};

/* This hides the loop's count, and keeps both loops in most µop caches. No common latency lies on
 * the boundary. */
#define EXG_USUAL_SHAPE ((struct exg_loop_shape){37, 1024, 1024, false})

/* The loops that fill every dispatch slot. Which of them do reach the width differs by core. */
enum exg_stream_shape {
	EXG_STREAM_FEW_NOPS,
	EXG_STREAM_NOPS,
	EXG_STREAM_LONG_NOPS,
	EXG_STREAM_MOVES,
	EXG_STREAM_SHAPES
};

/* What may slow one kind of code on a core that seems quiet. */
enum exg_hindrance {
	EXG_THROTTLE_ZMM,
	EXG_THROTTLE_YMM,
	EXG_THROTTLE_DENSE,
	EXG_SLOWED_JUMPS,
	EXG_SLOWED_STORES,
	EXG_SLOWED_STORE_PAIRS, /* in its place, on a core that can store twice in a cycle */
	EXG_HINDRANCE_KINDS
};

struct exg_profile {
	bool complete; /* until a quiet core has allowed every trial, the rest are guesses */
	double width;  /* instructions that the core dispatches in a cycle */
	enum exg_filler filler;
	enum exg_stream_shape stream; /* that watches for another thread */
	double clock_step;            /* cycles by which the time-stamp counter moves at once */
	struct exg_loop_shape shape;
	unsigned hindrances; /* a bit for each that is watched for */
	/* Empty if the harness times code of known speed rightly. Else it says what it gave, and
	 * nothing that needs the core's full width can be measured. */
	char fault[160];
	bool mistimes_chains; /* then nothing can */
};

#endif
