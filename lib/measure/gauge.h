/* gauge.h: how long a cycle is just now, and whether anything is slowing this core. The timer reads
 * it between samples.
 *
 *	a chain of 4,320 cycles took 3,648 ticks      so a cycle is 0.84 ticks
 *	a stream of 4,800 NOPs took 1,200 cycles      4 a cycle, the core's width: it is quiet
 *	the next stream took 1,900 cycles             another thread is using the core
 */
#ifndef EXG_MEASURE_GAUGE_H
#define EXG_MEASURE_GAUGE_H

#include "measure/machine.h"
#include "measure/thresholds.h"

/* The width: the instructions a cycle that the core dispatches while it serves one thread. It only
 * rejects samples, and never scales one. */

/* What is known of the width beforehand. A core that is shared throughout looks like a narrower
 * one, and only this tells them apart. */
struct exg_width_claim {
	const char *cpu;  /* names the claim in messages */
	double listed;    /* 0 for an unlisted CPU */
	double given;     /* by the user, which overrules all else; or 0 */
	double narrowest; /* that a core with this one's instructions can be */
};

/* The rate of the stream, and the ticks of a cycle by which it was reckoned. */
struct exg_rate {
	double rate, ticks_per_cycle;
};

struct exg_width {
	struct exg_width_claim claim;
	double value;       /* in use; 0 until an unlisted core has shown one */
	bool reached;       /* the core has held that rate */
	double best;        /* the best rate that it has held; 0 for none */
	double quiet_ticks; /* of a cycle, when the gauge last found the core quiet */
	struct {
		double low, high, sum;
		unsigned count;
	} streak; /* the latest readings that were alike */
	struct {
		struct exg_rate fastest[EXG_CEILING_STREAKS]; /* streaks, in descending order */
		unsigned readings;
	} window;
	struct exg_ceiling {
		double rate, since; /* the best of each of the latest windows */
		/* By what share the ticks of each changed when it came. A sibling changes only the
		 * stream's; a change in the chain's alone means that one rate was reckoned wrongly.
		 */
		double stream_change, chain_change;
	} ceiling;
};

struct exg_width exg_width_start(struct exg_width_claim claim);
/* Whether a stream that ran at this rate had the core to itself. Learns from the reading too. */
bool exg_width_observe(struct exg_width *width, struct exg_rate reading, double now);
/* Adds a sentence and returns true, if the width in use is not the listed one. */
bool exg_width_remark(const struct exg_width *width, struct exg_buffer *text);
/* The same, if the core has never reached it: that may be the width's fault, not a thread's. */
bool exg_width_doubt(const struct exg_width *width, struct exg_buffer *text);

/* The gauge */

struct exg_conditions {
	double ticks_per_cycle;
	bool quiet;
};

struct exg_gauge {
	struct exg_machine *machine;
	const struct exg_profile *profile;
	struct exg_width width;
	double overhead;  /* cycles that a probe takes to read the clock */
	bool multiplies;  /* the chain is of multiplications */
	double zeroed_at; /* last_chain when the overhead was measured on a quiet core; or 0 */
	double least_add_ratio; /* of a chain of additions to one of multiplications */
	double last_chain;      /* ticks a cycle */
	double noise;           /* the share of recent readings that were not quiet */
	unsigned quiet_streak;  /* readings */
};

/* Measures the overhead afresh, and again at the next quiet reading. */
void exg_gauge_zero(struct exg_gauge *gauge);
/* Takes about 2 µs. It is not quiet if the clock's rate has moved since the last reading. */
struct exg_conditions exg_gauge_read(struct exg_gauge *gauge);
/* Accepts the clock's present rate, and brings the probes back into the caches. */
void exg_gauge_refresh(struct exg_gauge *gauge);
/* How long a timing must be on this host's clock to be as precise as `cycles` on the usual one. */
unsigned exg_gauge_length(const struct exg_gauge *gauge, unsigned cycles);
/* The slots of the stream that a reading times. */
unsigned exg_gauge_slots(const struct exg_gauge *gauge);
/* The cycles that each unit of a probe takes, at the clock's last rate. */
double exg_gauge_cycles(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units);

/* Hindrances slow only some kinds of code, so the stream misses them. Each has a probe. */

/* Start with a zeroed one. */
struct exg_hindrances {
	struct exg_probe_record {
		unsigned passes; /* times that it had its nominal speed */
		double cycles;   /* of a unit, on a core that cannot reach that speed; else 0 */
		double waited;   /* seconds, in vain, before it had ever had that speed */
	} kinds[EXG_HINDRANCE_KINDS];
};

/* Call it just after a quiet reading. If one of `kinds` is slowing such code, it runs the probe
 * until that ends, for about `patience` seconds at the most, and returns true. */
bool exg_hindrance_outlast(struct exg_hindrances *hindrances, struct exg_gauge *gauge,
                           unsigned kinds, double patience);
/* Those that the profile watches for, and that could slow this code: a bit for each. */
unsigned exg_hindrances_of(const struct exg_profile *profile, const struct exg_loop_request *code,
                           double cycles_per_pass);

#endif
