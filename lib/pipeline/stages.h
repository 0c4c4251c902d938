/* stages.h: the processes of one pipeline. Private to lib/pipeline. */
#ifndef EXG_PIPELINE_STAGES_H
#define EXG_PIPELINE_STAGES_H

#include "pipeline/pipeline.h"

/* Returns the status of the last stage that failed, or 0; -1 with an error. A signal that ends the
 * stages ends this process too. */
int exg_stages_run(const struct exg_pipeline *pipeline, int input, int output,
                   const sigset_t *ignored, struct exg_error *error);

#endif
