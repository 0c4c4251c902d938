/* cost_table.h: the measured rows of single instructions, and which of them fits an instruction. */
#ifndef EXG_EXPLAIN_COST_TABLE_H
#define EXG_EXPLAIN_COST_TABLE_H

#include "explain/pass.h"
#include "explain/probes.h"
#include "model/model.h"
#include "model/verdict.h"

/* Opcodes that are measured beside a loop's own: for the dispatch width, a taken branch, the time
 * from a store to a load, and the round trip between vector and general registers. */
#define EXG_WIDTH_OPCODE "NOOP"
#define EXG_BRANCH_OPCODE "JCC_1"
#define EXG_RELOAD_OPCODE "MOV64rm"
#define EXG_CROSSING_OPCODE "MOVPDI2DIrr"

/* Where a cost comes from, best first. */
enum exg_basis {
	EXG_MEASURED,
	EXG_MEASURED_TOGETHER, /* with another instruction, whose part is not exactly known */
	EXG_NOT_MEASURED,      /* LLVM's figure, or 1 where it has none */
};

struct exg_cost_row {
	const char *cpu, *src, *dst, *variant, *ports;
	enum exg_mode mode;
	double value, floor; /* floor is 0 when unknown */
	bool upper, counted, indexed;
	bool ports_in_doubt; /* the list may lack some */
	bool microcoded;     /* nothing else is dispatched beside it */
	unsigned shape;
};

/* Zeroed, it is empty. */
struct exg_cost_table {
	struct exg_cost_list *by_opcode;
	struct exg_cost_list *by_probe;
	struct exg_map pool, cpus;
	size_t noisy_rows;
};

/* Keeps the row if it is a settled measurement of an opcode or a probe. Fails on cells that cannot
 * be read. */
bool exg_cost_table_add(struct exg_cost_table *costs, struct exg_target *target,
                        const struct exg_row *row, struct exg_error *error);
void exg_cost_table_free(struct exg_cost_table *costs);

/* The costs of one CPU, for one kind of operand values. */
struct exg_prices {
	const struct exg_cost_table *costs;
	struct exg_model *model; /* stands in for what was not measured */
	const char *cpu;         /* of the rows to take */
	bool slow_values;        /* for dividers, whose time depends on them */
};

struct exg_cost_query {
	enum exg_mode mode;
	const char *src, *dst; /* for a latency */
	bool by_index;         /* the chain enters through the index register */
	bool chased;           /* the base register comes straight from a load */
};

/* The row whose operands are most like the step's, or NULL. */
const struct exg_cost_row *exg_cost_of_step(const struct exg_prices *prices,
                                            const struct exg_step *step,
                                            struct exg_cost_query query);
/* The same for the plainest form of an opcode. */
const struct exg_cost_row *exg_cost_of_opcode(const struct exg_prices *prices, const char *opcode,
                                              struct exg_cost_query query);
/* NAN when it was not measured. */
double exg_cost_of_probe(const struct exg_prices *prices, enum exg_cost_probe probe);

#endif
