#include "table/store.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

struct exg_stored_row {
	size_t offset, header;
	struct exg_origin at;
};

void exg_store_add(struct exg_store *store, const struct exg_row *row)
{
	size_t width = exg_row_width(row), offset = store->text.length;
	exg_column columns[width + 1];

	for (size_t i = 0; i < width; i++) {
		const char *cell = exg_row_cell(row, i);

		columns[i] = exg_row_column(row, i);
		exg_buffer_add(&store->text, cell, strlen(cell) + 1);
	}
	*EXG_PUSH(store) = (struct exg_stored_row){
		.offset = offset,
		.header = exg_map_add(&store->headers, columns, width * sizeof *columns),
		.at = exg_row_origin(row),
	};
}

void exg_store_get(const struct exg_store *store, size_t number, struct exg_row *row)
{
	const struct exg_stored_row *stored = &store->items[number];
	const struct exg_map_key *header = &store->headers.items[stored->header];
	const char *cell = exg_buffer_text(&store->text) + stored->offset;

	exg_row_reset(row, stored->at);
	for (size_t at = 0; at < header->length; at += sizeof(exg_column)) {
		size_t length = strlen(cell);
		exg_column column;

		memcpy(&column, header->bytes + at, sizeof column);
		exg_row_append(row, column, cell, length);
		cell += length + 1;
	}
}

void exg_store_free(struct exg_store *store)
{
	free(store->items);
	exg_buffer_free(&store->text);
	exg_map_free(&store->headers);
}
