/* pass.h: the instructions of one pass through a row's loop, in the order that they run. */
#ifndef EXG_EXPLAIN_PASS_H
#define EXG_EXPLAIN_PASS_H

#include "model/reloads.h"
#include "table/row.h"
#include "llvm/mc.h"

enum { EXG_MAX_PASS_STEPS = 10000 };

struct exg_pass {
	struct exg_step *items;
	size_t count, capacity;
	struct exg_known_registers registers;
	/* What exg-capture saw; for other rows, what the code alone shows. */
	bool has_addresses;
	unsigned taken_branches;
	double typical;         /* the share of passes that take this path */
	double flips;           /* branches in a pass that go another way than the last time */
	bool sometimes_reloads; /* a load meets a store in some passes only */
};

/* Fills a zeroed pass, which must be freed even after a failure. */
bool exg_pass_read(struct exg_pass *pass, struct exg_target *target, const struct exg_row *row,
                   struct exg_error *error);
/* Rewrites the steps' texts; labels and symbols become numbers. */
void exg_pass_use_intel_syntax(struct exg_pass *pass, struct exg_target *target);
void exg_pass_free(struct exg_pass *pass);

#endif
