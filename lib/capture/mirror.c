#include "capture/translator.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "capture/process.h"

enum { PAGE = EXG_RECORDED_PAGE, MOST_PROGRAM_PAGES = EXG_MOST_RECORDED_PAGES - 2 };

void exg_mirror_free(struct exg_mirror *mirror)
{
	exg_map_free(&mirror->numbers);
	free(mirror->pages.items);
}

static struct exg_mirrored_page *add(struct exg_mirror *mirror, uint64_t address,
                                     const uint8_t *bytes)
{
	uint8_t *both = exg_bare_allocate((size_t)2 * PAGE);

	if (!both)
		return NULL;
	struct exg_mirrored_page *page = EXG_PUSH(&mirror->pages);

	exg_map_add(&mirror->numbers, &address, sizeof address);
	*page = (struct exg_mirrored_page){.address = address,
	                                   .original = memcpy(both, bytes, PAGE),
	                                   .copy = memcpy(both + PAGE, bytes, PAGE)};
	return page;
}

struct exg_mirrored_page *exg_mirror_page(struct exg_mirror *mirror, uint64_t address)
{
	uint8_t bytes[PAGE];
	size_t number;

	address -= address % PAGE;
	if (exg_map_find(&mirror->numbers, &address, sizeof address, &number))
		return &mirror->pages.items[number];
	if (mirror->closed || !exg_is_recordable(address) ||
	    !exg_peek(mirror->thread, address, bytes, PAGE))
		return NULL;
	mirror->full = mirror->pages.count >=
	               (mirror->most_pages ? mirror->most_pages : MOST_PROGRAM_PAGES);
	return mirror->full ? NULL : add(mirror, address, bytes);
}

/* Returns how many bytes there were. */
static size_t transfer(struct exg_mirror *mirror, uint64_t address, const uint8_t *from,
                       uint8_t *to, size_t size)
{
	size_t done = 0;

	for (struct exg_mirrored_page *page;
	     done < size && (page = exg_mirror_page(mirror, address + done));) {
		const size_t at = (address + done) % PAGE;
		const size_t here = PAGE - at < size - done ? PAGE - at : size - done;

		memcpy(to ? to + done : page->copy + at, to ? page->copy + at : from + done, here);
		done += here;
	}
	return done;
}

size_t exg_mirror_read(struct exg_mirror *mirror, uint64_t address, void *bytes, size_t size)
{
	return transfer(mirror, address, NULL, bytes, size);
}

bool exg_mirror_write(struct exg_mirror *mirror, uint64_t address, const void *bytes, size_t size)
{
	return transfer(mirror, address, bytes, NULL, size) == size;
}

void exg_mirror_turn_back(struct exg_mirror *mirror, uint64_t address, const void *bytes,
                          size_t size)
{
	exg_mirror_write(mirror, address, bytes, size);
	for (size_t i = 0; i < mirror->pages.count; i++)
		memcpy(mirror->pages.items[i].original, mirror->pages.items[i].copy, PAGE);
}

static bool is_free(const struct exg_mirror *mirror, uint64_t address)
{
	size_t number;

	return exg_is_recordable(address) &&
	       !exg_map_find(&mirror->numbers, &address, sizeof address, &number);
}

uint64_t exg_mirror_add_pair(struct exg_mirror *mirror, uint64_t near)
{
	static const uint8_t zeros[PAGE];
	uint64_t first = near - near % PAGE;

	while (!is_free(mirror, first) || !is_free(mirror, first + PAGE))
		if ((first += PAGE) > near + INT32_MAX / 2)
			return 0;
	for (uint64_t address = first; address <= first + PAGE; address += PAGE) {
		struct exg_mirrored_page *page = add(mirror, address, zeros);

		if (!page)
			return 0;
		page->added = true;
	}
	return first;
}

void exg_mirror_restore(struct exg_mirror *mirror)
{
	for (size_t i = 0; i < mirror->pages.count; i++)
		memcpy(mirror->pages.items[i].copy, mirror->pages.items[i].original, PAGE);
}

void exg_mirror_serve(struct exg_mirror *mirror, struct exg_halt *halt)
{
	while (halt->unmapped && mirror->supply && mirror->supply(mirror->supplier, halt->address))
		exg_bare_resume(halt);
	for (struct exg_mirrored_page *page; halt->unmapped && !mirror->supply &&
	                                     (page = exg_mirror_page(mirror, halt->address)) &&
	                                     !page->mapped;) {
		page->mapped = true;
		exg_bare_map_and_resume(page->copy, PAGE, page->address, halt);
	}
}
