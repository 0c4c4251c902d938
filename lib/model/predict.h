/* predict.h: what the model expects of a row. */
#ifndef EXG_MODEL_PREDICT_H
#define EXG_MODEL_PREDICT_H

#include "model/prediction.h"

struct exg_prediction exg_predict(struct exg_predictor *predictor, const struct exg_row *row,
                                  const struct exg_sample *sample);
/* For a generated row that can have a verdict: predicts anew from the prediction's class, model
 * and helper_excess, which the caller has changed. Leaves the remark alone. */
void exg_predict_again(struct exg_prediction *prediction, const struct exg_sample *sample,
                       const struct exg_tolerance *tolerance);

#endif
