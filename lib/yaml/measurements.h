/* measurements.h: a row's value and ports as llvm-exegesis's list of measurements. */
#ifndef EXG_YAML_MEASUREMENTS_H
#define EXG_YAML_MEASUREMENTS_H

#include "base/map.h"
#include "table/pairs.h"
#include "table/row.h"

#define EXG_UOPS_KEY "NumMicroOps"

/* The keys of all the rows of a file, which lists every one of them for every row.
 * A zeroed struct is empty. */
struct exg_measurement_keys {
	struct exg_map keys; /* escaped, as in a cell */
	bool has_uops;       /* the count of uops follows all the keys above */
};

/* Fails past the limit on measurements. */
bool exg_measurement_keys_add(struct exg_measurement_keys *keys, const struct exg_row *row,
                              struct exg_error *error);
size_t exg_measurement_key_count(const struct exg_measurement_keys *keys);
const char *exg_measurement_key(const struct exg_measurement_keys *keys, size_t position);
void exg_measurement_keys_free(struct exg_measurement_keys *keys);

/* The text of the row's measurement with that key; false when it has none. */
bool exg_measurement_find(const struct exg_row *row, const char *key, struct exg_pair_text *found);

#endif
