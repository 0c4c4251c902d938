/* private.h: from a row to a pass, and from measured rows to the pass's costs. */
#ifndef EXG_EXPLAIN_PRIVATE_H
#define EXG_EXPLAIN_PRIVATE_H

#include "explain/explain.h"
#include "model/verdict.h"

/* ---- pass.c and observations.c ---- */

enum { EXG_MAX_PASS_STEPS = 10000 };

/* An instruction that runs less often for each pass is not worth measuring. */
#define EXG_RARE_RUNS 0.02
/* What holds in this share of the passes is taken to hold in all. */
#define EXG_MOST_PASSES 0.75

/* Fills a zeroed pass from a row. It must be freed even after a failure. */
bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error);
/* The same, without what exg-capture saw. */
bool exg_pass_read_code(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                        struct exg_error *error);
/* Appends the instructions of that column's hex, as they stand. */
bool exg_pass_add_hex(struct exg_pass *pass, struct exg_target *target, const char *column,
                      const char *hex, const char *fixups, struct exg_error *error);
void exg_pass_add(struct exg_pass *pass, const struct exg_instruction *instruction,
                  struct exg_step step);
void exg_pass_free(struct exg_pass *pass);

/* ---- cost_table.c ---- */

/* Opcodes that are measured beside a loop's own. */
#define EXG_WIDTH_OPCODE "NOOP"
#define EXG_BRANCH_OPCODE "JCC_1"
#define EXG_LOAD_OPCODE "MOV64rm"
#define EXG_STORE_OPCODE "MOV64mr"

struct exg_cost_row {
	const char *cpu, *name, *src, *dst, *variant, *ports;
	enum exg_mode mode;
	double value, floor; /* floor is 0 when unknown */
	bool upper, counted, indexed;
	bool ports_in_doubt; /* the list may lack some */
	bool microcoded;     /* nothing else is dispatched beside it */
	unsigned shape;
};

struct exg_cost_list {
	struct exg_cost_row *items;
	size_t count, capacity;
};

struct exg_cost_table {
	struct exg_map pool, cpus;
	size_t opcode_rows, noisy_rows;
	struct exg_cost_list probes, by_opcode[];
};

struct exg_cost_table *exg_cost_table_new(void);
/* Keeps the row if it is a settled measurement. Fails on cells that cannot be read. */
bool exg_cost_table_add(struct exg_cost_table *table, struct exg_target *target,
                        const struct exg_row *row, struct exg_error *error);
void exg_cost_table_free(struct exg_cost_table *table); /* accepts NULL */

/* The rows of one CPU, for one kind of operand values. */
struct exg_cost_source {
	const struct exg_cost_table *table;
	struct exg_model *model; /* stands in for what was not measured */
	const char *cpu;
	enum exg_speed speed; /* for dividers; with EXG_ANY_VALUES, what programs mostly have */
};

struct exg_cost_query {
	enum exg_mode mode;
	const char *src, *dst; /* for a latency */
	bool by_index;         /* the chain enters through the index register */
	bool chased;           /* the base register comes straight from a load */
};

/* The row whose operands are most like the instruction's, or NULL. */
const struct exg_cost_row *exg_cost_of(const struct exg_cost_source *source,
                                       const struct exg_instruction *instruction,
                                       struct exg_cost_query query);
/* The same for the plainest form of an opcode. */
const struct exg_cost_row *exg_cost_of_opcode(const struct exg_cost_source *source,
                                              const char *opcode, struct exg_cost_query query);
/* NAN when it was not measured. */
double exg_cost_of_probe(const struct exg_cost_source *source, const char *name);

/* ---- probes.c ---- */

#define EXG_PROBE_PREFIX "probe:"

/* What a core costs apart from its opcodes, in cycles. NAN is for what was not measured. */
struct exg_core_costs {
	struct exg_sim_core sim;
	enum exg_basis width_basis, branch_basis;
	double taken_branch; /* and so any piece of code that is fetched */
	double call;         /* of a call or a return */
	double vector_slot;  /* of a vector uop, if the vector unit is narrower than the core */
	bool fuses_moves;    /* a copy shares the slot of an operation on that copy */
	bool merges_freely;  /* a scalar does not wait for upper lanes that are zero */

	double simple;         /* of an addition, among others that are independent */
	double port_conflict;  /* that a simple operation wastes, if it needs a recent result */
	double load_conflict;  /* the loads' worth that is lost when one is tied to other work */
	double access;         /* of the address units, for a load or a store */
	double commit;         /* of a run of stores to one block */
	unsigned commit_bytes; /* the size of that block */
	double narrow_commit;  /* that a pass loses by storing a byte or two to the same place */
	double fresh_stack;    /* of a store to a new place on the stack */

	double blocked_load; /* from a store to a load that needs more than its bytes */
	double update;       /* from one addition to memory to the next, amid other work */
	double moved_update; /* the same, if the address's registers are written in between */
	double stack_reload; /* from a register through the stack to another */
	double sync_write, sync_read; /* to bring rsp up to date after a push or pop */
	double misprediction, denormal_product, denormal_sum;
};

struct exg_core_costs exg_core_costs_of(const struct exg_cost_source *source);
/* The front end's cycles for each instruction of long straight code, by their mean length. */
double exg_fetch_cycles(const struct exg_cost_source *source, double bytes);

/* ---- ops.c, with waits.c, work.c, fetch.c and stretch.c ---- */

#define EXG_PLAIN_LOADS "MOV64rm MOV32rm MOV[SZ]X32rm* MOVSX64rm*"

/* Turns a pass into the simulator's ops. */
struct exg_pricer {
	struct exg_cost_source source;
	struct exg_core_costs core;
	const struct exg_pass *pass;
	struct exg_loop_model *loop;
	struct exg_unit_names *units;
	exg_units load_ports;            /* those of a plain load, once a load has been priced */
	bool is_loaded[EXG_PLACE_COUNT]; /* the register comes straight from a load */
	size_t clock, written_at[EXG_PLACE_COUNT]; /* in instructions of the path */
	size_t loads;                              /* of the path */
	bool has_narrow_commit;                    /* it has been priced for this pass */
	bool stack_moved; /* by a push or pop, since rsp was last brought up to date */
};

/* Sets the explanation's loop, units and fetch from its pass. */
void exg_price_pass(struct exg_explanation *explanation, const struct exg_cost_source *source,
                    const struct exg_core_costs *core);
/* Starts the units as the model's. */
void exg_name_units(struct exg_pricer *pricer);
/* Each adds to the last op. */
void exg_price_waits(struct exg_pricer *pricer, struct exg_op *op);
void exg_price_work(struct exg_pricer *pricer, struct exg_op *op);
/* Both need all the ops. */
void exg_price_fetch(struct exg_fetch *fetch, const struct exg_pricer *pricer);
void exg_add_stretch(struct exg_loop_model *loop, const struct exg_pass *pass);

/* Whether it is a move that the core does by renaming, in no time and on no port. */
bool exg_is_eliminated(const struct exg_cost_source *source,
                       const struct exg_instruction *instruction);
/* The opcode that only loads what the instruction loads into a vector register, or NULL. */
const char *exg_plain_vector_load(const struct exg_instruction *instruction);

static inline bool exg_uses_vectors(const struct exg_instruction *instruction)
{
	for (unsigned i = 0; i < instruction->opcode->register_count; i++)
		if (instruction->opcode->registers[i].file == EXG_FILE_VECTOR)
			return true;
	return false;
}

static inline bool exg_calls_or_returns(const struct exg_instruction *instruction)
{
	return instruction->opcode->info.call || instruction->opcode->flow == EXG_RETURN;
}

static inline bool exg_divides(const struct exg_instruction *instruction)
{
	return exg_instruction_is(instruction, "*DIV* SQRT* VSQRT*");
}

/* ---- loops.c and bounds.c ---- */

/* Sets the explanation's row, timing, CPUs and measured time, and returns where its costs are. */
struct exg_cost_source exg_loop_begin(struct exg_explanation *explanation, struct exg_loop_set *set,
                                      size_t loop);
/* The instruction of the path with the largest share in the limit. */
size_t exg_main_step(const struct exg_explanation *explanation, const struct exg_limit *limit);
/* Whether the chain and its twins only gather sums or the like, which accumulators could share. */
bool exg_is_reduction(const struct exg_loop_model *loop, const struct exg_chain *chain);

#endif
