/* import.h: llvm-exegesis's benchmarks as rows. */
#ifndef EXG_YAML_IMPORT_H
#define EXG_YAML_IMPORT_H

#include "table/row.h"
#include "yaml/benchmark.h"
#include "llvm/mc.h"

struct exg_importer;

/* Classes are resolved for the target, which it borrows, or if that is NULL for each document's
 * CPU. */
struct exg_importer *exg_importer_new(struct exg_target *target);
void exg_importer_free(struct exg_importer *importer); /* accepts NULL */

enum exg_import {
	EXG_IMPORTED,
	EXG_IMPORT_SKIPPED, /* a skipped row: this LLVM lacks the name that the error gives */
	EXG_IMPORT_FAILED,
};

/* Every row gets the same columns. */
enum exg_import exg_import(struct exg_importer *importer, const struct exg_benchmark *benchmark,
                           struct exg_row *row, struct exg_error *error);

#endif
