#include "base/base.h"

static uint64_t hash_of(const unsigned char *bytes, size_t length)
{
	uint64_t hash = length;

	for (size_t at = 0; at < length; at += 8) {
		uint64_t word = 0;

		memcpy(&word, bytes + at, length - at < 8 ? length - at : 8);
		hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
		hash ^= hash >> 32;
	}
	hash *= 0xd6e8feb86659fd93u;
	return hash ^ hash >> 32;
}

/* The slot that holds the key, or the empty one where it belongs. */
static uint32_t *slot_of(const struct exg_map *map, const void *key, size_t length, uint64_t hash)
{
	for (size_t at = hash;; at++) {
		uint32_t *slot = &map->slots[at & (map->slot_count - 1)];

		if (*slot == 0)
			return slot;

		const struct exg_map_key *held = &map->items[*slot - 1];

		if (held->hash == hash && held->length == length &&
		    (length == 0 || memcmp(held->bytes, key, length) == 0))
			return slot;
	}
}

static void double_slots(struct exg_map *map)
{
	free(map->slots);
	map->slot_count = map->slot_count ? 2 * map->slot_count : 16;
	map->slots = exg_alloc(map->slot_count, sizeof *map->slots);
	for (size_t i = 0; i < map->count; i++) {
		const struct exg_map_key *key = &map->items[i];

		*slot_of(map, key->bytes, key->length, key->hash) = (uint32_t)i + 1;
	}
}

size_t exg_map_add(struct exg_map *map, const void *key, size_t length)
{
	if (2 * map->count >= map->slot_count)
		double_slots(map);

	uint64_t hash = hash_of(key, length);
	uint32_t *slot = slot_of(map, key, length, hash);

	if (*slot == 0) {
		char *copy = exg_alloc(length + 1, 1);

		if (length)
			memcpy(copy, key, length);
		*EXG_PUSH(map) = (struct exg_map_key){copy, length, hash};
		*slot = (uint32_t)map->count;
	}
	return *slot - 1;
}

bool exg_map_is_new(struct exg_map *map, const char *text)
{
	const size_t known = map->count;

	return exg_map_add(map, text, strlen(text)) == known;
}

bool exg_map_find(const struct exg_map *map, const void *key, size_t length, size_t *number)
{
	if (map->count == 0)
		return false;

	uint32_t slot = *slot_of(map, key, length, hash_of(key, length));

	if (slot)
		*number = slot - 1;
	return slot != 0;
}

void exg_map_free(struct exg_map *map)
{
	for (size_t i = 0; i < map->count; i++)
		free(map->items[i].bytes);
	free(map->items);
	free(map->slots);
	*map = (struct exg_map){0};
}
