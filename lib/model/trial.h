/* trial.h: what a generated row tried, as far as no class's costs bear on it. */
#ifndef EXG_MODEL_TRIAL_H
#define EXG_MODEL_TRIAL_H

#include "model/latency.h"
#include "model/port_readings.h"

struct exg_trial {
	const struct exg_inst *inst; /* the one under test */
	/* The instruction that takes the result back to the source's register file, when only the
	 * two together could be timed. One cycle has been subtracted for it. */
	const struct exg_inst *helper;
	const struct exg_port_readings *ports; /* in uops mode */
	const char *unjudged; /* why no value of this opcode accuses a model, or NULL */
	short read, write;    /* the ends of a latency chain, or EXG_NO_OPERAND */
	unsigned char fusible;
	bool assumed; /* the row does not give the operands */
	bool loads, stores, uncached, branches;
	bool bulky;          /* its immediate may take a second place in the uop cache */
	bool stalls_decoder; /* as a 16-bit immediate does on Intel's cores */
	bool named;          /* the row says which operands the chain runs through */
	bool unlisted;       /* LLVM does not list the source */
	bool mixed;          /* an unnamed chain with other opcodes in it */
	bool independent;    /* the model breaks the dependency on the source */
	bool eliminated;     /* the model lets the renamer do this move */
	bool plain_crossing; /* it only moves a value to another register file, as its helper does
	                      */
	bool shaped_address; /* a chain through the address of a load with a scale or three parts */
};

/* For a row whose opcode LLVM knows. Instructions are kept in the pool. */
struct exg_trial exg_trial_read(const struct exg_model *model, const struct exg_row *row,
                                const struct exg_sample *sample, struct exg_ports_cache *ports,
                                struct exg_map *pool);
/* The least that the throughput of an upper bound can be, for a row of the first release, which
 * has no floor column; NAN when its breakers may have set the pace. */
double exg_floor_from_breakers(const struct exg_row *row, const struct exg_sample *sample);

#endif
