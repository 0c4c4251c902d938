/* identity.c: numbers the things that rows are measurements of. */

#include "cluster/private.h"

static const struct {
	size_t count;
	exg_column columns[6];
} kinds[] = {
	[EXG_BY_MACHINE] = {2, {EXG_COL_CPU, EXG_COL_TRIPLE}},
	[EXG_BY_MACHINE_AND_MODE] = {3, {EXG_COL_CPU, EXG_COL_TRIPLE, EXG_COL_MODE}},
	[EXG_BY_MACHINE_AND_OPCODE] = {4,
                                       {EXG_COL_CPU, EXG_COL_TRIPLE, EXG_COL_OPCODE, EXG_COL_NAME}},
	[EXG_BY_OPCODE] = {2, {EXG_COL_OPCODE, EXG_COL_NAME}},
	[EXG_BY_CONFIG] = {6,
                           {EXG_COL_OPCODE, EXG_COL_CONFIG, EXG_COL_NAME, EXG_COL_SRC, EXG_COL_DST,
                            EXG_COL_VARIANT}},
	[EXG_BY_SCHED_CLASS] = {6,
                                {EXG_COL_OPCODE, EXG_COL_SCHED_CLASS, EXG_COL_NAME, EXG_COL_SRC,
                                 EXG_COL_DST, EXG_COL_VARIANT}},
};

uint32_t exg_identity_of(struct exg_identities *identities, const struct exg_row *row)
{
	struct exg_buffer *key = &identities->key;

	exg_buffer_clear(key);
	for (size_t i = 0; i < kinds[identities->kind].count; i++) {
		exg_column column = kinds[identities->kind].columns[i];
		const char *text = exg_row_get(row, column);

		/* Letter case counts only in free text. */
		if (column == EXG_COL_CONFIG || column == EXG_COL_NAME)
			exg_buffer_add(key, text, strlen(text) + 1);
		else
			exg_buffer_put_cased(key, text, strlen(text) + 1, toupper);
	}
	/* Other code under the same name is another thing. */
	if (identities->kind > EXG_BY_MACHINE_AND_MODE)
		exg_buffer_add(key, &(uint64_t){exg_row_identifying_code(row)}, sizeof(uint64_t));

	size_t number = exg_map_add(&identities->keys, key->data, key->length);
	uint64_t index;

	if (number == identities->opcode_indexes.count)
		*EXG_PUSH(&identities->opcode_indexes) =
			exg_parse_unsigned(exg_row_get(row, EXG_COL_OPCODE_INDEX), 10, &index)
				? index
				: UINT64_MAX;
	return (uint32_t)number;
}

/* By opcode, then by config where that is part of the identity, then by first appearance. */
static int compare_identities(const void *a, const void *b, void *context)
{
	const struct exg_identities *identities = context;
	const uint64_t *indexes = identities->opcode_indexes.items;
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	const char *left_key = identities->keys.items[left].bytes;
	const char *right_key = identities->keys.items[right].bytes;

	if (indexes[left] != indexes[right])
		return EXG_COMPARE(indexes[left], indexes[right]);

	int order = strcmp(left_key, right_key);

	if (order == 0 && identities->kind == EXG_BY_CONFIG)
		order = strcmp(strchr(left_key, '\0') + 1, strchr(right_key, '\0') + 1);
	return order ? order : EXG_COMPARE(left, right);
}

uint32_t *exg_identity_ranks(const struct exg_identities *identities)
{
	uint32_t count = (uint32_t)identities->keys.count;
	EXG_AUTOFREE uint32_t *sorted = exg_alloc(count, sizeof *sorted);
	uint32_t *ranks = exg_alloc(count, sizeof *ranks);

	for (uint32_t i = 0; i < count; i++)
		sorted[i] = i;
	qsort_r(sorted, count, sizeof *sorted, compare_identities, (void *)identities);
	for (uint32_t i = 0; i < count; i++)
		ranks[sorted[i]] = i;
	return ranks;
}

void exg_identities_free(struct exg_identities *identities)
{
	exg_map_free(&identities->keys);
	free(identities->opcode_indexes.items);
	exg_buffer_free(&identities->key);
}
