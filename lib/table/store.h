/* store.h: rows kept until the input ends, in little more room than their text.
 * A zeroed store is empty. */
#ifndef EXG_TABLE_STORE_H
#define EXG_TABLE_STORE_H

#include "base/buffer.h"
#include "base/map.h"
#include "table/row.h"

struct exg_stored_row;

struct exg_store {
	struct exg_stored_row *items;
	size_t count, capacity;
	struct exg_buffer text;
	struct exg_map headers;
};

void exg_store_add(struct exg_store *store, const struct exg_row *row);
/* Makes *row a copy of the row that was added as that number, counting from 0. */
void exg_store_get(const struct exg_store *store, size_t number, struct exg_row *row);
void exg_store_free(struct exg_store *store);

#endif
