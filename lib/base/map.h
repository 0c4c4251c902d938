/* map.h: numbers distinct byte strings 0, 1, 2, ... in order of first appearance.
 * Keep what belongs to a key in an array beside it. A zeroed map is empty. */
#ifndef EXG_BASE_MAP_H
#define EXG_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct exg_map_key {
	char *bytes; /* a copy, followed by a NUL */
	size_t length;
	uint64_t hash;
};

struct exg_map {
	struct exg_map_key *items;
	size_t count, capacity;
	uint32_t *slots; /* a key's number plus one, or 0 */
	size_t slot_count;
};

/* The key's number; a new key gets the old count. */
size_t exg_map_add(struct exg_map *map, const void *key, size_t length);
bool exg_map_find(const struct exg_map *map, const void *key, size_t length, size_t *number);
void exg_map_free(struct exg_map *map); /* leaves it empty */

#endif
