/* info.h: what exg-info writes: the model's view of each instruction, or why a loop is slow.
 *
 *	[1]    [2]    [3]    [4]    [5]    [6]    Instructions:
 *	 2      11    0.50    *                   vmulps (%rdi), %ymm1, %ymm2
 */
#ifndef EXG_REPORT_INFO_H
#define EXG_REPORT_INFO_H

#include "explain/explain.h"
#include "model/judge.h"
#include "view/json.h"
#include "view/view.h"

/* The optional groups of columns. */
enum { EXG_INFO_FULL = 1, EXG_INFO_BARRIERS = 2, EXG_INFO_ENCODING = 4, EXG_INFO_MEASURED = 8 };

/* The caller sets the members before `count`; the rest start as zero. */
struct exg_info {
	struct exg_sink sink; /* never CSV, and HTML only for explanations */
	unsigned groups;
	struct exg_model *model;
	const struct exg_measured_table *measured; /* for EXG_INFO_MEASURED */

	size_t count; /* of snippets so far */
	struct exg_view view;
	json_t *regions;
};

/* An instruction whose class has no model gets empty cells. */
void exg_info_write(struct exg_info *info, const struct exg_snippet *snippet);
void exg_info_finish(struct exg_info *info);

/* Explains every loop; a program's run gets one answer first, which compares it with `earlier`
 * unless that is NULL. Fails if no loop has both code and a run that did not fail. */
bool exg_info_explain(struct exg_info *info, struct exg_loop_set *set, struct exg_loop_set *earlier,
                      struct exg_error *error);
void exg_info_print_explanation(const struct exg_sink *sink,
                                const struct exg_explanation *explanation);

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

/* Fills a zeroed `measured` from the rows of the same opcode and class whose operands are most
 * like the instruction's. */
void exg_measured_look_up(const struct exg_measured_table *table, const struct exg_inst *inst,
                          const struct exg_class *class, struct exg_measured *measured);

#endif
