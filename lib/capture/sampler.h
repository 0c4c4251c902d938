/* sampler.h: runs a program, and now and then stops each of its running threads for a moment. */
#ifndef EXG_CAPTURE_SAMPLER_H
#define EXG_CAPTURE_SAMPLER_H

#include <sys/types.h>

#include "job/recording.h"

struct exg_sampler;

struct exg_thread_sample {
	pid_t thread;
	unsigned image; /* the same for threads and forks of one executed program */
	uint64_t address;
	double seconds; /* of the thread's time that it stands for */
	bool in_system_call, is_32_bit;
};

struct exg_sampler *exg_sampler_start(char *const *command, struct exg_error *error);
/* Lets the last sample's thread go on, and waits for the next sample. False once the program has
 * ended. A signal that asks us to end is passed on to the program; a second one ends both. */
bool exg_sampler_next(struct exg_sampler *sampler, struct exg_thread_sample *sample);
/* Stops the other running threads too, until the next sample, and reads this one's registers. */
bool exg_sampler_hold(struct exg_sampler *sampler, struct exg_thread_state *state);
/* After the last sample: lets go of what the program left running. Returns its wait status. */
int exg_sampler_finish(struct exg_sampler *sampler);

#endif
