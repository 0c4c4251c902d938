/* parse.h: a batch's YAML to benchmarks, by libyaml. */
#ifndef EXG_YAML_PARSE_H
#define EXG_YAML_PARSE_H

#include "yaml/batch.h"

/* Touches nothing but the batch, so any thread may call it. */
void exg_batch_parse(struct exg_batch *batch);

#endif
