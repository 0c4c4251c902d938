#include "capture/translator.h"

#include "capture/process.h"

enum { PAGE = EXG_RECORDED_PAGE, CLUSTER = 16, MOST_PROGRAM_PAGES = EXG_MOST_RECORDED_PAGES - 2 };

void exg_mirror_free(struct exg_mirror *mirror)
{
	exg_map_free(&mirror->numbers);
	free(mirror->pages.items);
}

static bool is_free(const struct exg_mirror *mirror, uint64_t address, size_t pages)
{
	size_t number;

	for (const uint64_t end = address + pages * PAGE; address < end; address += PAGE)
		if (!exg_is_recordable(address) ||
		    exg_map_find(&mirror->numbers, &address, sizeof address, &number))
			return false;
	return true;
}

/* Adds pages in a row: the program's, or else zeros. False if it has one of them, or can get none.
 */
static bool add(struct exg_mirror *mirror, uint64_t address, size_t pages, bool is_programs)
{
	static uint8_t bytes[CLUSTER * PAGE];
	const size_t size = pages * PAGE;
	uint8_t *both;

	if (!is_programs)
		memset(bytes, 0, size);
	if (!is_free(mirror, address, pages) ||
	    (is_programs && !exg_peek(mirror->thread, address, bytes, size)) ||
	    !(both = exg_bare_allocate(2 * size)))
		return false;
	memcpy(both, bytes, size);
	memcpy(both + size, bytes, size);
	for (size_t i = 0; i < pages; i++, address += PAGE) {
		exg_map_add(&mirror->numbers, &address, sizeof address);
		*EXG_PUSH(&mirror->pages) =
			(struct exg_mirrored_page){address, both + i * PAGE, both + size + i * PAGE,
		                                   i,       pages,           .added = !is_programs};
	}
	return true;
}

struct exg_mirrored_page *exg_mirror_page(struct exg_mirror *mirror, uint64_t address)
{
	size_t number;

	address -= address % PAGE;
	while (!exg_map_find(&mirror->numbers, &address, sizeof address, &number)) {
		if (mirror->closed)
			return NULL;
		mirror->full = mirror->pages.count >=
		               (mirror->most_pages ? mirror->most_pages : MOST_PROGRAM_PAGES);
		if (mirror->full ||
		    !((mirror->takes_clusters &&
		       add(mirror, address - address % ((size_t)CLUSTER * PAGE), CLUSTER, true)) ||
		      add(mirror, address, 1, true)))
			return NULL;
	}
	return &mirror->pages.items[number];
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
	EXG_EACH (page, &mirror->pages)
		memcpy(page->original, page->copy, PAGE);
}

uint64_t exg_mirror_add_pair(struct exg_mirror *mirror, uint64_t near)
{
	for (uint64_t first = near - near % PAGE; first < near + INT32_MAX / 2; first += PAGE)
		if (is_free(mirror, first, 2))
			return add(mirror, first, 2, false) ? first : 0;
	return 0;
}

void exg_mirror_restore(struct exg_mirror *mirror)
{
	EXG_EACH (page, &mirror->pages)
		memcpy(page->copy, page->original, PAGE);
}

void exg_mirror_serve(struct exg_mirror *mirror, struct exg_halt *halt)
{
	while (halt->unmapped && mirror->supply && mirror->supply(mirror->supplier, halt->address))
		exg_bare_resume(halt);
	for (struct exg_mirrored_page *page; halt->unmapped && !mirror->supply &&
	                                     (page = exg_mirror_page(mirror, halt->address)) &&
	                                     !page->mapped;) {
		page->mapped = true;
		page -= page->before;
		exg_bare_map_and_resume(page->copy, page->cluster * PAGE, page->address, halt);
	}
}
