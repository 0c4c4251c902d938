/* verdict.h: whether a sample bears out what was expected of it. */
#ifndef EXG_MODEL_VERDICT_H
#define EXG_MODEL_VERDICT_H

#include "model/predict.h"

/* HIGH and LOW say where the expected value lies. */
enum exg_verdict { EXG_UNKNOWN, EXG_MATCH, EXG_HIGH, EXG_LOW, EXG_VERDICT_COUNT };

/* A row, with all that a report says about it. */
struct exg_judged {
	struct exg_sample sample;
	struct exg_prediction expected;
	enum exg_verdict verdict;
	const char *why;
	bool ports_only; /* the count of uops is right, and the ports are not */
	bool in_baseline;
	/* For a `fast` row its `slow` one, and the other way round; NULL when none is evidence. */
	const struct exg_sample *partner;
	/* Against another run: the row that it met, or NULL, and whether they were compared by
	 * their cycles for each byte. */
	const struct exg_sample *other;
	bool per_byte;
	const char *assembly, *hex; /* "" unless the judge was asked to keep snippets */
	const char *const *extras;  /* the cells of the user's own columns */
};

static inline bool exg_disagrees(enum exg_verdict verdict)
{
	return verdict == EXG_HIGH || verdict == EXG_LOW;
}

/* The expected value on the scale of the row's own: for the same bytes, if those were compared. */
static inline double exg_expected_to_scale(const struct exg_judged *row)
{
	return row->per_byte ? row->other->value * row->sample.stride / row->other->stride
	                     : row->expected.value;
}

static inline bool exg_ports_differ(const struct exg_judged *row)
{
	return !row->sample.upper && row->expected.ports.outcome >= EXG_PORTS_MODEL_HIGH;
}

/* Why no model could agree with a row that disagrees, where the row alone shows that; or NULL. */
const char *exg_why_inexpressible(const struct exg_judged *row,
                                  const struct exg_tolerance *tolerance);

/* Against another run, the words describe this run's value instead. */
const char *exg_verdict_name(enum exg_verdict verdict, bool against_run);

/* What the verdict on a row that is evidence would be, if this were expected of it. */
enum exg_verdict exg_verdict_of(const struct exg_judged *row, const struct exg_prediction *expected,
                                const struct exg_tolerance *tolerance);
/* Sets verdict, why and ports_only. */
void exg_verdict_decide(struct exg_judged *row, const struct exg_tolerance *tolerance,
                        struct exg_map *pool);

#endif
