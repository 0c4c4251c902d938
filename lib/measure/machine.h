/* machine.h: all that measuring sees of the hardware: run this loop, read the gauge, and the time.
 * exec/host.c is the real machine; the tests replay what exg-run --trace recorded of it. */
#ifndef EXG_MEASURE_MACHINE_H
#define EXG_MEASURE_MACHINE_H

#include "job/job.h"

/* Code to be run as a loop. */
struct exg_loop_request {
	const struct exg_code *body;
	const struct exg_setup *setup;
	const struct exg_own_counter *counter; /* of a body that closes its own loop, or NULL */
	const struct exg_recording *recording; /* to run in place of the body, or NULL */
	bool touches_memory;
	bool written_once;      /* not unrolled */
	enum exg_data data;     /* for what the setup leaves undefined */
	double expected_cycles; /* of a pass; 0 when unknown */
	/* The timer fills these in, or raises them. */
	uint64_t least_passes, least_cycles; /* that the long run has more than the short one */
	double ticks_per_cycle;
};

enum exg_length { EXG_LONG, EXG_SHORT };

/* A long and a short run of the same code. Their difference is free of the clock's and the loop's
 * own cost. */
struct exg_run_pair {
	double passes[2];
	uint64_t repeats;    /* pairs of runs that add up to one sample */
	double rough_cycles; /* of a pass */
	bool includes_loop; /* they differ in iterations, so each pass has the loop's count in it */
	bool counted;       /* a hardware counter gives their cycles */
	double most_overhead; /* cycles that a run spends outside its passes; NAN if unknown */
};

struct exg_run_time {
	double ticks;
	double counted; /* cycles by the hardware's counter: NAN if void */
	/* The share of the run for which the thread was off its core; 1 if a sibling was slowing
	 * its jumps or its stores. */
	double absent;
};

/* Code of a known speed. */
enum exg_probe_code {
	EXG_PROBE_ADDS,           /* a chain: one cycle for each unit */
	EXG_PROBE_MULTIPLIES,     /* a chain: three cycles or more for each unit */
	EXG_PROBE_NOPS,           /* one dispatch slot for each unit */
	EXG_PROBE_MOVES,          /* the same, on cores that fuse NOPs */
	EXG_PROBE_VECTORS,        /* a 256-bit load, multiplication and addition for each unit */
	EXG_PROBE_WIDEST_VECTORS, /* a 512-bit multiplication for each unit */
	EXG_PROBE_COUNT,
};

/* A probe runs a multiple of this many units. */
enum { EXG_CHAIN_UNITS = 60, EXG_SLOT_UNITS = 240, EXG_VECTOR_UNITS = 96 };

/* An implementation has one of these as its first member. */
struct exg_machine {
	/* Makes the code ready, in place of the last. Both return false when it cannot run. */
	bool (*load)(struct exg_machine *, const struct exg_loop_request *, struct exg_run_pair *);
	bool (*run)(struct exg_machine *, enum exg_length, struct exg_run_time *);
	/* The ticks that so many units took. */
	double (*probe)(struct exg_machine *, enum exg_probe_code, unsigned units);
	/* Goes to another core, if one is allowed. */
	void (*move)(struct exg_machine *);
	double (*now)(struct exg_machine *); /* seconds */
	const char *failure;                 /* why load or run last failed, as a row's reason */
};

#endif
