/* info_loops.h: exg-info's two jobs on whole loops. */
#ifndef EXG_REPORT_INFO_LOOPS_H
#define EXG_REPORT_INFO_LOOPS_H

#include "explain/loops.h"
#include "report/info.h"

/* Explains each loop, and returns how many of them could be. What was not measured comes from
 * info->model, or with `own_models` from the model of the CPU that was measured, if LLVM has one.
 */
size_t exg_info_explain(struct exg_info *info, const struct exg_loop_set *set, bool own_models);
/* Lists the opcodes whose costs would explain the loops. */
void exg_info_list_opcodes(const struct exg_info *info, const struct exg_loop_set *set);

#endif
