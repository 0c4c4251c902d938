/* record.h: the cells that exg-run adds to a row. */
#ifndef EXG_RUN_RECORD_H
#define EXG_RUN_RECORD_H

#include "run/settings.h"
#include "table/row.h"

/* Adds an event, whose name becomes a column. Keeps the name. */
bool exg_record_add_event(struct exg_settings *settings, const char *name, struct exg_error *error);

/* Whether the row is to be measured here. If not, it is complete as it is. Either way it gets
 * every column of a measured row. */
bool exg_record_begin(struct exg_row *row, const struct exg_settings *settings);
void exg_record_result(struct exg_row *row, const struct exg_settings *settings,
                       const struct exg_result *result);

#endif
