/* width.h: how many instructions a cycle this core dispatches when it has no other thread to serve.
 * The width only rejects samples, and never scales one. */
#ifndef EXG_MEASURE_WIDTH_H
#define EXG_MEASURE_WIDTH_H

#include "base/buffer.h"

/* What a core holds back for a while after light code. */
enum exg_throttling { EXG_THROTTLES_NOTHING, EXG_THROTTLES_DENSE_CODE, EXG_THROTTLES_WIDE_VECTORS };

/* What is known of a kind of core. */
struct exg_core_facts {
	const char *cpus; /* LLVM's names, separated by spaces */
	double width;     /* 0 when unknown */
	bool confirmed;   /* exg has seen such a core reach that width */
	bool fine_clock;  /* its time-stamp counter moves by a tick or two */
	bool fuses_nops;  /* two NOPs take one slot */
	enum exg_throttling throttling;
};

const struct exg_core_facts *exg_core_facts_of(const char *cpu);

struct exg_width {
	const char *cpu;
	const struct exg_core_facts *facts;
	bool given;    /* by the user */
	double value;  /* in use; 0 until an unlisted core has shown one */
	bool reached;  /* the core has held that rate */
	double steady; /* the best rate that it has held; 0 for none */
	double watched_since;
	struct {
		double low, high, sum;
		unsigned count;
	} streak; /* the latest readings that were alike */
};

/* `given` overrules the list, unless it is 0. Keeps the name. */
struct exg_width exg_width_start(const char *cpu, double given, double now);
/* Whether a stream that ran at this rate had the core to itself. Learns from the reading too. */
bool exg_width_observe(struct exg_width *width, double rate, double now);

/* Each adds a sentence and returns true, or returns false. The first is for when the width in use
 * is not the listed one; the second, for when the core has never reached it, and that may be the
 * fault of the width and not of another thread. */
bool exg_width_remark(const struct exg_width *width, struct exg_buffer *text);
bool exg_width_doubt(const struct exg_width *width, struct exg_buffer *text);

#endif
