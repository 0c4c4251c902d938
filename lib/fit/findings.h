/* findings.h: the disagreements of judged rows, gathered and ranked for a person to work through.
 *
 *	findings = exg_find(&rows, options);
 *
 *	findings.items[0].title      "MOV64mr, MOV32mr and 6 more"
 *	findings.items[0].summary    "inverse throughput is 0.5, not 1; the model should have ..."
 */
#ifndef EXG_FIT_FINDINGS_H
#define EXG_FIT_FINDINGS_H

#include "fit/fit.h"

struct exg_cluster_summary {
	const char *id;
	enum exg_mode mode;
	size_t rows, disagreeing;
	double centroid, min, max;
};

/* What the fit does to one number of a class: its latency, throughput or uops. */
struct exg_advice_item {
	enum {
		EXG_ADVICE_CLASS, /* these opcodes need this value of their class */
		EXG_ADVICE_KEEP,  /* these opcodes fit the class as it is */
		EXG_ADVICE_CASE,  /* one config of these opcodes has this value, apart from the
		                     class's */
	} kind;
	double value;
	bool at_most;
	const char *text; /* a sentence, up to the list of opcodes */
	EXG_LIST(const char *) opcodes;
};

enum exg_diagnosis {
	EXG_DIAGNOSIS_NONE, /* for unstable rows, a hand-written snippet, or against another run */
	EXG_DIAGNOSIS_WHOLE_CLASS,
	EXG_DIAGNOSIS_SPLIT,
	EXG_DIAGNOSIS_CASES,
};

/* On one CPU: a change, a class in one mode, or a hand-written snippet in one mode. */
struct exg_finding {
	const struct exg_judged *first; /* has the CPU, model and class */
	char *title;
	bool is_class, several_modes;
	double factor; /* of its worst case */
	double impact;
	size_t disagreeing, matching, bad_opcodes;
	struct {
		/* Those that disagree, by impact and then the worst first; those that match;
		 * the unknown. */
		struct exg_case *items;
		size_t count, capacity;
	} cases;
	EXG_LIST(struct exg_cluster_summary) clusters;
	const struct exg_change
		*change; /* when findings go by change and one mends it; else NULL */
	/* What is wrong, and what it should be or why it cannot be mended. NULL without a fit. */
	char *summary;

	/* For CSV and JSON. */
	enum exg_diagnosis diagnosis;
	char *advice;
	EXG_LIST(struct exg_advice_item) advice_items;
	struct exg_map advice_texts; /* under the same numbers */
};

struct exg_findings {
	struct exg_finding *items; /* for each CPU, the first in rank first */
	size_t count, capacity;
	size_t unstable_cases; /* in all the rows, whichever kind was asked for */
	bool by_impact;
	struct exg_cases cases;
	EXG_LIST(struct exg_fit) fits; /* one for each CPU */
};

struct exg_findings_options {
	bool unstable;  /* every class with unstable cases, instead of the stable disagreements */
	bool advise;    /* the rows were judged by a model, which can be fitted */
	bool by_change; /* across modes and with short titles, instead of by class and mode */
	bool by_impact; /* instead of by the ratio of the worst case, with placeholders last */
	struct exg_tolerance tolerance;
	const struct exg_weights *weights;
};

/* The findings point into the rows. By change and impact, they begin with the fit's changes, in
 * its order. */
struct exg_findings exg_find(const struct exg_judged_list *rows,
                             struct exg_findings_options options);
void exg_findings_free(struct exg_findings *findings);

/* The class's latency, throughput or uops, by the case's mode, once the fit is applied. */
double exg_class_should_be(const struct exg_case *item);
const char *exg_diagnosis_name(enum exg_diagnosis diagnosis);

#endif
