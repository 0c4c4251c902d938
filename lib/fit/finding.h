/* finding.h: cases that belong together, with what would mend them. */
#ifndef EXG_FIT_FINDING_H
#define EXG_FIT_FINDING_H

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
	char *text; /* a sentence, up to the list of opcodes */
	struct {
		const char **items;
		size_t count, capacity;
	} opcodes;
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
	struct {
		struct exg_cluster_summary *items;
		size_t count, capacity;
	} clusters;
	const struct exg_change
		*change; /* when findings go by change and one mends it; else NULL */
	/* What is wrong, and what it should be or why it cannot be mended. NULL without a fit. */
	char *summary;

	/* For CSV and JSON. */
	enum exg_diagnosis diagnosis;
	char *advice;
	struct {
		struct exg_advice_item *items;
		size_t count, capacity;
	} advice_items;
};

#endif
