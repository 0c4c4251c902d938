/* private.h: the steps from a row to its verdict, for the files of lib/model alone. */
#ifndef EXG_MODEL_PRIVATE_H
#define EXG_MODEL_PRIVATE_H

#include "model/judge.h"

/* Matches rows that another release of LLVM may have named. Zeroed, it is ready. */
struct exg_matcher {
	bool names_typed_rows; /* warns also of unknown opcodes in rows without bytes or a stamp */
	struct exg_target *target;
	struct exg_map unmatched; /* opcodes */
	size_t rows;
	struct exg_origin first;
};

/* Gives the row this LLVM's names for its opcode and source. Returns NULL, or why it has none. */
const char *exg_matcher_restate(struct exg_matcher *matcher, struct exg_row *row);
/* Warns of the rows that were not matched, and leaves the matcher zeroed. */
void exg_matcher_finish(struct exg_matcher *matcher);

/* A class from LLVM's tables. The caller sets its identity. */
struct exg_class *exg_class_read(const struct exg_model *model, unsigned id);

/* Sets its latency, throughput and demands from its costs. */
void exg_class_summarize(const struct exg_model *model, struct exg_class *class);
/* The units of the first of the lists of ports that the model has, or 0. */
exg_units exg_units_of_first(const struct exg_model *model, const char *const lists[3]);
/* Fills in the model's unit_ports. */
void exg_name_ports(struct exg_model *model);

/* Counted ports are held against idealized pressure, key by key. Inferred sets are held against
 * the class's own sets, for each kind of unit that the row names. */
struct exg_ports_comparison exg_ports_compare(const struct exg_model *model,
                                              const struct exg_class *class,
                                              const struct exg_port_readings *readings);

/* One instruction of a row's insts column. exg_insts_next steps to the first, and on. */
struct exg_insts_item {
	const char *text;
	size_t length;
};

static inline struct exg_insts_item exg_insts_of(const struct exg_row *row)
{
	return (struct exg_insts_item){exg_row_get(row, EXG_COL_INSTS), 0};
}

bool exg_insts_next(struct exg_insts_item *item);
bool exg_item_has_opcode(struct exg_insts_item item, const char *opcode);
/* False unless it is well formed. */
bool exg_item_parse(struct exg_insts_item item, struct exg_inst *inst);

/* A load or a store may ride with its operation, and a branch with the compare before it. */
unsigned exg_fusible_uops(const struct exg_opcode_info *info);
/* What the src and dst columns name, or EXG_NO_OPERAND for one that LLVM does not list.
 * by_index says that `addr` means the index register. */
int exg_read_named(const struct exg_opcode_info *info, const char *name, bool by_index);
int exg_write_named(const struct exg_opcode_info *info, const char *name);

/* For a row whose opcode LLVM knows. Instructions are kept in the pool. */
struct exg_trial exg_trial_read(const struct exg_model *model, const struct exg_row *row,
                                const struct exg_sample *sample, struct exg_ports_cache *ports,
                                struct exg_map *pool);

struct exg_predictor {
	struct exg_model *model;
	bool simulate; /* hand-written snippets, instead of the quick estimate */
	struct exg_ports_cache ports;
	struct exg_map *pool; /* keeps what predictions point at */
};

/* Of a generated row, from the prediction's class and trial. Sets its pair or its ports. */
double exg_expected_value(struct exg_prediction *prediction, enum exg_mode mode);
struct exg_prediction exg_predict(struct exg_predictor *predictor, const struct exg_row *row,
                                  const struct exg_sample *sample);
/* The same for a loop or a hand-written snippet. */
void exg_predict_loop(const struct exg_predictor *predictor, const struct exg_row *row,
                      const struct exg_sample *sample, struct exg_prediction *prediction);
/* For a row that lies on that side of what was expected: why the class is not to blame, or NULL. */
const char *exg_excuse(const struct exg_sample *sample, const struct exg_prediction *expected,
                       enum exg_verdict verdict, const struct exg_tolerance *tolerance);
/* Sets verdict, why and ports_only. */
void exg_verdict_decide(struct exg_judged *row, const struct exg_tolerance *tolerance,
                        struct exg_map *pool);

/* Tells of a row that will be compared. A loop finds its like best once all the loops of its
 * function have been told. */
void exg_other_run_foresee(struct exg_other_run *run, const struct exg_sample *sample);
/* Sets the row's expected value, verdict and why, from the median of the run's repeats of it. */
void exg_other_run_compare(struct exg_other_run *run, struct exg_judged *row,
                           const struct exg_tolerance *tolerance);

#endif
