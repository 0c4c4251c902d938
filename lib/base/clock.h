/* clock.h: the time. */
#ifndef EXG_BASE_CLOCK_H
#define EXG_BASE_CLOCK_H

#include <time.h>

/* Seconds on that clock; 0 if it cannot be read. */
static inline double exg_seconds(clockid_t clock)
{
	struct timespec now = {0, 0};

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Seconds on a clock that only moves forward. */
static inline double exg_now(void)
{
	return exg_seconds(CLOCK_MONOTONIC);
}

#endif
