/* yaml.h: llvm-exegesis's files, read as rows and written from them.
 *
 *	mode: latency
 *	key: { instructions: [ 'IMUL64rr RAX RAX RCX' ], ... }         opcode    mode     value
 *	measurements: [ { key: latency, value: 3.01 } ]          <->   IMUL64rr  latency  3.01
 */
#ifndef EXG_YAML_YAML_H
#define EXG_YAML_YAML_H

#include "table/table.h"
#include "llvm/mc.h"

/* import.c: each document of a file as a row. */

struct exg_importer;

/* Takes over the input. Classes are resolved for the target, which it borrows, or if that is NULL
 * for each document's CPU. */
struct exg_importer *exg_importer_open(struct exg_input *input, struct exg_target *target);
void exg_importer_close(struct exg_importer *importer);
/* Every row gets the same columns. With a row, the error is empty, or else gives the name that this
 * LLVM lacks, for which the row is a skipped one. */
enum exg_read exg_import(struct exg_importer *importer, struct exg_row *row,
                         struct exg_error *error);

/* export.c: rows as a file that llvm-exegesis's analysis reads. Every document of such a file
 * has the same CPU, mode and measurement keys, so nothing is written before the last row. */

struct exg_exporter;

struct exg_exporter *exg_exporter_new(void);
void exg_exporter_free(struct exg_exporter *exporter); /* accepts NULL */

/* Changes the row. On success the error is empty, or else says why the row is left out: it has no
 * instructions that this LLVM knows. */
bool exg_exporter_add(struct exg_exporter *exporter, struct exg_row *row, struct exg_error *error);
/* A failure shows in ferror. */
void exg_exporter_write(const struct exg_exporter *exporter, FILE *out);

/* clusters_csv.c: a table from exg-cluster as llvm-exegesis's CSV of clusters. */
bool exg_write_clusters_csv(struct exg_table_reader *in, FILE *out, struct exg_error *error);

#endif
