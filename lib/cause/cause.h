/* cause.h: splits a loop's time into parts that add up. The largest part is its cause.
 *
 * A captured row that was observed at 212 cycles, and whose experiments ran in 6 cycles with all
 * its data near and in 177 on huge pages, gives:
 *
 *	cache-misses  171  experiment  the load at table.c:48 waits on DRAM
 *	tlb-misses     35  experiment  the load at table.c:48 ranges over 65536 pages
 *	chain           6  experiment  the chain through rax
 *
 * A loop from a file has no experiments, and gets its parts from the simulator alone. */
#ifndef EXG_CAUSE_CAUSE_H
#define EXG_CAUSE_CAUSE_H

#include "table/row.h"

enum exg_cause {
	/* The core's own limits. */
	EXG_CAUSE_CHAIN,
	EXG_CAUSE_MEMORY_CHAIN,
	EXG_CAUSE_PORTS,
	EXG_CAUSE_DIVIDER,
	EXG_CAUSE_DISPATCH,
	EXG_CAUSE_FETCH,
	EXG_CAUSE_CALLS,
	/* Stalls on top of those. */
	EXG_CAUSE_MISPREDICTIONS,
	EXG_CAUSE_DENORMALS,
	EXG_CAUSE_STORE_FORWARDING,
	EXG_CAUSE_SPLIT_ACCESSES,
	EXG_CAUSE_ALIASING,
	EXG_CAUSE_CACHE_MISSES,
	EXG_CAUSE_CACHE_CONFLICTS,
	EXG_CAUSE_TLB_MISSES,
	EXG_CAUSE_BANDWIDTH,
	EXG_CAUSE_SHARING,
	/* Time in the kernel. */
	EXG_CAUSE_PAGE_FAULTS,
	EXG_CAUSE_SYSTEM_CALLS,
	/* What nothing accounts for. Its word is empty. */
	EXG_CAUSE_UNEXPLAINED,
	EXG_CAUSE_COUNT
};

const char *exg_cause_word(enum exg_cause cause);  /* "cache-misses", as in the cause column */
const char *exg_cause_title(enum exg_cause cause); /* "cache misses", for people */

/* What the simulator says of an iteration in which nothing stalls. */
struct exg_core_time {
	double cycles;        /* blind to any measurement; NAN if the loop was not simulated */
	enum exg_cause cause; /* the limit that binds */
	const char *text;     /* that limit in a few words: "the chain through rax" */
	double worth;         /* the cycles that are gained when it is relaxed */
	int step;             /* the instruction of `asm` that does most to it, from 0; or -1 */
	/* If that limit is fetch, calls or a stall: the same for the slowest other one; or NULL. */
	const struct exg_core_time *straight;
	/* Whether iterations depend on each other only through counters and reductions. */
	bool independent_iterations;
	double misprediction; /* the cycles that one costs, for rows without experiments */
	double denormals;     /* what they cost in an iteration, likewise */
};

struct exg_cause_part {
	enum exg_cause cause;
	double cycles;
	const char *basis;  /* "experiment", "sampled" (kernel time), "simulator" or "" */
	uint64_t address;   /* of the instruction that it is at, or 0 */
	char where[128];    /* that instruction's file:line or address in its file; or "" */
	char headline[160]; /* "the load at table.c:48 waits on DRAM" */
	char text[320];     /* the evidence: "a 256 MiB set, each load waiting for the last" */
	char advice[240];   /* a change to make, or ""; "use huge pages for this data" */
	double gain;        /* the share of the loop's time which that change would save; or NAN */
};

struct exg_cause_parts {
	/* What the parts add up to: `observed`; else the time of the copy's bare loads if that is
	 * clearly more than `measured`; else that; else the core's. */
	double cycles;
	/* Largest first, but for the unexplained one, which is last. */
	struct exg_cause_part items[EXG_CAUSE_COUNT];
	size_t count;
	enum exg_cause cause; /* the first; EXG_CAUSE_UNEXPLAINED if most of the time is that */
	double unexplained;   /* in cycles */
};

/* `measured` is the time of the loop's replay or snippet in cycles, or NAN. False for a row whose
 * cells are malformed. A program's code that was never timed gets no parts. Nor does code without a
 * live time that runs mostly in the kernel, or spins, but that is its cause. */
bool exg_cause_parts_find(struct exg_cause_parts *parts, const struct exg_row *row, double measured,
                          const struct exg_core_time *core, struct exg_error *error);

#endif
