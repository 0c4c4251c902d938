/* judge.h: a table in, its rows with their verdicts out, in the same order. */
#ifndef EXG_MODEL_JUDGE_H
#define EXG_MODEL_JUDGE_H

#include "model/against.h"
#include "model/mended.h"
#include "table/table.h"

struct exg_judge_options {
	const char *cpu;  /* the model for every row; NULL for each row's own, else the host's */
	const char *mode; /* for rows that have none, or NULL */
	struct exg_tolerance tolerance;
	const struct exg_mended *mended; /* or NULL; a row of another CPU is then a failure */
	struct exg_other_run *against;   /* or NULL */
	bool simulate;                   /* hand-written snippets, by LLVM's MCA library */
	bool keep_snippets;
	bool opcodes_only; /* asks the model nothing about loops, nor about rows without a sound
	                      value */
	size_t most_held;  /* rows, while one waits for its partner; 0 for no limit */
	/* Which of the first row's columns to carry along as extras; NULL for none. */
	bool (*is_extra)(exg_column column);
};

struct exg_judged_list {
	struct exg_judged *items;
	size_t count, capacity;
};

struct exg_extra_columns {
	exg_column *items;
	size_t count, capacity;
};

struct exg_judge;

/* The reader stays the caller's. */
struct exg_judge *exg_judge_open(struct exg_table_reader *reader, struct exg_judge_options options);
void exg_judge_close(struct exg_judge *judge);

/* Streams, but holds rows back from a `fast` one until its `slow` one or the end has come.
 * What the row points at lives as long as the judge. */
enum exg_read exg_judge_next(struct exg_judge *judge, struct exg_judged *row,
                             struct exg_error *error);
/* Known once a row has been read. */
const struct exg_extra_columns *exg_judge_extras(const struct exg_judge *judge);

#endif
