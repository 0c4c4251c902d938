/* check.h: a unit test is a function of checks; main runs each with RUN and returns finish().
 * The output is TAP. */
#ifndef EXG_TESTS_CHECK_H
#define EXG_TESTS_CHECK_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static struct {
	int run, failed, failed_checks;
	const char *skipped;
} tests;

static inline bool check_at(bool holds, const char *file, int line, const char *claim)
{
	if (!holds && tests.failed_checks++ < 10)
		printf("# %s:%d: %s\n", file, line, claim);
	return holds;
}

static inline bool check_text_at(const char *got, const char *want, const char *file, int line)
{
	char claim[1024];

	snprintf(claim, sizeof claim, "got '%.400s', want '%.400s'", got, want);
	return check_at(strcmp(got, want) == 0, file, line, claim);
}

static inline bool check_near_at(double got, double want, double slack, const char *file, int line)
{
	char claim[128];

	snprintf(claim, sizeof claim, "got %g, want %g within %g", got, want, slack);
	return check_at(fabs(got - want) <= slack, file, line, claim);
}

#define CHECK(claim) check_at((claim), __FILE__, __LINE__, #claim)
#define CHECK_TEXT(got, want) check_text_at((got), (want), __FILE__, __LINE__)
#define CHECK_NEAR(got, want, slack) check_near_at((got), (want), (slack), __FILE__, __LINE__)
#define RUN(test) run_test(test, #test)

/* Call it, then return from the test. */
static inline void skip(const char *reason)
{
	tests.skipped = reason;
}

static inline void run_test(void (*test)(void), const char *name)
{
	tests.failed_checks = 0;
	tests.skipped = NULL;
	test();
	tests.failed += tests.failed_checks > 0;
	printf("%s %d %s%s%s\n", tests.failed_checks ? "not ok" : "ok", ++tests.run, name,
	       tests.skipped ? " # skip " : "", tests.skipped ? tests.skipped : "");
	fflush(stdout);
}

static inline int finish(void)
{
	printf("1..%d\n", tests.run);
	return tests.failed > 0;
}

/* For property tests: the same sequence from the same seed on every machine. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	*seed = *seed * 6364136223846793005u + 1442695040888963407u;
	return (*seed >> 24) % limit;
}

#endif
