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

/* The readings live as long as the cache. */
const struct exg_port_readings *exg_ports_read(struct exg_ports_cache *cache,
                                               const struct exg_model *model,
                                               const struct exg_sample *sample);
void exg_ports_cache_free(struct exg_ports_cache *cache);

/* For a row whose opcode LLVM knows. Instructions are kept in the pool. */
struct exg_trial exg_trial_read(const struct exg_model *model, const struct exg_row *row,
                                const struct exg_sample *sample, struct exg_ports_cache *ports,
                                struct exg_map *pool);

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
