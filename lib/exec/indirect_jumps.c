#include "exec/indirect_jumps.h"

#include <stdint.h>
#include <x86intrin.h>

#include "base/clock.h"

enum { ROUNDS = 100, TRIES = 2 };

/* Seconds. Such spells have been seen to last for some hundredths. */
#define LONGEST_SPELL 0.5

static uint64_t stamp(void)
{
	_mm_lfence();
	return __rdtsc();
}

/* A round with an indirect jump takes 2 to 6 cycles if that is predicted, and 12 if not. A round of
 * three dependent multiplications takes 9. */
static bool jumps_lose_to_multiplications(void)
{
	uint64_t value = 3, rounds = ROUNDS;
	const uint64_t started = stamp();

	__asm__ volatile(".p2align 5; 1: lea 2f(%%rip), %0; notrack jmp *%0; 2: dec %1; jnz 1b"
	                 : "+r"(value), "+r"(rounds));

	const uint64_t jumped = stamp();

	rounds = ROUNDS;
	__asm__ volatile(".p2align 5; 1: .rept 3; imul %0, %0; .endr; dec %1; jnz 1b"
	                 : "+r"(value), "+r"(rounds));
	return jumped - started > stamp() - jumped;
}

/* The first try may meet cold code, or an interrupt. */
static bool are_slow(void)
{
	for (unsigned i = 0; i < TRIES; i++)
		if (!jumps_lose_to_multiplications())
			return false;
	return true;
}

bool exg_indirect_jumps_are_slowed(void)
{
	static enum { UNKNOWN, AT_TIMES_FAST, ALWAYS_SLOW } machine;
	const bool slow = machine != ALWAYS_SLOW && are_slow();

	if (machine == UNKNOWN) {
		const double until = exg_now() + LONGEST_SPELL;

		machine = AT_TIMES_FAST;
		while (machine == AT_TIMES_FAST && are_slow())
			machine = exg_now() < until ? AT_TIMES_FAST : ALWAYS_SLOW;
	}
	return slow && machine != ALWAYS_SLOW;
}
