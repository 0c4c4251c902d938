/* explain.h: the limits on a loop's speed, and which of them its measured time bears out. */
#ifndef EXG_EXPLAIN_EXPLAIN_H
#define EXG_EXPLAIN_EXPLAIN_H

#include "explain/chain.h"
#include "explain/stalls.h"

/* Less than this share of a time is within the error of the costs. */
#define EXG_NEGLIGIBLE 0.10

enum exg_limit_kind {
	EXG_LIMIT_CHAIN,
	EXG_LIMIT_PORTS,
	EXG_LIMIT_DISPATCH,
	EXG_LIMIT_FETCH,
	/* These two are stalls on top of the slowest of the three before. */
	EXG_LIMIT_MISPREDICTIONS,
	EXG_LIMIT_DENORMALS,
};

/* Something that a pass cannot be faster than. */
struct exg_limit {
	enum exg_limit_kind kind;
	double cycles;
	enum exg_basis basis;   /* the worst of its costs' */
	struct exg_chain chain; /* for EXG_LIMIT_CHAIN */
	exg_units ports;        /* for EXG_LIMIT_PORTS */
};

/* Two chains, two sets of ports, the dispatch width, fetch and stalls. */
enum { EXG_MAX_LIMITS = 7 };

struct exg_explanation {
	const struct exg_pass *pass;
	struct exg_work work;
	struct exg_reloads reloads;
	struct exg_stalls stalls;
	struct exg_limit limits[EXG_MAX_LIMITS]; /* the slowest first */
	size_t limit_count;
	size_t ruled_out; /* so many of the first limits are slower than the loop really is */

	double measured;    /* cycles a pass, or NAN */
	double unexplained; /* the part of that above the bound, or NAN */
	/* The slowest limit with the fastest and the slowest operand values, if they differ. */
	double with_fast_values, with_slow_values;
	bool depends_on_values, slow_values;
};

/* prices.slow_values is chosen here. The explanation points at the pass. */
void exg_explain(struct exg_explanation *explanation, struct exg_prices prices,
                 const struct exg_pass *pass, double measured);
void exg_explanation_free(struct exg_explanation *explanation);

/* The slowest limit that the measurement allows, then the one after it; NULL when there is none. */
const struct exg_limit *exg_bound(const struct exg_explanation *explanation);
const struct exg_limit *exg_next_limit(const struct exg_explanation *explanation);
/* Whether the bound comes near enough to the measured time to be called its cause. */
bool exg_bound_explains(const struct exg_explanation *explanation);

/* One step's part in a limit. */
struct exg_part {
	bool takes_part;
	double cycles;
	enum exg_basis basis;
	const struct exg_link *link; /* in a chain */
};

struct exg_part exg_part_in_limit(const struct exg_explanation *explanation,
                                  const struct exg_limit *limit, size_t step);
/* That of all the steps that are not on the pass's path. */
struct exg_part exg_part_of_other_paths(const struct exg_explanation *explanation,
                                        const struct exg_limit *limit);

/* Adds the names of the opcodes whose costs explain the pass. */
void exg_opcodes_to_measure(const struct exg_pass *pass, struct exg_map *names);

#endif
