/* benchmark.h: one document of llvm-exegesis's YAML. */
#ifndef EXG_YAML_BENCHMARK_H
#define EXG_YAML_BENCHMARK_H

#include "base/buffer.h"

#define EXG_MAX_DOCUMENT_BYTES (4u << 20)
#define EXG_MAX_MEASUREMENTS 256u

/* A scalar, as an offset into its benchmark's text. One that is absent is empty, at line 0. */
struct exg_scalar {
	size_t offset;
	unsigned long line;
};

struct exg_scalars {
	struct exg_scalar *items;
	size_t count, capacity;
};

struct exg_yaml_measurement {
	struct exg_scalar key, debug_string, value, per_snippet_value;
	size_t counters_end; /* its own begin where those of the measurement before end */
};

struct exg_benchmark {
	struct exg_buffer text;
	struct exg_origin at;
	struct exg_scalar mode, config, cpu_name, llvm_triple, min_instructions, num_repetitions;
	struct exg_scalar error, info, assembled_snippet;
	struct exg_scalars instructions, register_initial_values;
	struct exg_scalars counters; /* a name, then its count */
	struct {
		struct exg_yaml_measurement *items;
		size_t count, capacity;
	} measurements;
};

static inline const char *exg_scalar_text(const struct exg_benchmark *benchmark,
                                          struct exg_scalar scalar)
{
	return scalar.line ? benchmark->text.data + scalar.offset : "";
}

void exg_benchmark_free(struct exg_benchmark *benchmark);

#endif
