/* reader.h: the documents of a file of llvm-exegesis's YAML, in turn. */
#ifndef EXG_YAML_READER_H
#define EXG_YAML_READER_H

#include "input/input.h"
#include "yaml/benchmark.h"

struct exg_benchmark_reader;

/* Takes over the input. */
struct exg_benchmark_reader *exg_benchmarks_open(struct exg_input *input);
void exg_benchmarks_close(struct exg_benchmark_reader *reader);
/* Checks which fields there are, not what they hold. *benchmark is valid until the next read. */
enum exg_read exg_benchmark_read(struct exg_benchmark_reader *reader,
                                 const struct exg_benchmark **benchmark, struct exg_error *error);

#endif
