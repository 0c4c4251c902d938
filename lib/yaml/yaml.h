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

struct exg_benchmark; /* one document */

/* reader.c: the documents of a file of llvm-exegesis's YAML, in turn. */

struct exg_benchmark_reader;

/* Takes over the input. */
struct exg_benchmark_reader *exg_benchmarks_open(struct exg_input *input);
void exg_benchmarks_close(struct exg_benchmark_reader *reader);
/* Checks which fields there are, not what they hold. *benchmark is valid until the next read. */
enum exg_read exg_benchmark_read(struct exg_benchmark_reader *reader,
                                 const struct exg_benchmark **benchmark, struct exg_error *error);

/* import.c: llvm-exegesis's benchmarks as rows. */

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

/* export.c: rows as a file that llvm-exegesis's analysis reads. Every document of such a file
 * has the same CPU, mode and measurement keys, so nothing is written before the last row. */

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

/* clusters_csv.c: a table from exg-cluster as llvm-exegesis's CSV of clusters. */
bool exg_write_clusters_csv(struct exg_table_reader *in, FILE *out, struct exg_error *error);

#endif
