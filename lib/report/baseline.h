/* baseline.h: the disagreements that an earlier report already had. */
#ifndef EXG_REPORT_BASELINE_H
#define EXG_REPORT_BASELINE_H

#include "model/verdict.h"

/* A zeroed baseline has none. */
struct exg_baseline {
	struct exg_map known, pool;
	struct exg_buffer parts, key;
};

/* Takes a report in CSV or JSON, of rows or of findings. */
bool exg_baseline_read(struct exg_baseline *baseline, const char *path, struct exg_error *error);
/* Whether it had the same thing, on the same CPU, off in the same direction. */
bool exg_baseline_has(struct exg_baseline *baseline, const struct exg_judged *row);
void exg_baseline_free(struct exg_baseline *baseline);

#endif
