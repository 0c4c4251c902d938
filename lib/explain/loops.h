/* loops.h: the loops to explain, their measured times and the measured costs, from any input. */
#ifndef EXG_EXPLAIN_LOOPS_H
#define EXG_EXPLAIN_LOOPS_H

#include "asm/assemble.h"
#include "explain/cost_table.h"

struct exg_row_list {
	struct exg_row **items;
	size_t count, capacity;
	struct exg_map keys; /* numbered as the rows are */
};

/* The caller sets the first two members; the rest start as zero. */
struct exg_loop_set {
	struct exg_target *target;
	struct exg_assembler_options assembler;

	struct exg_row_list loops;   /* each once, however many modes it was measured in */
	struct exg_row_list timings; /* loops that only lend their time to others with their code */
	struct exg_cost_table costs;
	bool has_bad_text; /* a snippet did not assemble; its row says why */
};

/* Reads text, an object or a table. A table's rows of single opcodes become costs. */
bool exg_loop_set_read(struct exg_loop_set *set, const char *path, struct exg_error *error);
/* Reads a table for its costs and times alone. */
bool exg_loop_set_read_measured(struct exg_loop_set *set, char *path, struct exg_error *error);
void exg_loop_set_free(struct exg_loop_set *set);

/* The row that has the loop's measured time: its own, or another with the same code; or NULL. */
const struct exg_row *exg_loop_timing(const struct exg_loop_set *set, const struct exg_row *loop);
/* Cycles for one pass, or NAN. Accepts NULL. */
double exg_row_cycles(const struct exg_row *timing);
/* The CPU whose costs suit the loop: the one that timed it, else the only one that has costs, else
 * `otherwise`. */
const char *exg_loop_cpu(const struct exg_loop_set *set, const struct exg_row *timing,
                         const char *otherwise);

#endif
