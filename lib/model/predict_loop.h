/* predict_loop.h: what the model expects of hand-written or captured code. */
#ifndef EXG_MODEL_PREDICT_LOOP_H
#define EXG_MODEL_PREDICT_LOOP_H

#include "model/verdict.h"

void exg_predict_loop(const struct exg_predictor *predictor, const struct exg_row *row,
                      const struct exg_sample *sample, struct exg_prediction *prediction);

#endif
