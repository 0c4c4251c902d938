#include "capture/cycle.h"

#include "base/base.h"

enum { LINKS = 100, ROUNDS = 100, TRIES = 6 };

/* Each addition waits one cycle for the last, on every current core. */
static double time_chain(unsigned long rounds)
{
	const double started = exg_now();
	unsigned long sum = 1;

	__asm__ volatile("1: .rept %c2; add %0, %0; .endr; dec %1; jnz 1b"
	                 : "+r"(sum), "+r"(rounds)
	                 : "i"(LINKS));
	return exg_now() - started;
}

double exg_cycle_seconds(void)
{
	double once = INFINITY, twice = INFINITY;

	for (int i = 0; i < TRIES; i++) {
		once = fmin(once, time_chain(ROUNDS));
		twice = fmin(twice, time_chain(2UL * ROUNDS));
	}
	return (twice - once) / (LINKS * ROUNDS);
}
