/* predict.h: the value that the model expects of a row, and when a miss is not its fault. */
#ifndef EXG_MODEL_PREDICT_H
#define EXG_MODEL_PREDICT_H

#include "model/latency.h"
#include "model/ports.h"
#include "model/tolerance.h"

struct exg_prediction {
	const struct exg_model *model; /* NULL when there is none for the row's CPU */
	const struct exg_class *class; /* NULL without a model or a known opcode */
	double value;                  /* NAN when nothing is expected */
	const char *remark;            /* what a reader should know of the value, or "" */
	bool placeholder;
	/* Why the row can say nothing about the model; why it cannot say that the model is too
	 * high, or too low. NULL where it can. */
	const char *no_verdict, *excuse_high, *excuse_low;

	unsigned shape;       /* exg_inst_shape of the instruction under test */
	struct exg_pair pair; /* in latency mode */
	bool loads;
	struct exg_ports_comparison ports; /* in uops mode */
};

/* Text is kept in the pool. */
struct exg_prediction exg_predict(struct exg_model *model, const struct exg_row *row,
                                  const struct exg_sample *sample,
                                  const struct exg_tolerance *tolerance, struct exg_map *pool);

#endif
