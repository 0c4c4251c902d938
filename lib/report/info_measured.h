/* info_measured.h: what a table of measurements has on an instruction that someone wrote. */
#ifndef EXG_REPORT_INFO_MEASURED_H
#define EXG_REPORT_INFO_MEASURED_H

#include "model/judge.h"

struct exg_measured_table;

/* Takes the rows of that CPU. A file of one CPU serves any; with cpu NULL, a file of several
 * gives those of the host. NULL on failure. */
struct exg_measured_table *exg_measured_table_read(char *path, const char *cpu,
                                                   const struct exg_mended *mended,
                                                   struct exg_error *error);
void exg_measured_table_free(struct exg_measured_table *table); /* accepts NULL */
/* The CPU whose model the rows were judged by. */
const char *exg_measured_table_cpu(const struct exg_measured_table *table);

struct exg_measured {
	const struct exg_judged *slowest[EXG_MODE_COUNT]; /* NULL where nothing was measured */
	enum exg_verdict verdicts[EXG_MODE_COUNT];        /* any disagreement outweighs matches */
	struct exg_buffer disagreements;                  /* in words */
};

void exg_measured_clear(struct exg_measured *measured); /* keeps the memory */
/* Fills a cleared `measured` from the rows of the same opcode and class whose operands are most
 * like the instruction's. */
void exg_measured_look_up(const struct exg_measured_table *table, const struct exg_inst *inst,
                          const struct exg_class *class, struct exg_measured *measured);

#endif
