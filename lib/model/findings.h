/* findings.h: verdicts gathered by scheduling class, with what would mend each class. */
#ifndef EXG_MODEL_FINDINGS_H
#define EXG_MODEL_FINDINGS_H

#include "model/judge.h"

/* One thing that was measured, however often. */
struct exg_case {
	const struct exg_judged *row; /* the median of its repeats */
	size_t repeats;
	double min, max;
	double factor; /* how far off it is; 1 unless it disagrees */
	double wanted; /* what the class's value should be for its opcode, or NAN */
};

struct exg_cluster_summary {
	const char *id;
	size_t rows, disagreeing;
	double centroid, min, max;
};

enum exg_change_kind {
	EXG_CHANGE_CLASS, /* these opcodes need this value of their class */
	EXG_CHANGE_NONE,  /* these opcodes fit the class as it is */
	EXG_CHANGE_CASE,  /* one config of these opcodes has this value, apart from the class's */
};

struct exg_names {
	const char **items;
	size_t count, capacity;
};

struct exg_change {
	enum exg_change_kind kind;
	double value;
	bool at_most;
	const struct exg_judged *example;
	char *text; /* a sentence, up to the list of opcodes */
	struct exg_names opcodes, variants;
};

enum exg_diagnosis {
	EXG_DIAGNOSIS_NONE, /* for unstable rows, a hand-written snippet, or against another run */
	EXG_DIAGNOSIS_WHOLE_CLASS,
	EXG_DIAGNOSIS_SPLIT,
	EXG_DIAGNOSIS_CASES,
};

/* One class, or one hand-written snippet, in one mode on one CPU. */
struct exg_finding {
	const struct exg_judged *first; /* has the CPU, mode, model and class */
	const char *title;
	bool is_class;
	double factor; /* of its worst case */
	size_t disagreeing, matching, bad_opcodes;
	struct {
		struct exg_case *items; /* worst first, then those that match, then the unknown */
		size_t count, capacity;
	} cases;
	struct {
		struct exg_cluster_summary *items;
		size_t count, capacity;
	} clusters;
	enum exg_diagnosis diagnosis;
	char *advice;
	struct {
		struct exg_change *items;
		size_t count, capacity;
	} changes;
};

struct exg_findings {
	struct exg_finding *items; /* worst first; classes with a placeholder come last */
	size_t count, capacity;
	size_t unstable_cases; /* in all the rows, whichever kind was asked for */
};

struct exg_findings_options {
	bool unstable; /* every class with unstable cases, instead of the stable disagreements */
	bool advise;
	struct exg_tolerance tolerance;
};

/* A case is unstable when exg-cluster marked it so, or when its repeats contradict each other.
 * The findings point into the rows. */
struct exg_findings exg_find(const struct exg_judged_list *rows,
                             struct exg_findings_options options);
void exg_findings_free(struct exg_findings *findings);
const char *exg_diagnosis_name(enum exg_diagnosis diagnosis);

#endif
