/* The copy's memory is anonymous, lies at the program's addresses, and is filled on demand. */
#include <limits.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "capture/lab/study.h"

/* A chunk takes 0.5 to 4 ms to copy, and a page a hundredth of that. So a mapping is copied by
 * chunks unless it is so large that the loop would not come back to them, or time is running out.
 */
#define WHOLE_CHUNKS_UNTIL 0.67
#define LARGEST_WHOLE_MAPPING (UINT64_C(400) << 20)
enum { MOST_WHOLE_CHUNKS = 256, GIB = 1 << 30 };

bool exg_copy_write(uint64_t address, const void *bytes, size_t size)
{
	return process_vm_writev(exg_bare_pid(), &(struct iovec){(void *)(uintptr_t)bytes, size}, 1,
	                         &(struct iovec){(void *)(uintptr_t)address, size}, 1,
	                         0) == (ssize_t)size;
}

bool exg_copy_install(struct exg_emitter *emitter)
{
	const bool written =
		exg_copy_write(emitter->address, emitter->bytes.data, emitter->bytes.length);

	exg_buffer_free(&emitter->bytes);
	return written;
}

/* What the program lacks, or may not read, is left as it is. */
static void fill(const struct exg_study *study, uint64_t address, size_t size)
{
	static uint8_t bytes[32 * EXG_PAGE]; /* few enough to stay in the cache on their way */
	const struct exg_lab_subject *subject = study->subject;

	for (const uint64_t end = address + size; address < end; address += size) {
		const struct exg_vma *mapping = exg_mapping_at(&study->mappings, address);

		size = !mapping ? EXG_PAGE : (mapping->end < end ? mapping->end : end) - address;
		size = size < sizeof bytes ? size : sizeof bytes;
		if (!mapping || !exg_peek(subject->thread, address, bytes, size))
			continue;
		for (size_t i = 0; i < subject->first_page_count; i++)
			if (subject->first_pages[i].address - address < size)
				memcpy(bytes + (subject->first_pages[i].address - address),
				       subject->first_pages[i].bytes, EXG_PAGE);
		exg_copy_write(address, bytes, size);
	}
}

bool exg_copy_map(uint64_t address, size_t size)
{
	if (exg_bare_call((uint64_t[7]){SYS_mmap, address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
	                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, UINT64_MAX}) !=
	    (int64_t)address)
		return false;
	if (size >= EXG_CHUNK)
		exg_bare_call((uint64_t[7]){SYS_madvise, address, size, MADV_HUGEPAGE});
	return true;
}

bool exg_copy_supply(void *supplier, uint64_t address)
{
	struct exg_study *study = supplier;
	const struct exg_vma *mapping = exg_mapping_at(&study->mappings, address);
	const uint64_t start = address - address % EXG_CHUNK;

	if (!mapping || !exg_is_recordable(address) || exg_share_spent(study) > 1)
		return false;

	const size_t number = exg_map_add(&study->chunk_numbers, &start, sizeof start);

	if (number == study->chunks.count)
		*EXG_PUSH(&study->chunks) = (struct exg_chunk){
			start, number < MOST_WHOLE_CHUNKS &&
				       exg_share_spent(study) < WHOLE_CHUNKS_UNTIL &&
				       mapping->end - mapping->address <= LARGEST_WHOLE_MAPPING &&
				       exg_is_recordable(start) &&
				       exg_is_recordable(start + EXG_CHUNK - 1)};

	const size_t size = study->chunks.items[number].whole ? EXG_CHUNK : EXG_PAGE;

	if (!exg_copy_map(address - address % size, size))
		return false;
	fill(study, address - address % size, size);
	return true;
}

void exg_copy_restore(struct exg_study *study, size_t accesses)
{
	EXG_SCOPED(map) pages = {0};

	for (size_t i = 0; i < accesses; i++) {
		const struct exg_logged_access *access = &study->log.accesses.items[i];

		for (uint64_t page = access->address - access->address % EXG_PAGE;
		     access->stores && page < access->address + access->size; page += EXG_PAGE) {
			const size_t known = pages.count;

			if (exg_map_add(&pages, &page, sizeof page) == known)
				fill(study, page, EXG_PAGE);
		}
	}
}

uint64_t exg_copy_room(struct exg_study *study, uint64_t near)
{
	size_t number;

	for (size_t i = 0; i < study->rooms.count; i++)
		if (study->rooms.items[i] + GIB - near < UINT64_C(2) * GIB)
			return study->rooms.items[i];
	/* Logged code stays in the chunks that it has asked for, so any other will do. */
	for (uint64_t below = EXG_CHUNK; below < GIB; below += EXG_CHUNK) {
		const uint64_t room = near - near % EXG_CHUNK + (near > GIB ? -below : below);

		if (!exg_map_find(&study->chunk_numbers, &room, sizeof room, &number) &&
		    exg_is_recordable(room) && exg_copy_map(room, EXG_CHUNK))
			return *EXG_PUSH(&study->rooms) = room;
	}
	return 0;
}

void exg_copy_drop_rooms(struct exg_study *study)
{
	while (study->rooms.count)
		exg_bare_call((uint64_t[7]){SYS_munmap, study->rooms.items[--study->rooms.count],
		                            EXG_CHUNK});
}

bool exg_is_on_huge_pages(pid_t process, uint64_t address)
{
	char path[64], line[PATH_MAX + 128];
	uint64_t resident = 0, huge = 0;
	bool within = false;

	snprintf(path, sizeof path, "/proc/%d/smaps", process);

	FILE *smaps = fopen(path, "re");

	while (smaps && fgets(line, sizeof line, smaps)) {
		char *rest;
		const uint64_t start = strtoull(line, &rest, 16);

		if (*rest == '-' && start > address)
			break;
		if (*rest == '-')
			within = address < strtoull(rest + 1, NULL, 16);
		else if (within && strncmp(line, "Rss:", 4) == 0)
			resident = strtoull(line + 4, NULL, 10);
		else if (within && (strstr(line, "AnonHugePages:") || strstr(line, "_Hugetlb:")))
			huge += strtoull(strchr(line, ':') + 1, NULL, 10);
	}
	if (smaps)
		fclose(smaps);
	return huge > resident / 2;
}

/* The kernel splits a huge page's mapping when a part of it gets other rights. */
void exg_copy_split_pages(const struct exg_study *study)
{
	EXG_EACH (chunk, &study->chunks)
		if (chunk->whole)
			exg_bare_call((uint64_t[7]){SYS_mprotect, chunk->address, EXG_PAGE,
			                            PROT_READ | PROT_WRITE});
}
