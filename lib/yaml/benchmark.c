#include "yaml/benchmark.h"

#include <stdlib.h>

void exg_benchmark_free(struct exg_benchmark *benchmark)
{
	exg_buffer_free(&benchmark->text);
	free(benchmark->instructions.items);
	free(benchmark->register_initial_values.items);
	free(benchmark->counters.items);
	free(benchmark->measurements.items);
}
