/* private.h: what the files of lib/fit share. */
#ifndef EXG_FIT_PRIVATE_H
#define EXG_FIT_PRIVATE_H

#include "fit/findings.h"

struct exg_fit_evidence {
	/* NULL for another of its repeats, and for a row lent to this form. */
	struct exg_case *item;
	const struct exg_judged *row;
	int helper_excess; /* by the mended helper */
	/* Why new costs need only go on matching it, if the old ones did; NULL when they should
	 * agree with it. */
	const char *doubt;
	bool exception; /* has a variant that is not the opcode's usual cost */
};

/* The cycles by which an instruction delays a stream that keeps these units busy. */
struct exg_mix_delay {
	exg_units units;
	double cycles;
};

struct exg_fit_mixes {
	struct exg_mix_delay items[16];
	size_t count;
	double alone;               /* the instruction's own inverse throughput */
	bool timed;                 /* a longer hold needs a delay that bears it out */
	exg_units charged_to_loads; /* by the model, though the core's loads leave them free */
};

/* Instructions of one opcode that get one set of costs, and what was measured of them. */
struct exg_fit_form {
	unsigned opcode;
	const struct exg_class *class;
	struct exg_condition when;
	EXG_LIST(struct exg_fit_evidence) evidence;
	bool exceptional; /* its class or condition is one for exceptions, so that they count */
	bool is_helper;   /* its latency is settled, and other forms' rest on it */
	struct exg_fit_mixes mixes;
	struct exg_costs costs;
	const char *withheld; /* why it keeps the old costs, though others fit better; or NULL */
};

struct exg_fit_forms {
	struct exg_fit_form *items; /* those of a class stand together */
	size_t count, capacity;
};

struct exg_fitter {
	struct exg_model *model; /* it has the fitted issue width while the fit runs */
	struct exg_tolerance tolerance;
	bool counts_slots; /* the uops must be dispatch slots, as the issue width counts those */
	unsigned renamer;  /* that resource, where the issue width grows; else 0 */
	struct exg_ports_cache *ports; /* read with the resources that the fit has added */
	struct exg_map *pool;          /* keeps texts, and rows that their peers made exact */
};

/* Latency rows bear on latencies and read advances, and all others on uops and resources. */
enum exg_aspect { EXG_TIMING, EXG_OCCUPANCY };

/* The worst penalty, for a row that stops matching. One that disagrees has 1 or more. */
#define EXG_FORBIDDEN 1e6
/* Costs are changed only to lower the penalty by this much: by a disagreement less, or by coming
 * a third closer. */
#define EXG_WORTH_A_CHANGE 0.2

static inline enum exg_aspect exg_aspect_of(const struct exg_fit_evidence *evidence)
{
	return evidence->row->sample.mode == EXG_LATENCY ? EXG_TIMING : EXG_OCCUPANCY;
}

/* What holds for all of its rows, such as whether it loads. */
static inline const struct exg_trial *exg_form_trial(const struct exg_fit_form *form)
{
	return &form->evidence.items[0].row->expected.trial;
}

/* form.c */

bool exg_is_evidence(const struct exg_model *model, const struct exg_judged *row);
/* The forms of the generated cases that this model judged, with LLVM's costs. */
struct exg_fit_forms exg_forms_gather(const struct exg_model *model, struct exg_case *cases,
                                      size_t count, const struct exg_tolerance *tolerance);

/* Whether new costs may be drawn from its value. */
bool exg_evidence_leads(const struct exg_fit_form *form, const struct exg_fit_evidence *evidence);
/* Whether it says what the value is, and not only what the value cannot be. */
bool exg_evidence_is_exact(const struct exg_fitter *fitter,
                           const struct exg_fit_evidence *evidence);
/* Whether it is one whole number of cycles or uops, at each of its speeds. */
bool exg_is_whole(const struct exg_sample *sample);
/* The value that the costs should give for it, with the helper's part taken out. */
double exg_evidence_value(const struct exg_fit_evidence *evidence);
/* The verdict that exg-report would give if the class had these costs. */
struct exg_retrial exg_evidence_retrial(const struct exg_fitter *fitter,
                                        const struct exg_fit_evidence *evidence,
                                        const struct exg_costs *costs);
double exg_evidence_penalty(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                            const struct exg_fit_evidence *evidence, const struct exg_costs *costs);
double exg_form_penalty(const struct exg_fitter *fitter, const struct exg_fit_form *form,
                        enum exg_aspect aspect, const struct exg_costs *costs);

bool exg_costs_differ_in(const struct exg_costs *a, const struct exg_costs *b,
                         enum exg_aspect aspect);

/* peers.c */

/* Confirms or doubts each row by those of its operation's other forms. */
void exg_compare_peers(const struct exg_fitter *fitter, struct exg_fit_forms *forms);

/* mixes.c */

void exg_mixes_read(const struct exg_model *model, struct exg_fit_forms *forms);
/* Whether the costs charge the form for ports that it was seen to leave free. */
bool exg_mixes_contradict(const struct exg_model *model, const struct exg_fit_form *form,
                          const struct exg_costs *costs);
/* Whether anything would tell against a longer hold on the resource, if it were wrong. */
bool exg_mixes_cover(const struct exg_model *model, const struct exg_fit_form *form,
                     unsigned resource);
/* Appends what mixed code the form's new costs predict worse than its old ones, if any. */
void exg_mixes_trade(const struct exg_model *model, const struct exg_fit_form *form,
                     struct exg_buffer *out);

/* The steps of a fit, in their order */

/* Gives the model the ports that it lacks, and the sets of ports among and around those. */
void exg_fit_ports(struct exg_model *model, const struct exg_case *cases, size_t count);
/* Changes the fitter's issue width if the forms show another, and can all be fitted to it. A new
 * model gets it even if some cannot. */
void exg_fit_width(struct exg_fitter *fitter, const struct exg_fit_forms *forms,
                   bool for_new_model);
/* Fits the helpers' latencies, and tells each chain that has a helper what that now takes. */
void exg_fit_round_trips(const struct exg_fitter *fitter, struct exg_fit_forms *forms);
/* Moves the form to the list, or its two sides. */
void exg_fit_variants(const struct exg_fitter *fitter, struct exg_fit_form form,
                      struct exg_fit_forms *fitted);
/* Each changes its part of the form's costs, if that is worth it. Latencies come first. */
void exg_fit_latencies(const struct exg_fitter *fitter, struct exg_fit_form *form);
void exg_fit_resources(const struct exg_fitter *fitter, struct exg_fit_form *form);
/* Replaces the holds on each kind of unit that was measured. Holds that the readings cannot see
 * stay, such as a divider's. */
void exg_hold_measured_ports(const struct exg_model *model,
                             const struct exg_port_readings *readings, struct exg_costs *costs);
/* Withholds new costs that must not be written. Sets each case's own_factor, and all of `fitted`
 * but the change. */
void exg_conclude(const struct exg_fitter *fitter, struct exg_fit_form *form);

/* wording.c */

void exg_word_title(const struct exg_change *change, struct exg_buffer *out);
void exg_word_summary(const struct exg_model *model, const struct exg_change *change,
                      struct exg_buffer *out);

/* "MOV64mr, MOV32mr and 6 more", from the first two of `count` names. */
void exg_word_names(const char *first, const char *second, size_t count, struct exg_buffer *out);
/* "src1->dst takes 1 cycle, not 5", for a row that disagrees. */
void exg_word_disagreement(const struct exg_judged *row, struct exg_buffer *out);
/* Its summary and its caveat. */
void exg_word_change(const struct exg_change *change, struct exg_buffer *out);
/* To two decimals, or to the whole number or simple fraction that it is as good as. */
double exg_value_to_show(enum exg_mode mode, double value);

/* totals.c */

/* The cases of an opcode must stand together. Returns a title, for the caller to free, that names
 * the weightiest of the opcodes that disagree, or of all. */
char *exg_total_cases(struct exg_finding *finding, const struct exg_weights *weights,
                      bool name_all);
void exg_total_clusters(struct exg_finding *finding);
void exg_sort_cases(struct exg_finding *finding);
/* For sorting: factors that differ by noise alone would scatter an opcode's rows. */
double exg_coarse_factor(double factor);

/* advice.c */

/* For a class in one mode: sets the diagnosis, the advice and its items. The cases of an opcode
 * must stand together. */
void exg_advise_on_class(struct exg_finding *finding, const struct exg_fit *fit);
/* Sets the summary, and lets it serve as the advice if there is none. The worst case must be
 * first. fit is NULL when the CPU has only hand-written rows. */
void exg_advise_in_a_line(struct exg_finding *finding, const struct exg_fit *fit);

#endif
