/* lessons.h: the rows of one CPU that a fit may learn from, judged by its model. */
#ifndef EXG_FIT_LESSONS_H
#define EXG_FIT_LESSONS_H

#include "model/judge.h"

struct exg_lessons {
	struct exg_model *model;
	struct exg_cases cases;
	size_t loops, noisy; /* rows that were passed over: hand-written or captured; unsettled */
	struct exg_judged_list rows;
	struct exg_judge *judge;
};

/* With cpu, its model judges the rows; of several CPUs' rows, it also picks its own. Free the
 * lessons after a failure too. The reader must outlive them. */
bool exg_lessons_read(struct exg_lessons *lessons, struct exg_table_reader *reader, const char *cpu,
                      struct exg_error *error);
void exg_lessons_free(struct exg_lessons *lessons);

#endif
