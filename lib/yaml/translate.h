/* translate.h: makes a row that exg measured look like one that came from YAML. */
#ifndef EXG_YAML_TRANSLATE_H
#define EXG_YAML_TRANSLATE_H

#include "model/model.h"
#include "table/row.h"

/* Rewrites insts with the instruction under test first, and numbers as llvm-exegesis reads
 * them. False, with insts as it was, when this LLVM cannot name the instructions. */
bool exg_translate_insts(struct exg_model *model, struct exg_row *row);
/* For a row without the columns of carried.h: adds them, and restates value and ports for each
 * instruction. Call exg_translate_insts first. Fails on a malformed regs or uses cell. */
bool exg_translate_measured(const struct exg_model *model, struct exg_row *row,
                            struct exg_error *error);

#endif
