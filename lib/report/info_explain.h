/* info_explain.h: a loop's explanation, as exg-info shows it. */
#ifndef EXG_REPORT_INFO_EXPLAIN_H
#define EXG_REPORT_INFO_EXPLAIN_H

#include "explain/loops.h"
#include "explain/wording.h"
#include "report/info.h"

struct exg_explained_loop {
	const struct exg_row *row, *timing;        /* timing is NULL when it was not timed */
	const struct exg_explanation *explanation; /* NULL when its code cannot be had */
	const char *problem;                       /* why not, or why it did not run; or "" */
	const char *cpu, *model_cpu;
	bool has_costs;  /* some row of its opcodes was measured on that CPU */
	bool some_noisy; /* some rows of opcodes did not settle */
};

/* For a person. */
void exg_info_print_explanation(struct exg_info *info, const struct exg_explained_loop *loop);
/* In TSV or JSON. */
void exg_info_write_explanation(struct exg_info *info, const struct exg_explained_loop *loop);
void exg_info_finish_explanations(struct exg_info *info);

#endif
