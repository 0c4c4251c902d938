/* prediction.h: the value that the model expects of a row, and when a miss is not its fault. */
#ifndef EXG_MODEL_PREDICTION_H
#define EXG_MODEL_PREDICTION_H

#include "model/ports.h"
#include "model/tolerance.h"
#include "model/trial.h"

struct exg_prediction {
	struct exg_model *model;       /* NULL when there is none for the row's CPU */
	const struct exg_class *class; /* NULL without a model or a known opcode */
	double value;                  /* NAN when nothing is expected */
	const char *remark;            /* what a reader should know of the value, or "" */
	/* Why the row can say nothing about the model; why it cannot say that the model is too
	 * high, or too low. NULL where it can. */
	const char *no_verdict, *excuse_high, *excuse_low;
	bool placeholder;

	struct exg_trial trial; /* when there is a class */
	unsigned shape;         /* exg_inst_shape of the instruction under test */
	struct exg_pair pair;   /* in latency mode */
	/* The model's latency for the trial's helper, less the cycle that was subtracted. It is
	 * part of the value. */
	int helper_excess;
	struct exg_ports_comparison ports; /* in uops mode */
};

struct exg_predictor {
	struct exg_model *model;
	struct exg_tolerance tolerance;
	bool simulate; /* hand-written snippets, instead of the quick estimate */
	struct exg_ports_cache ports;
	struct exg_map *pool; /* keeps what predictions point at */
};

#endif
