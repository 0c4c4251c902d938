/* document.h: a row with the columns of carried.h as one document, laid out as llvm-exegesis's. */
#ifndef EXG_YAML_DOCUMENT_H
#define EXG_YAML_DOCUMENT_H

#include "yaml/measurements.h"

/* Fails on a cell that llvm-exegesis would refuse the file for. */
bool exg_document_check(const struct exg_row *row, struct exg_error *error);
/* The reason column is the error field. Lists the given keys, with 0 for those that the row
 * lacks; or, if keys is NULL, the row's own. */
void exg_document_write(struct exg_buffer *out, const struct exg_row *row,
                        const struct exg_measurement_keys *keys);

#endif
