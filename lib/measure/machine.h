/* machine.h: all that measuring sees of the hardware: run this loop, time that probe, and the time.
 * exec/host.c is the real machine; the tests simulate others, and replay what exg-run --trace
 * recorded, such as:
 *
 *	2331 load 655539629 3000 1000 1 3.02 80 0 clock
 *	2345 short 2590 0 0
 *	2351 long 7650 0 0
 *	2353 multiplies 1440 3646
 */
#ifndef EXG_MEASURE_MACHINE_H
#define EXG_MEASURE_MACHINE_H

#include "cpu/profile.h"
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
	/* Cycles of a pass, or 0. The timing is of use only if it is faster, so it is cut short if
	 * not, and no hindrance is watched for. */
	double to_beat;
	/* The timer fills these in, or raises them. */
	uint64_t least_passes, least_cycles; /* that the long run has more than the short one */
	double ticks_per_cycle;
	struct exg_loop_shape shape;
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
	double absent;  /* the share of the run for which the thread was off its core */
};

/* Code of a known speed. */
enum exg_probe_code {
	/* First come the streams, by enum exg_stream_shape: one dispatch slot for each unit. */
	EXG_PROBE_ADDS = EXG_STREAM_SHAPES, /* a chain: one cycle for each unit */
	EXG_PROBE_MULTIPLIES,               /* a chain: three cycles or more for each unit */
	EXG_PROBE_NARROW_VECTORS, /* a 128-bit load, multiplication and addition for each unit */
	EXG_PROBE_VECTORS,        /* the same, of 256 bits */
	EXG_PROBE_WIDEST_VECTORS, /* a 512-bit multiplication for each unit */
	EXG_PROBE_JUMPS,          /* an indirect jump for each unit */
	EXG_PROBE_STORES,         /* eight stores for each unit */
	EXG_PROBE_COUNT,
};

/* A probe runs a multiple of this many units. */
enum { EXG_CHAIN_UNITS = 60, EXG_SLOT_UNITS = 240, EXG_VECTOR_UNITS = 96 };

/* An implementation has one of these as its first member. */
struct exg_machine {
	/* Makes the code ready, in place of the last. Both return false when it cannot run. */
	bool (*load)(struct exg_machine *, const struct exg_loop_request *, struct exg_run_pair *);
	bool (*run)(struct exg_machine *, enum exg_length, struct exg_run_time *);
	/* The ticks that so many units took; 0 if the CPU lacks the instructions. */
	double (*probe)(struct exg_machine *, enum exg_probe_code, unsigned units);
	/* Goes to another core, if one is allowed. */
	void (*move)(struct exg_machine *);
	double (*now)(struct exg_machine *); /* seconds */
	const char *failure;                 /* why load or run last failed, as a row's reason */
};

/* A machine that writes down all that passes between measuring and another machine. */
struct exg_tracer {
	struct exg_machine machine;
	struct exg_machine *traced;
	FILE *out;
	double started;
};

extern const char *const exg_probe_names[EXG_PROBE_COUNT];

/* Returns the machine to use in place of `traced`. */
struct exg_machine *exg_trace_start(struct exg_tracer *tracer, struct exg_machine *traced,
                                    FILE *out);
/* The number by which a trace knows a request's code. */
uint32_t exg_trace_key(const struct exg_loop_request *request);

#endif
