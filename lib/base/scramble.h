/* scramble.h: random-looking bits that depend on the seed alone, so that runs repeat. */
#ifndef EXG_BASE_SCRAMBLE_H
#define EXG_BASE_SCRAMBLE_H

#include <stdint.h>

static inline uint64_t exg_scramble(uint64_t seed)
{
	for (int round = 0; round < 2; round++) {
		seed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
		seed ^= seed >> 32;
	}
	return seed;
}

#endif
