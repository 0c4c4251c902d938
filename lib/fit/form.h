/* form.h: instructions of one opcode that get one set of costs, and what was measured of them. */
#ifndef EXG_FIT_FORM_H
#define EXG_FIT_FORM_H

#include "model/judge.h"

struct exg_evidence {
	struct exg_case
		*item; /* NULL for another of its repeats, and for a row lent to this form */
	const struct exg_judged *row;
	int helper_excess; /* by the mended helper */
	enum {
		EXG_TARGET, /* the costs should agree with it */
		EXG_BOUND,  /* they should with its bound, since its helper's cost is not known */
		EXG_GUARD,  /* they must only go on matching it, if they did */
	} role;
	bool exception; /* has a variant that is not the opcode's usual cost */
};

struct exg_fit_form {
	unsigned opcode;
	const struct exg_class *class;
	struct exg_condition when;
	struct {
		struct exg_evidence *items;
		size_t count, capacity;
	} evidence;
	bool exceptional; /* its class or condition is one for exceptions, so that they count */
	bool is_helper;   /* its latency is settled, and other forms' rest on it */
	struct exg_costs costs;
};

struct exg_fit_forms {
	struct exg_fit_form *items; /* those of a class stand together */
	size_t count, capacity;
};

struct exg_fitter {
	struct exg_model *model; /* a copy that shares all with the real one but the issue width */
	struct exg_tolerance tolerance;
	bool counts_slots; /* the uops must be dispatch slots, as the issue width counts those */
};

/* Latency rows bear on latencies and read advances, and all others on uops and resources. */
enum exg_aspect { EXG_TIMING, EXG_OCCUPANCY };

/* The worst penalty, for a row that stops matching. One that disagrees has 1 or more. */
#define EXG_FORBIDDEN 1e6
/* Costs are changed only to lower the penalty by this much: by a disagreement less, or by coming
 * a third closer. */
#define EXG_WORTH_A_CHANGE 0.2

static inline enum exg_aspect exg_aspect_of(const struct exg_evidence *evidence)
{
	return evidence->row->sample.mode == EXG_LATENCY ? EXG_TIMING : EXG_OCCUPANCY;
}

/* The forms of the generated cases that this model judged, with LLVM's costs. */
struct exg_fit_forms exg_forms_gather(const struct exg_model *model, struct exg_case *cases,
                                      size_t count, const struct exg_tolerance *tolerance);
void exg_forms_free(struct exg_fit_forms *forms);

/* Whether new costs may be drawn from its value. */
bool exg_evidence_leads(const struct exg_fit_form *form, const struct exg_evidence *evidence);
/* The value that the costs should give for it, with the helper's part taken out. */
double exg_evidence_value(const struct exg_evidence *evidence);
/* The verdict that exg-report would give if the class had these costs. */
enum exg_verdict exg_evidence_verdict(const struct exg_fitter *fitter,
                                      const struct exg_evidence *evidence,
                                      const struct exg_class *class,
                                      struct exg_prediction *expected);
double exg_evidence_penalty(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                            const struct exg_evidence *evidence, const struct exg_class *class);
double exg_form_penalty(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                        enum exg_aspect aspect, const struct exg_costs *costs);

void exg_costs_copy_aspect(struct exg_costs *to, const struct exg_costs *from,
                           enum exg_aspect aspect);
bool exg_costs_differ_in(const struct exg_costs *a, const struct exg_costs *b,
                         enum exg_aspect aspect);

#endif
