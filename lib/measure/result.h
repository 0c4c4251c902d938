/* result.h: what one attempt at a row found. It crosses from the worker as plain bytes. */
#ifndef EXG_MEASURE_RESULT_H
#define EXG_MEASURE_RESULT_H

#include "base/error.h"

enum { EXG_MOST_EVENTS = 16 };

enum exg_outcome {
	EXG_OUTCOME_OK,
	EXG_OUTCOME_UNSETTLED, /* a value, from samples that disagreed */
	EXG_OUTCOME_SHARED,    /* a value that another thread on the core may have changed */
	EXG_OUTCOME_SKIPPED,
	EXG_OUTCOME_ERROR,
	EXG_OUTCOME_COUNT,
};

struct exg_result {
	enum exg_outcome outcome;
	double value, spread;
	bool upper;
	bool padded;                    /* NOPs showed the chain to be shorter */
	bool inferred;                  /* the method, where it is not the cycle source's */
	unsigned fewest_attempts;       /* that the row needs */
	double events[EXG_MOST_EVENTS]; /* those of --event, in the value's unit; NAN if unread */
	char ports[192], reason[192], note[256];
};

/* What earlier attempts at the row found. */
struct exg_history {
	unsigned undisturbed, shared; /* how many */
	bool exact, padded;
	bool last_resort; /* waiting for a quiet core has been in vain */
};

/* Worsens the outcome to that one, unless it is worse already. */
void exg_result_doubt(struct exg_result *result, enum exg_outcome outcome);
/* Sets the outcome and the reason, and returns false. */
bool exg_result_fail(struct exg_result *result, enum exg_outcome outcome, const char *format, ...)
	EXG_PRINTF(3, 4);
/* Adds to the note, after "; ". */
void exg_result_note(struct exg_result *result, const char *format, ...) EXG_PRINTF(2, 3);

#endif
