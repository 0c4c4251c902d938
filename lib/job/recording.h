/* recording.h: a stretch of a program's run, as exg-capture stores it in the loop and regs columns.
 * Started from its state, its code makes `iterations` passes through the loop and then jumps to
 * EXG_RECORDING_EXIT. */
#ifndef EXG_JOB_RECORDING_H
#define EXG_JOB_RECORDING_H

#include "job/setup.h"

/* Linux places nothing near this address, so it is kept for the code around a recording. */
#define EXG_RECORDING_EXIT 0x1e7600000000u
#define EXG_RECORDING_RESERVED 0x10000000u /* bytes from there on */

/* As hex, this many pages fit in a line of a table. */
enum { EXG_RECORDED_PAGE = 4096, EXG_RECORDED_MIB = 7, EXG_MOST_RECORDED_PAGES = 7 * 256 };

/* One of XSAVE's groups of registers. Where it lies in XSAVE's area depends on the CPU. */
struct exg_register_group {
	const char *name;
	unsigned component; /* XSAVE's number for it */
	size_t at, size;    /* in exg_thread_state.groups */
};

enum { EXG_REGISTER_GROUPS = 7, EXG_REGISTER_GROUP_BYTES = 2400 };
extern const struct exg_register_group exg_register_groups[EXG_REGISTER_GROUPS];

struct exg_thread_state {
	uint64_t general[16], rip, rflags, fs_base, gs_base;
	uint8_t groups[EXG_REGISTER_GROUP_BYTES];
};

struct exg_recorded_page {
	uint64_t address;
	uint8_t bytes[EXG_RECORDED_PAGE];
};

/* A zeroed recording is empty: it has no iterations. */
struct exg_recording {
	struct exg_thread_state state;
	uint64_t iterations;
	uint64_t checksum; /* of the general registers and the pages at the end */
	bool forget;       /* branch predictors must forget each run before the next */
	EXG_LIST(struct exg_recorded_page) pages; /* by rising address */
};

/* Adds to both cells. */
void exg_recording_write(const struct exg_recording *recording, struct exg_buffer *loop,
                         struct exg_buffer *regs);
/* Replaces the recording; an empty cell gives an empty one. The setup holds the regs column. */
bool exg_recording_read(struct exg_recording *recording, const char *loop,
                        const struct exg_setup *setup, struct exg_error *error);
void exg_recording_free(struct exg_recording *recording); /* leaves it empty */

/* Whether a recording may have a page at that address. */
bool exg_is_recordable(uint64_t address);

#endif
