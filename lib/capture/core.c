/* A core's clock changes, and in a VM another tenant may be using its sibling hardware thread. */
#include <unistd.h>

#include "capture/process.h"
#include "exec/harness.h"

/* The seconds of one of the probe's iterations. The difference leaves out the clock's readings. */
static double time_probe(uint64_t (*probe)(uint64_t), uint64_t iterations)
{
	enum { TRIES = 3 };
	double least[2] = {INFINITY, INFINITY};

	for (unsigned i = 0; i < 2 * TRIES; i++) {
		const double started = exg_now();

		probe(iterations << i % 2);
		least[i % 2] = fmin(least[i % 2], exg_now() - started);
	}
	return (least[1] - least[0]) / (double)iterations;
}

static uint64_t idle_system_calls(uint64_t count)
{
	while (count--)
		getppid();
	return 0;
}

double exg_system_call_seconds(void)
{
	return time_probe(idle_system_calls, 20);
}

struct exg_core_reading exg_core_read(void)
{
	const double cycle = time_probe(exg_chain_of_adds, 100) / EXG_CHAIN_LINKS;

	return (struct exg_core_reading){cycle, EXG_STREAM_SLOTS * cycle /
	                                                time_probe(exg_stream_of_long_nops, 100)};
}
