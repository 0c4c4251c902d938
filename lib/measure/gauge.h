/* gauge.h: how long a cycle is just now, and whether another thread is using this core.
 * A chain of additions gives the first. Streams that fill the whole core give the second. */
#ifndef EXG_MEASURE_GAUGE_H
#define EXG_MEASURE_GAUGE_H

#include <stdbool.h>
#include <stdint.h>

enum { EXG_CANARIES = 2, EXG_CANARY_BINS = 256 };

/* The cycles per instruction that one stream has shown, and what counts as quiet. */
struct exg_canary {
	double known_best; /* 0 on an unknown CPU */
	double limit;
	uint64_t readings;
	uint32_t bins[EXG_CANARY_BINS];
};

void exg_canary_init(struct exg_canary *canary, double known_width);
/* Learns from the reading too. */
bool exg_canary_is_quiet(struct exg_canary *canary, double cycles_per_instruction);

/* A busy thread pauses often enough for single readings to be quiet by chance. So the more
 * unrest there has been of late, the more quiet readings in a row it takes. Start from zeros. */
struct exg_lull {
	double unrest; /* from 0 to 1 */
	uint64_t readings;
};

bool exg_lull_extend(struct exg_lull *lull); /* whether it is long enough to be believed */
void exg_lull_break(struct exg_lull *lull);

struct exg_gauge {
	double overhead; /* ticks of the clock's own reading */
	double last_chain;
	uint64_t readings;
	double full_power; /* cycles a group of the power stream, at best; 0 without AVX */
	unsigned failed_warm_ups;
	struct exg_lull lull;
	struct exg_canary canaries[EXG_CANARIES];
};

struct exg_conditions {
	double ticks_per_cycle;
	bool quiet;
};

void exg_gauge_init(struct exg_gauge *gauge, const char *cpu);
/* Takes about 2 µs. */
struct exg_conditions exg_gauge_read(struct exg_gauge *gauge);
/* After a long sample the frequency has surely moved, and that is no sign of another thread. */
void exg_gauge_recalibrate(struct exg_gauge *gauge);
/* A core that has been running light code holds dense code back, by as much as a half, until that
 * has gone on for some milliseconds. Call this just after a quiet reading... */
bool exg_gauge_is_throttled(struct exg_gauge *gauge);
/* ...and this to run dense code until the core lets it. */
void exg_gauge_warm_up(struct exg_gauge *gauge);

/* Seconds on a clock that only moves forward. */
double exg_now(void);

#endif
