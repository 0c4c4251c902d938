/* measurements.c: a row's value and ports as llvm-exegesis's list of measurements. */

#include "yaml/private.h"

/* The value column, under the key that it has in YAML. */
static struct exg_pair_text value_of(const struct exg_row *row)
{
	const char *mode = exg_row_get(row, EXG_COL_MODE),
		   *listed = exg_row_get(row, EXG_COL_PER_SNIPPET);
	bool is_uops = exg_equal(mode, "uops");
	struct exg_pair_text pair;

	if (is_uops || !exg_pairs_next(&listed, &pair)) {
		pair.key = is_uops ? EXG_UOPS_KEY : *mode ? mode : "value";
		pair.key_length = strlen(pair.key);
	}
	pair.value = exg_row_get(row, EXG_COL_VALUE);
	pair.value_length = strlen(pair.value);
	return pair;
}

static bool has_key(const struct exg_pair_text *pair, const char *key)
{
	return pair->key_length == strlen(key) && memcmp(pair->key, key, pair->key_length) == 0;
}

/* The count of uops stays last, unless a file puts it before a port. */
static void add_key(struct exg_measurement_keys *keys, const struct exg_pair_text *pair,
                    bool is_last)
{
	size_t known;

	if (is_last && has_key(pair, EXG_UOPS_KEY))
		keys->has_uops |= !exg_map_find(&keys->keys, pair->key, pair->key_length, &known);
	else if (!keys->has_uops || !has_key(pair, EXG_UOPS_KEY))
		exg_map_add(&keys->keys, pair->key, pair->key_length);
}

bool exg_measurement_keys_add(struct exg_measurement_keys *keys, const struct exg_row *row,
                              struct exg_error *error)
{
	const char *cells[] = {exg_row_get(row, EXG_COL_PER_SNIPPET),
	                       exg_row_get(row, EXG_COL_PORTS)};
	struct exg_pair_text pair;

	EXG_EACH_OF (cell, cells)
		while (keys->keys.count <= EXG_MAX_MEASUREMENTS && exg_pairs_next(cell, &pair))
			add_key(keys, &pair, **cell == '\0');
	pair = value_of(row);
	if (pair.value_length)
		add_key(keys, &pair, true);
	return exg_measurement_key_count(keys) <= EXG_MAX_MEASUREMENTS ||
	       exg_fail_at(error, exg_row_origin(row), "more ports than the limit of %u",
	                   EXG_MAX_MEASUREMENTS);
}

size_t exg_measurement_key_count(const struct exg_measurement_keys *keys)
{
	return keys->keys.count + keys->has_uops;
}

const char *exg_measurement_key(const struct exg_measurement_keys *keys, size_t position)
{
	return position < keys->keys.count ? keys->keys.items[position].bytes : EXG_UOPS_KEY;
}

bool exg_measurement_find(const struct exg_row *row, const char *key, struct exg_pair_text *found)
{
	*found = value_of(row);
	if (has_key(found, key))
		return found->value_length > 0;
	return exg_pairs_find(exg_row_get(row, EXG_COL_PORTS), key, strlen(key), found);
}
