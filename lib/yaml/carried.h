/* carried.h: what one format has no place for, and where it travels in the other. */
#ifndef EXG_YAML_CARRIED_H
#define EXG_YAML_CARRIED_H

#include "base/buffer.h"
#include "table/row.h"

/* The columns that keep the YAML fields of the same names. */
#define EXG_INFO_COLUMN "info"
#define EXG_MIN_INSTRUCTIONS_COLUMN "min_instructions"
#define EXG_REGISTERS_COLUMN "register_initial_values"
#define EXG_SNIPPET_COLUMN "assembled_snippet"
/* KEY=PER_SNIPPET_VALUE[,COUNTER=N...] for each measurement, in the file's order. */
#define EXG_PER_SNIPPET_COLUMN "per_snippet"

#define EXG_IMPORTED_REASON "imported: "     /* goes on with the error field */
#define EXG_UNMEASURED_REASON "unmeasured: " /* no error, yet no value */
#define EXG_UNKNOWN_NAME_REASON "unsupported: "

bool exg_is_machine_code(const char *hex);

/* An info field that says how far a value can be trusted: "exg: bound=upper status=noisy". */
void exg_info_from_row(struct exg_buffer *info, const struct exg_row *row);
/* Gives the row each column that such a field can hold, and what this one says of it. Only an ok
 * status is changed. */
void exg_info_to_row(const char *info, struct exg_row *row);

#endif
