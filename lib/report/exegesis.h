/* exegesis.h: llvm-exegesis's clusters CSV. */
#ifndef EXG_REPORT_EXEGESIS_H
#define EXG_REPORT_EXEGESIS_H

#include "table/table.h"

/* Reads all the rows, which exg-cluster must have labelled. A failed write shows in ferror. */
bool exg_report_exegesis(struct exg_table_reader *in, FILE *out, struct exg_error *error);

#endif
