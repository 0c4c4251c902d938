/* explain.h: what binds a loop, from the measured costs of its instructions.
 *
 *	struct exg_loop_set set = {.model = model};
 *
 *	exg_loop_set_read(&set, "measured.tsv", &error);
 *	exg_explain(&explanation, &set, 0);
 *	exg_word_bound(&explanation, &text);
 *
 * "Bound by the chain through xmm0: 3.00 cycles; the next limit is ports FP2+FP3, at 0.50; six
 * accumulators would reach that." explanation.predicted is 3, and explanation.parts splits the
 * measured time. */
#ifndef EXG_EXPLAIN_EXPLAIN_H
#define EXG_EXPLAIN_EXPLAIN_H

#include "asm/assemble.h"
#include "cause/cause.h"
#include "model/model.h"
#include "sim/sim.h"

/* Less than this share of a time is within the error of the costs. */
#define EXG_NEGLIGIBLE 0.10

/* ---- The input: loops, their measured times, and measured costs ---- */

struct exg_row_list {
	struct exg_row **items;
	size_t count, capacity;
	struct exg_map keys; /* numbered as the rows are */
};

/* The caller sets the first three members; the rest start as zero. */
struct exg_loop_set {
	struct exg_model *model; /* stands in for what was not measured */
	bool follows_cpu;        /* the model of the CPU that was measured does, if LLVM has one */
	struct exg_assembler_options assembler;

	struct exg_row_list loops;   /* each once, however many modes it was measured in */
	struct exg_row_list timings; /* loops that only lend their time to others with their code */
	struct exg_cost_table *costs;
	EXG_LIST(struct exg_model *) other_models;
	bool has_bad_text; /* a snippet did not assemble; its row says why */
};

/* Reads text, an object or a table. A table's rows of single opcodes and of probes become costs. */
bool exg_loop_set_read(struct exg_loop_set *set, const char *path, struct exg_error *error);
/* Reads a table for its costs and times alone. */
bool exg_loop_set_read_measured(struct exg_loop_set *set, char *path, struct exg_error *error);
void exg_loop_set_free(struct exg_loop_set *set);

/* Writes the names of the opcodes whose costs explain the loops, one on each line. */
void exg_opcodes_write(const struct exg_loop_set *set, FILE *out);
/* Writes, as text for exg-asm, the snippets that time what is no opcode's cost. */
void exg_probes_write(FILE *out);

/* ---- One pass through a loop ---- */

/* What is known of an instruction besides its record. */
struct exg_step {
	char *text; /* NULL off the path */
	/* How often, for each pass, it runs, is taken, is mispredicted, meets a denormal, and
	 * touches two cache lines. */
	double runs, taken, misses, denormals, splits;
	struct exg_reload seen; /* by exg-capture, in most passes */
};

/* In that pass, the load read what the store wrote `distance` passes earlier. */
struct exg_seen_reload {
	size_t store, load, distance, pass;
};

/* The first `path` instructions are one path, in the order that they run. Those of the next
 * commonest path follow, up to `detour_end`, and then those that run only on other paths. */
struct exg_pass {
	struct exg_instruction *instructions;
	struct exg_step *steps;
	size_t count, path, detour_end;
	struct exg_known_registers registers;

	/* What exg-capture saw. */
	bool captured, has_addresses;
	double typical, detour_share; /* of the passes that take the path, and the next one */
	EXG_LIST(struct exg_seen_reload) meetings; /* only where they differ from pass to pass */
};

/* ---- An explanation ---- */

/* The model's units under their own numbers, then those that only measurements show. */
struct exg_unit_names {
	char names[EXG_MAX_UNITS][EXG_PORT_NAME_SIZE];

	exg_units ports;    /* those with a name from the hardware's manual, as in "P0" */
	exg_units measured; /* those that a measured row names */
	exg_units phrases;  /* those whose name says what they limit */
	unsigned count;
};

struct exg_fetch {
	double branches,
		pieces;    /* in a pass: taken branches, and the pieces that it is fetched in */
	unsigned block;    /* in bytes; 0 when the code's addresses are not known */
	bool jump_erratum; /* a jump on a boundary keeps the loop out of the uop cache */
	double mean_bytes; /* of an instruction, if that sets the rate of fetch; else 0 */
};

struct exg_explanation {
	const struct exg_row *row, *timing; /* timing is NULL when it was not timed */
	const char *cpu, *model_cpu;
	struct exg_error problem; /* why it did not run, or its code cannot be had; or "" */
	bool has_costs;           /* some row of its opcodes was measured on that CPU */
	bool some_noisy;          /* some rows of opcodes did not settle */
	double measured;          /* cycles for each pass of the snippet or replay, or NAN */
	bool is_upper;            /* the true time may be lower */

	struct exg_pass pass; /* without code, it and the limits are empty */
	struct exg_loop_model loop;
	struct exg_unit_names units;
	struct exg_fetch fetch;

	double predicted; /* blind to any measurement of the loop; NAN without code */
	struct exg_limits limits;
	size_t ruled_out; /* so many of the first limits are slower than the loop really is */
	/* The time with the limits that are left, and with the first of those relaxed too. */
	double expected, relaxed;
	/* A divider's fastest and slowest operands put the prediction between these; else 0. */
	double with_fast_values, with_slow_values;
	bool slow_values;     /* which of the two the limits are for */
	const char *omission; /* what the code has and the simulator does not follow, or NULL */
	double bytes;         /* of memory that each pass uses as it steps through it, or NAN */
	enum exg_cause core_cause; /* that of the limit which binds */
	struct exg_cause_parts parts;
};

/* Explains one of the set's loops. The explanation lasts no longer than the set. */
void exg_explain(struct exg_explanation *explanation, struct exg_loop_set *set, size_t loop);
void exg_explanation_free(struct exg_explanation *explanation);

/* The slowest limit that the measurement allows (0), or one after it; NULL when there is none. */
const struct exg_limit *exg_limit_at(const struct exg_explanation *explanation, size_t rank);
/* The cycles that the loop gains when the limit that binds is relaxed. */
double exg_worth(const struct exg_explanation *explanation);
/* The worst basis of the limit's costs. */
enum exg_basis exg_limit_basis(const struct exg_explanation *explanation,
                               const struct exg_limit *limit);
enum exg_cause exg_limit_cause(const struct exg_explanation *explanation,
                               const struct exg_limit *limit);
/* The shares of all the instructions that are not on the path. */
struct exg_share exg_share_of_other_paths(const struct exg_explanation *explanation,
                                          const struct exg_limit *limit);

/* ---- In words. Those with `out` append to it ---- */

/* For programs: chain, memory-chain, ports, dispatch or fetch. */
const char *exg_limit_word(const struct exg_explanation *explanation,
                           const struct exg_limit *limit);
/* "the chain through xmm0", "ports P0+P1" */
void exg_word_limit(const struct exg_explanation *explanation, const struct exg_limit *limit,
                    struct exg_buffer *out);
/* For those who read no table of instructions beside it: "the ports that run imulq are full (P1)"
 */
void exg_word_limit_plainly(const struct exg_explanation *explanation,
                            const struct exg_limit *limit, struct exg_buffer *out);
/* "P0+P1+P5", or if `brief`, "P015" */
void exg_word_ports(const struct exg_unit_names *units, exg_units ports, bool brief,
                    struct exg_buffer *out);
/* "xmm0 -> xmm1" */
void exg_word_wait(const struct exg_wait *wait, struct exg_buffer *out);
/* What binds the loop, what the next limit is, and what there is to gain. */
void exg_word_bound(const struct exg_explanation *explanation, struct exg_buffer *out);

#endif
