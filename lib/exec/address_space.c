#include "exec/loop.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/layout.h"
#include "exec/harness.h"

#define CODE_ADDRESS 0x3b7e0000u
#define CODE_RING_BYTES 0x30000u
#define STACK_REACH 0x800000u

enum { LINE_BYTES = 64 };

/* Nearly every row uses no others, so these stay mapped. */
static const uint64_t resident_pages[] = {EXG_SCRATCH_ADDRESS,
                                          EXG_STACK_POINTER - EXG_STACK_POINTER % EXG_PAGE_BYTES};

static struct {
	const struct exg_setup *setup;
	struct exg_background background;
	struct {
		uint64_t address;
		uint64_t changed_lines; /* a bit for each cache line that a run changes */
		bool described;         /* by the setup, at least in part */
	} pages[EXG_MOST_PAGES];
	size_t count, limit;
	uint8_t (*originals)[EXG_PAGE_BYTES];
	int code_file;
	uint8_t *code; /* the writable view */
	struct {
		uint64_t address;
		size_t size;
	} placed; /* a further view, where the setup asks for it */
} space;

static void *at(uint64_t address)
{
	return (void *)(uintptr_t)address;
}

static bool map_at(uint64_t address, size_t size, int protection, int flags, int file)
{
	void *got = mmap(at(address), size, protection, flags | MAP_FIXED_NOREPLACE, file, 0);

	/* Before Linux 4.17 the address is only a hint. */
	if (got != MAP_FAILED && got != at(address))
		munmap(got, size);
	return got == at(address);
}

static bool map_page(uint64_t address)
{
	return map_at(address, EXG_PAGE_BYTES, PROT_READ | PROT_WRITE,
	              MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
}

static bool map_code(uint64_t address, size_t size)
{
	return map_at(address, size, PROT_READ | PROT_EXEC, MAP_SHARED, space.code_file);
}

static bool open_code(void)
{
	space.code_file = memfd_create("exg-code", MFD_CLOEXEC);
	if (space.code_file < 0 || ftruncate(space.code_file, EXG_CODE_BYTES) != 0)
		return false;
	space.code =
		mmap(NULL, EXG_CODE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, space.code_file, 0);
	return space.code != MAP_FAILED && map_code(CODE_ADDRESS, EXG_CODE_BYTES);
}

bool exg_space_open(struct exg_error *error)
{
	/* A body's stray stores go to low addresses, and must not find the worker there. */
	if ((uintptr_t)&space < EXG_CODE_LIMIT)
		return exg_fail(error, "this program lies where snippets store; link it with -pie");
	space.originals = mmap(NULL, (size_t)EXG_MOST_PAGES * EXG_PAGE_BYTES,
	                       PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool mapped = space.originals != MAP_FAILED && open_code() && map_page(EXG_FRAME_ADDRESS);

	for (; mapped && space.count < EXG_COUNT(resident_pages); space.count++) {
		space.pages[space.count].address = resident_pages[space.count];
		mapped = map_page(resident_pages[space.count]);
	}
	return mapped || exg_fail(error, "cannot map memory for snippets: %s", strerror(errno));
}

static bool touches(const struct exg_fill *fill, uint64_t page)
{
	return fill->address < page + EXG_PAGE_BYTES && fill->address + fill->size > page;
}

/* Repeats the first `period` bytes. */
static void repeat(uint8_t *bytes, size_t period, size_t size)
{
	for (size_t done = period; done < size; done *= 2)
		memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

static void apply(const struct exg_fill *fill, uint64_t page, uint8_t *bytes)
{
	uint64_t first = fill->address > page ? fill->address : page;
	uint64_t end = fill->address + fill->size;
	size_t size = (end < page + EXG_PAGE_BYTES ? end : page + EXG_PAGE_BYTES) - first;
	size_t period = fill->pattern.length;

	bytes += first - page;
	if (period == 0) {
		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)exg_scramble(first + i);
		return;
	}
	size_t phase = (first - fill->address) % period;

	for (size_t i = 0; i < period && i < size; i++) {
		bytes[i] = (uint8_t)fill->pattern.data[phase];
		phase = phase + 1 < period ? phase + 1 : 0;
	}
	repeat(bytes, period, size);
}

static void paint_background(uint64_t address, uint8_t *bytes, size_t size)
{
	struct exg_background background = space.background;
	size_t distinct = background.random_bits ? size : sizeof background.word;

	for (size_t at = 0; at < distinct; at += sizeof background.word) {
		uint64_t word =
			background.word | (exg_scramble(address + at) & background.random_bits);

		memcpy(bytes + at, &word, sizeof word);
	}
	repeat(bytes, distinct, size);
}

static void paint(size_t number)
{
	uint64_t page = space.pages[number].address;
	uint8_t *original = space.originals[number];

	paint_background(page, original, EXG_PAGE_BYTES);
	space.pages[number].described = false;
	for (size_t i = 0; i < space.setup->memory.count; i++) {
		if (touches(&space.setup->memory.items[i], page)) {
			apply(&space.setup->memory.items[i], page, original);
			space.pages[number].described = true;
		}
	}
	memcpy(at(page), original, EXG_PAGE_BYTES);
	space.pages[number].changed_lines = 0;
}

static void drop_placed_code(void)
{
	if (space.placed.size)
		munmap(at(space.placed.address), space.placed.size);
	space.placed.size = 0;
}

void exg_space_reset(const struct exg_setup *setup, struct exg_background background)
{
	while (space.count > EXG_COUNT(resident_pages))
		munmap(at(space.pages[--space.count].address), EXG_PAGE_BYTES);
	drop_placed_code();
	space.setup = setup;
	space.background = background;
	space.limit = EXG_MOST_PAGES;
	for (size_t i = 0; i < space.count; i++)
		paint(i);
}

enum exg_mapping exg_space_map(uint64_t address)
{
	uint64_t page = address - address % EXG_PAGE_BYTES;

	/* Root may map the first page, but a null pointer is an accident for root too. */
	if (page == 0 || !map_page(page))
		return EXG_UNMAPPABLE;
	if (space.count == space.limit) {
		munmap(at(page), EXG_PAGE_BYTES);
		return EXG_TOO_MANY_PAGES;
	}
	space.pages[space.count].address = page;
	paint(space.count++);
	return EXG_MAPPED;
}

void exg_space_allow(size_t pages)
{
	space.limit = space.count + pages < EXG_MOST_PAGES ? space.count + pages : EXG_MOST_PAGES;
}

static bool is_promised(uint64_t page)
{
	for (size_t i = 0; i < space.setup->memory.count; i++)
		if (touches(&space.setup->memory.items[i], page))
			return true;
	return page - EXG_SCRATCH_ADDRESS < EXG_SCRATCH_SIZE ||
	       page - (EXG_STACK_POINTER - STACK_REACH) < 2 * STACK_REACH;
}

size_t exg_space_pages_on_demand(void)
{
	size_t count = 0;

	for (size_t i = 0; i < space.count; i++)
		count += !is_promised(space.pages[i].address);
	return count;
}

void exg_space_stir_cache(void)
{
	enum { LINES = 1024, LINES_PER_WAY = 64 };
	static volatile uint8_t lines[LINES][LINE_BYTES];
	static size_t turn;

	for (size_t i = turn++ % 5 * LINES_PER_WAY; i < LINES; i++)
		lines[i][0]++;
}

void exg_space_find_changes(void)
{
	for (size_t i = 0; i < space.count; i++) {
		const uint8_t *page = at(space.pages[i].address), *original = space.originals[i];

		if (memcmp(page, original, EXG_PAGE_BYTES) == 0)
			continue;
		for (size_t line = 0; line < EXG_PAGE_BYTES; line += LINE_BYTES)
			if (memcmp(page + line, original + line, LINE_BYTES) != 0)
				space.pages[i].changed_lines |= (uint64_t)1 << line / LINE_BYTES;
	}
}

/* Whatever this reads pushes the body's own lines out of the first-level cache, so it takes only
 * the lines that change, and computes those of the background anew. */
void exg_space_restore(void)
{
	for (size_t i = 0; i < space.count; i++)
		for (uint64_t lines = space.pages[i].changed_lines; lines; lines &= lines - 1) {
			size_t line = (size_t)__builtin_ctzll(lines) * LINE_BYTES;
			uint64_t address = space.pages[i].address + line;

			if (space.pages[i].described)
				memcpy(at(address), space.originals[i] + line, LINE_BYTES);
			else
				paint_background(address, at(address), LINE_BYTES);
		}
}

/* Predictors remember code by its address. Moving on keeps one row from inheriting the last one's
 * entries, and makes each attempt a draw of its own. */
static size_t next_place(size_t size)
{
	static size_t next;
	size_t place = next + size > CODE_RING_BYTES ? 0 : next;

	next = place + size;
	return place;
}

uint8_t *exg_space_code(uint64_t *address, size_t size)
{
	size_t offset = *address % EXG_PAGE_BYTES;

	if (offset + size > EXG_CODE_BYTES)
		return NULL;
	if (*address == 0) {
		offset = next_place(size);
		*address = CODE_ADDRESS + offset;
		return space.code + offset;
	}
	drop_placed_code();
	if (*address > EXG_CODE_LIMIT - EXG_CODE_BYTES || *address < EXG_PAGE_BYTES ||
	    !map_code(*address - offset, offset + size))
		return NULL;
	space.placed.address = *address - offset;
	space.placed.size = offset + size;
	return space.code + offset;
}

uint8_t *exg_space_last_code(uint64_t *address, size_t size)
{
	*address = CODE_ADDRESS + EXG_CODE_BYTES - size;
	return space.code + EXG_CODE_BYTES - size;
}
