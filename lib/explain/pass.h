/* pass.h: the instructions of one pass through a row's loop, in the order that they run. */
#ifndef EXG_EXPLAIN_PASS_H
#define EXG_EXPLAIN_PASS_H

#include "model/reloads.h"
#include "table/row.h"
#include "llvm/mc.h"

enum { EXG_MAX_PASS_STEPS = 10000 };

/* An instruction that runs less often for each pass is not worth measuring. */
#define EXG_RARE_RUNS 0.02

/* How often, for each pass, a step runs, is taken, is mispredicted, meets a denormal, and
 * touches two cache lines. */
struct exg_habit {
	double runs, taken, misses, denormals, splits;
};

/* In that pass, the load read what the store wrote `distance` passes earlier. */
struct exg_meeting {
	size_t store, load, distance, pass;
};

struct exg_pass {
	/* The path has `count` steps. Those that run only on other paths follow them. */
	struct exg_step *items;
	size_t count, capacity;
	struct {
		struct exg_habit *items; /* for the steps of all paths */
		size_t count, capacity;
	} habits;
	struct exg_known_registers registers;

	/* What exg-capture saw. */
	bool has_addresses;
	double typical;          /* the share of passes that take this path */
	double flips;            /* branches in a pass that go another way than the last time */
	bool sometimes_reloads;  /* a load meets a store in some passes only */
	struct exg_pass *detour; /* the next commonest path, or NULL */
	struct {
		struct exg_meeting *items; /* only where they differ from pass to pass */
		size_t count, capacity;
	} meetings;
};

/* Fills a zeroed pass from a row's code. It must be freed even after a failure. */
bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error);
/* The same from that column's hex, as it stands and without habits. */
bool exg_pass_add_hex(struct exg_pass *pass, struct exg_target *target, const char *column,
                      const char *hex, const char *fixups, struct exg_error *error);
/* Adds a copy, without its text, of a step that is not on the path. */
void exg_pass_add_other(struct exg_pass *pass, const struct exg_step *step, struct exg_habit habit);
/* Rewrites the steps' texts; labels and symbols become numbers. */
void exg_pass_use_intel_syntax(struct exg_pass *pass, struct exg_target *target);
void exg_pass_free(struct exg_pass *pass);

#endif
