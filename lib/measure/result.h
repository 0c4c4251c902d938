/* result.h: what was found of a row, by one attempt or by all. It crosses from the worker as plain
 * bytes.
 *
 *	{.outcome = EXG_OUTCOME_OK, .value = 1, .spread = 0.34, .range = {1, 1.34},
 *	 .note = "timed with NOPs added; 1.34 without them"}
 */
#ifndef EXG_MEASURE_RESULT_H
#define EXG_MEASURE_RESULT_H

#include "base/base.h"

enum { EXG_MOST_EVENTS = 16 };

/* From best to worst. */
enum exg_outcome {
	EXG_OUTCOME_OK,
	EXG_OUTCOME_UNSETTLED, /* a value, from samples that disagreed */
	EXG_OUTCOME_SHARED,    /* a value that another thread may have changed */
	EXG_OUTCOME_VOID,      /* no value: the counters gave no valid sample */
	EXG_OUTCOME_SKIPPED,
	EXG_OUTCOME_ERROR,
	EXG_OUTCOME_COUNT,
};

struct exg_result {
	enum exg_outcome outcome;
	double value, spread;
	bool upper;
	bool inferred;   /* the method, where it is not the cycle source's */
	bool borderline; /* an inference that a little noise could have changed */
	bool from_efficiency_core;
	size_t trapping_instruction; /* counted from 1, if one is illegal or a breakpoint; else 0 */
	double subtracted;           /* the helpers' cycles in a pass */
	double unpadded; /* for a value timed among NOPs, the one without them; else 0 */
	/* Each of these is 0 where it does not apply. */
	double pass_cycles, floor, range[2];
	double events[EXG_MOST_EVENTS]; /* those of --event, in the value's unit; NAN if unread */
	char ports[192], holds[192], reason[256], note[384];
};

/* Worsens the outcome to that one, unless it is worse already. */
void exg_result_doubt(struct exg_result *result, enum exg_outcome outcome);
/* Sets the outcome and the reason, and returns false. */
bool exg_result_fail(struct exg_result *result, enum exg_outcome outcome, const char *format, ...)
	EXG_PRINTF(3, 4);
/* Adds to the note, after "; ". */
void exg_result_note(struct exg_result *result, const char *format, ...) EXG_PRINTF(2, 3);
/* If the code also runs at a clearly different speed, widens the range to it and returns true. */
bool exg_result_add_speed(struct exg_result *result, double speed);
/* The decimals with which a value is printed. Two would be 3 % of the fastest throughputs. */
int exg_decimals_for(double value);

#endif
