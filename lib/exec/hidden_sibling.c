#include "exec/hidden_sibling.h"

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

/* The ticks of as many rounds of nine cycles: three dependent multiplications. */
static uint64_t ticks_of_multiplications(void)
{
	uint64_t value = 3, rounds = ROUNDS;
	const uint64_t started = stamp();

	__asm__ volatile(".p2align 5; 1: .rept 3; imul %0, %0; .endr; dec %1; jnz 1b"
	                 : "+r"(value), "+r"(rounds));
	return stamp() - started;
}

/* A round with an indirect jump takes 2 to 6 cycles if that is predicted, and 12 if not. */
static bool jumps_lose_to_multiplications(void)
{
	uint64_t target = 0, rounds = ROUNDS;
	const uint64_t started = stamp();

	__asm__ volatile(".p2align 5; 1: lea 2f(%%rip), %0; notrack jmp *%0; 2: dec %1; jnz 1b"
	                 : "+r"(target), "+r"(rounds));
	const uint64_t ticks = stamp() - started;

	return ticks > ticks_of_multiplications();
}

/* A round of eight stores takes eight cycles. */
static bool stores_lose_to_multiplications(void)
{
	static uint32_t word;
	uint64_t rounds = ROUNDS;
	const uint64_t started = stamp();

	__asm__ volatile(".p2align 5; 1: .rept 8; mov %%eax, (%2); .endr; dec %0; jnz 1b"
	                 : "+r"(rounds), "=m"(word)
	                 : "S"(&word));
	const uint64_t ticks = stamp() - started;

	return ticks > ticks_of_multiplications();
}

/* The first try may meet cold code, or an interrupt. */
static bool always(bool (*loses)(void))
{
	for (unsigned i = 0; i < TRIES; i++)
		if (!loses())
			return false;
	return true;
}

bool exg_stores_are_slowed(void)
{
	return always(stores_lose_to_multiplications);
}

bool exg_indirect_jumps_are_slowed(void)
{
	static enum { UNKNOWN, AT_TIMES_FAST, ALWAYS_SLOW } machine;
	const bool slow = machine != ALWAYS_SLOW && always(jumps_lose_to_multiplications);

	if (machine == UNKNOWN) {
		const double until = exg_now() + LONGEST_SPELL;

		machine = AT_TIMES_FAST;
		while (machine == AT_TIMES_FAST && always(jumps_lose_to_multiplications))
			machine = exg_now() < until ? AT_TIMES_FAST : ALWAYS_SLOW;
	}
	return slow && machine != ALWAYS_SLOW;
}
