/* pressure.h: how many of a body's µops can run nowhere but on a blocker's ports. While a stream
 * saturates those ports, each such µop delays it by one instruction, and every other µop finds
 * room elsewhere. */
#ifndef EXG_PORTS_PRESSURE_H
#define EXG_PORTS_PRESSURE_H

#include "ports/mix.h"

enum { EXG_UNKNOWN_PRESSURE = -1 };

/* The instructions a cycle of each of a blocker's streams on this host; 0 for one not to use. */
struct exg_rates {
	double of[EXG_STREAMS_PER_BLOCKER];
	bool sized; /* the set has as many ports as the table says, usable or not */
};

/* A stream as wide as dispatch is delayed by every instruction, whatever its ports. */
bool exg_can_block(double rate, double width);
/* Per instruction under test, or EXG_UNKNOWN_PRESSURE. */
int exg_pressure(struct exg_bench *bench, const struct exg_specimen *specimen, double width,
                 const struct exg_blocker *blocker, struct exg_rates rates);

#endif
