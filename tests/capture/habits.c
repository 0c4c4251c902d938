/* usage: habits NAME    runs one loop, whose branches and data are known, for a moment */
#include <stdint.h>
#include <string.h>
#include <time.h>

enum { COUNT = 1 << 16 };

static uint8_t noise[COUNT];
static volatile unsigned counts[2];
static volatile float tiny = 1e-40f, half = 0.5f, product;
static _Alignas(64) uint8_t lines[128];

/* One branch is taken every third time, and one at random. */
__attribute__((noinline)) static void branches(void)
{
	for (unsigned i = 0; i < COUNT; i++) {
		if (i % 3 == 0)
			product = 0;
		if (noise[i] & 1)
			counts[1] = 0;
	}
}

__attribute__((noinline)) static void histogram(void)
{
	for (unsigned i = 0; i < COUNT; i++)
		counts[i >> 2 & 1]++;
}

/* The store spans two cache lines. */
__attribute__((noinline)) static void denormal(void)
{
	for (unsigned i = 0; i < COUNT; i++)
		__asm__ volatile("movss %1, %%xmm0; mulss %2, %%xmm0; movups %%xmm0, %0"
		                 : "=m"(*(uint8_t (*)[16])(lines + 56))
		                 : "m"(tiny), "m"(half)
		                 : "xmm0");
}

int main(int argc, char *argv[])
{
	uint64_t state = 1;

	for (unsigned i = 0; i < COUNT; i++) {
		state = state * 6364136223846793005u + 1442695040888963407u;
		noise[i] = (uint8_t)(state >> 56);
	}
	while (argc > 1 && clock() < CLOCKS_PER_SEC / 5)
		for (int i = 0; i < 8; i++)
			if (strcmp(argv[1], "branches") == 0)
				branches();
			else if (strcmp(argv[1], "histogram") == 0)
				histogram();
			else
				denormal();
	return 0;
}
