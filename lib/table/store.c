/* store.c: rows kept until the input ends, in little more room than their text. */

#include "table/row.h"

struct exg_stored_row {
	size_t offset;
	uint32_t length, header;
	struct exg_origin at;
};

void exg_store_add(struct exg_store *store, const struct exg_row *row)
{
	size_t width = exg_row_width(row), offset = store->text.length;
	exg_column columns[width + 1];

	for (size_t i = 0; i < width; i++)
		columns[i] = exg_row_column(row, i);
	exg_row_join(row, '\0', &store->text);
	*EXG_PUSH(store) = (struct exg_stored_row){
		.offset = offset,
		.length = (uint32_t)(store->text.length - offset),
		.header = (uint32_t)exg_map_add(&store->headers, columns, width * sizeof *columns),
		.at = exg_row_origin(row),
	};
}

void exg_store_get(const struct exg_store *store, size_t number, struct exg_row *row)
{
	const struct exg_stored_row *stored = &store->items[number];
	const struct exg_map_key *header = &store->headers.items[stored->header];

	exg_row_reset(row, stored->at);
	exg_row_split(row, (const void *)header->bytes, header->length / sizeof(exg_column),
	              exg_buffer_text(&store->text) + stored->offset, stored->length);
}

void exg_store_free(struct exg_store *store)
{
	free(store->items);
	exg_buffer_free(&store->text);
	exg_map_free(&store->headers);
}
