/* mended.h: exg-fit's table of mended costs, and a model that takes its costs from one. */
#ifndef EXG_MODEL_MENDED_H
#define EXG_MODEL_MENDED_H

#include "model/model.h"

/* The columns that are read back. Each part of the costs has old_NAME beside it. */
#define EXG_WHEN_COLUMN "when"
#define EXG_ISSUE_WIDTH_COLUMN "issue_width"

struct exg_cost_column {
	enum exg_cost_part part;
	const char *name, *old_name;
};

extern const struct exg_cost_column exg_cost_columns[4];

struct exg_mended;

/* A header without rows mends nothing. NULL on failure. */
struct exg_mended *exg_mended_read(char *path, struct exg_error *error);
void exg_mended_free(struct exg_mended *mended); /* accepts NULL */

/* As exg_model_open, with the table's costs. mended may be NULL, and may be freed afterwards.
 * With cpu NULL the table's CPU is taken; any other CPU than the table's is a failure. */
struct exg_model *exg_model_open_mended(const char *cpu, const struct exg_mended *mended,
                                        struct exg_error *error);

#endif
