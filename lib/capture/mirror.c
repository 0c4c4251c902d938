#include "capture/mirror.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "base/alloc.h"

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

static struct exg_mirrored_page *find(struct exg_mirror *mirror, uint64_t address)
{
	uint8_t bytes[PAGE];
	size_t number;

	address -= address % PAGE;
	if (exg_map_find(&mirror->numbers, &address, sizeof address, &number))
		return &mirror->pages.items[number];
	if (mirror->closed || !exg_is_recordable(address) ||
	    process_vm_readv(mirror->thread, &(struct iovec){bytes, PAGE}, 1,
	                     &(struct iovec){(void *)(uintptr_t)address, PAGE}, 1, 0) != PAGE)
		return NULL;
	mirror->full = mirror->pages.count >= MOST_PROGRAM_PAGES;
	return mirror->full ? NULL : add(mirror, address, bytes);
}

static uint8_t *byte_at(struct exg_mirror *mirror, uint64_t address)
{
	struct exg_mirrored_page *page = find(mirror, address);

	return page ? page->copy + address % PAGE : NULL;
}

size_t exg_mirror_read(struct exg_mirror *mirror, uint64_t address, void *bytes, size_t size)
{
	size_t done = 0;

	for (const uint8_t *from; done < size && (from = byte_at(mirror, address + done));) {
		size_t here = PAGE - (address + done) % PAGE;

		here = here < size - done ? here : size - done;
		memcpy((uint8_t *)bytes + done, from, here);
		done += here;
	}
	return done;
}

bool exg_mirror_write(struct exg_mirror *mirror, uint64_t address, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		uint8_t *to = byte_at(mirror, address + i);

		if (!to)
			return false;
		*to = ((const uint8_t *)bytes)[i];
	}
	return true;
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

void exg_mirror_unmap(struct exg_mirror *mirror)
{
	exg_bare_unmap();
	for (size_t i = 0; i < mirror->pages.count; i++)
		mirror->pages.items[i].mapped = false;
}

static bool map_page(struct exg_mirror *mirror, uint64_t address)
{
	struct exg_mirrored_page *page = find(mirror, address);

	if (!page || page->mapped || !exg_bare_map(page->copy, PAGE, page->address))
		return false;
	page->mapped = true;
	return true;
}

void exg_mirror_serve(struct exg_mirror *mirror, struct exg_halt *halt)
{
	while (halt->unmapped && (mirror->supply ? mirror->supply(mirror->supplier, halt->address)
	                                         : map_page(mirror, halt->address)))
		exg_bare_resume(halt);
}
