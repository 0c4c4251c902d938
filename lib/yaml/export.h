/* export.h: rows as a file that llvm-exegesis's analysis reads. Every document of such a file
 * has the same CPU, mode and measurement keys, so nothing is written before the last row. */
#ifndef EXG_YAML_EXPORT_H
#define EXG_YAML_EXPORT_H

#include <stdio.h>

#include "table/row.h"

struct exg_exporter;

struct exg_exporter *exg_exporter_new(void);
void exg_exporter_free(struct exg_exporter *exporter); /* accepts NULL */

enum exg_export {
	EXG_EXPORTED,
	EXG_EXPORT_LEFT_OUT, /* it has no instructions that this LLVM knows; the error says why */
	EXG_EXPORT_FAILED,
};

/* Changes the row. */
enum exg_export exg_exporter_add(struct exg_exporter *exporter, struct exg_row *row,
                                 struct exg_error *error);
/* A failure shows in ferror. */
void exg_exporter_write(const struct exg_exporter *exporter, FILE *out);

#endif
