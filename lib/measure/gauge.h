/* gauge.h: how long a cycle is just now, and whether another thread is using this core.
 * A chain of dependent instructions gives the first. A stream that fills every dispatch slot gives
 * the second.
 */
#ifndef EXG_MEASURE_GAUGE_H
#define EXG_MEASURE_GAUGE_H

#include "measure/machine.h"
#include "measure/width.h"

struct exg_conditions {
	double ticks_per_cycle;
	bool quiet;
};

struct exg_gauge {
	struct exg_machine *machine;
	struct exg_width width;
	double overhead; /* cycles that a probe takes to read the clock */
	bool multiplies; /* the chain is of multiplications */
	bool calibrated_in_quiet;
	double last_chain;     /* ticks a cycle */
	double noise;          /* the share of recent readings that were not quiet */
	unsigned quiet_streak; /* readings */
};

/* cpu and width are as for exg_width_start. */
void exg_gauge_start(struct exg_gauge *gauge, struct exg_machine *machine, const char *cpu,
                     double width);
/* Takes about 2 µs. It is not quiet if the clock's rate has moved since the last reading. */
struct exg_conditions exg_gauge_read(struct exg_gauge *gauge);
/* Accepts the clock's present rate, and brings the probes back into the caches. */
void exg_gauge_recalibrate(struct exg_gauge *gauge);
/* How long a timing must be on this core to be as precise as one of `cycles` on a coarse clock. */
unsigned exg_gauge_length(const struct exg_gauge *gauge, unsigned cycles);
/* Cycles by which the clock alone may put a timing off. */
double exg_gauge_clock_step(const struct exg_gauge *gauge);
/* The cycles that each unit of a probe takes, at the clock's last rate. */
double exg_gauge_cycles(struct exg_gauge *gauge, enum exg_probe_code code, unsigned units);

#endif
