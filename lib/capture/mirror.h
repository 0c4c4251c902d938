/* mirror.h: the pages of a stopped program, copied into the bare process as code there touches
 * them. The program itself is only read, so nothing that runs on the copy can reach it. */
#ifndef EXG_CAPTURE_MIRROR_H
#define EXG_CAPTURE_MIRROR_H

#include <sys/types.h>

#include "base/map.h"
#include "exec/bare_process.h"

struct exg_mirrored_page {
	uint64_t address;
	const uint8_t *original;
	uint8_t *copy; /* what the bare process sees */
	bool mapped;
	bool added; /* exg's own, not the program's */
};

/* Start with {.thread = ...}, after exg_bare_reset. */
struct exg_mirror {
	pid_t thread;
	bool closed; /* it takes no more of the program's pages */
	bool full;   /* it refused one, since a row could not hold it */
	/* If set, it maps what the bare process lacks, and the copies only serve for reading. */
	bool (*supply)(void *supplier, uint64_t address);
	void *supplier;
	struct exg_map numbers;
	struct {
		struct exg_mirrored_page *items;
		size_t count, capacity;
	} pages;
};

void exg_mirror_free(struct exg_mirror *mirror);

/* Reads from the copies; returns how many bytes there were. */
size_t exg_mirror_read(struct exg_mirror *mirror, uint64_t address, void *bytes, size_t size);
bool exg_mirror_write(struct exg_mirror *mirror, uint64_t address, const void *bytes, size_t size);
/* Adds two pages of zeros in a row, within reach of a jump from `near`. 0 if there is no room. */
uint64_t exg_mirror_add_pair(struct exg_mirror *mirror, uint64_t near);

/* Makes every copy equal to its original again. */
void exg_mirror_restore(struct exg_mirror *mirror);
/* Unmaps the copies, so that `mapped` will tell which the next run touches. */
void exg_mirror_unmap(struct exg_mirror *mirror);
/* Maps what the bare process halted for and resumes it, until it halts for something else. */
void exg_mirror_serve(struct exg_mirror *mirror, struct exg_halt *halt);

#endif
