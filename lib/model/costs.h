/* costs.h: what an instruction costs, in the terms in which a model's TableGen source says it. */
#ifndef EXG_MODEL_COSTS_H
#define EXG_MODEL_COSTS_H

#include "base/buffer.h"

struct exg_model;

enum { EXG_MAX_WRITES = 24, EXG_MAX_READS = 32, EXG_MAX_HOLDS = 24 };
/* For any one number of the costs. LLVM's tables hold no more uops. */
enum { EXG_MOST_CYCLES = 8000 };

/* One entry of a write's ProcResources, with its ReleaseAtCycles. */
struct exg_hold {
	unsigned resource, cycles;
};

/* All that is unused is zero, so that memcmp compares two. Reads and writes are numbered as in
 * latency.h, which is their order in an InstRW. */
struct exg_costs {
	unsigned uops, write_count, hold_count;
	int latency[EXG_MAX_WRITES];
	int advance[EXG_MAX_READS];
	/* By resource, and without what LLVM adds by itself to the groups and units around each.
	 * Of several groups with the same units, the first stands for all. */
	struct exg_hold holds[EXG_MAX_HOLDS];
};

/* The parts of the costs, as bits. */
enum exg_cost_part {
	EXG_COST_LATENCY = 1,
	EXG_COST_ADVANCES = 2,
	EXG_COST_UOPS = 4,
	EXG_COST_RESOURCES = 8,
};

unsigned exg_costs_differences(const struct exg_costs *a, const struct exg_costs *b);
/* The longest, for a write that the costs do not have. */
int exg_costs_latency(const struct exg_costs *costs, int write);
unsigned exg_costs_cycles_on(const struct exg_costs *costs, unsigned resource);
/* 0 cycles drops the resource. False when there is no room for another. */
bool exg_costs_hold(struct exg_costs *costs, unsigned resource, unsigned cycles);

/* Appends one part: latencies "3 4", advances "0=5 6=5", uops "2", resources "P0+P1=1 P5=2". */
void exg_costs_write(const struct exg_model *model, const struct exg_costs *costs,
                     enum exg_cost_part part, struct exg_buffer *out);
/* Replaces one part by such a text. Resources may have LLVM's names too. */
bool exg_costs_parse(const struct exg_model *model, struct exg_costs *costs,
                     enum exg_cost_part part, const char *text, struct exg_error *error);

#endif
