/* loop.h: a body, unrolled inside the harness, with the memory and registers that it sees. It is
 * private to lib/exec and to run/inspection.c.
 *
 *	exg_space_reset(&setup, exg_image_memory(defaults));
 *	exg_image_load(exg_frame, &setup, defaults);
 *	exg_loops_write(&loop, 1, &body, &setup, &failure) && exg_loop_run(&loop, &ticks, &failure)
 */
#ifndef EXG_EXEC_LOOP_H
#define EXG_EXEC_LOOP_H

#include "exec/harness.h"
#include "exec/trap.h"
#include "job/code.h"
#include "job/columns.h"
#include "job/setup.h"
#include "measure/result.h"

/* The memory that a body sees. A process has one such space. */

enum { EXG_PAGE_BYTES = 4096, EXG_MOST_PAGES = 4096, EXG_CODE_BYTES = 4 << 20 };

#define EXG_STACK_POINTER 0x50003800u
#define EXG_SEGMENT_BASE 0x58005400u
/* A body's code lies below this, and the worker's own system calls are made from above it. */
#define EXG_CODE_LIMIT ((uint64_t)1 << 40)

bool exg_space_open(struct exg_error *error);

/* What memory holds where the setup does not describe it. */
struct exg_background {
	uint64_t word;        /* repeated */
	uint64_t random_bits; /* those of each word that are random instead */
};

/* Forgets the last body's pages. The setup must outlive the runs. */
void exg_space_reset(const struct exg_setup *setup, struct exg_background background);

enum exg_mapping { EXG_MAPPED, EXG_UNMAPPABLE, EXG_TOO_MANY_PAGES };

/* Maps the page of an address that faulted. Safe in a signal handler. */
enum exg_mapping exg_space_map(uint64_t address);
/* How many more pages may be mapped; never more than EXG_MOST_PAGES in all. */
void exg_space_allow(size_t pages);
/* Those that lie outside the stack, the scratch area and the setup's memory. */
size_t exg_space_pages_on_demand(void);

/* Empties the first-level data cache, so that the next lines get their ways anew. */
void exg_space_stir_cache(void);

/* Looks for cache lines that the last run changed; from then on, restore puts those right. */
void exg_space_find_changes(void);
void exg_space_restore(void);

/* Where to write `size` bytes of code that are to run at *address; 0 there means anywhere, and is
 * replaced. A body cannot write to its code. NULL if the address cannot be had. */
uint8_t *exg_space_code(uint64_t *address, size_t size);
/* The same for code that no executable byte follows. Sets *address. */
uint8_t *exg_space_last_code(uint64_t *address, size_t size);

/* From a setup to the register image that the harness loads */

enum {
	EXG_VALUE_SETS = 7,
	EXG_RFLAGS_DIRECTION = 0x400,
	/* The sticky flags, in MXCSR and in the x87 status word alike. */
	EXG_FP_INVALID = 1,
	EXG_FP_DENORMAL = 2,
	EXG_FP_ZERO_DIVIDE = 4,
	EXG_FP_OVERFLOW = 8,
	EXG_FP_UNDERFLOW = 16,
	EXG_FP_FLAGS = 63,
	EXG_X87_STACK_FAULT = 64,
};

/* What stands in for the values that a setup does not give. */
struct exg_defaults {
	unsigned value_set; /* the first suits most code */
	unsigned x87_depth;
	bool flush_denormals;
	enum exg_data data;
	/* Where that data goes, instead of pointers: a bit for each general register, and memory.
	 */
	uint32_t data_registers;
	bool data_memory;
};

/* Call once. Returns the EXG_HOST_ bits of this machine. */
unsigned exg_image_init(void);
void exg_image_load(struct exg_frame *frame, const struct exg_setup *setup,
                    struct exg_defaults defaults);
uint32_t exg_image_mxcsr(const struct exg_frame *frame);
struct exg_background exg_image_memory(struct exg_defaults defaults);

/* The loop */

struct exg_loop {
	uint64_t copies, iterations;       /* iterations may change between runs */
	const struct exg_own_counter *own; /* then one copy, closed by its own branch; or NULL */
	uint64_t top, entry;
	size_t body_size;
	unsigned counter; /* the number of its register */
	bool keeps_flags;
};

/* Why a loop could not be written, or did not run to its end. */
struct exg_failure {
	bool trapped;
	struct exg_trap trap;
	uint64_t passes; /* completed before the trap */
	size_t offset;   /* in the body, of the instruction that trapped; SIZE_MAX outside it */
	char reason[sizeof((struct exg_result *)0)->reason];
};

/* Writes loops whose `copies` and `own` are set, in place of all earlier ones. The first begins at
 * the setup's address. */
bool exg_loops_write(struct exg_loop *loops, size_t count, const struct exg_code *body,
                     const struct exg_setup *setup, struct exg_failure *failure);
/* Runs from the frame's registers and memory as it is. */
bool exg_loop_run(const struct exg_loop *loop, uint64_t *ticks, struct exg_failure *failure);
uint64_t exg_loop_passes(const struct exg_loop *loop);
/* The most that counting an iteration can add to it. */
double exg_loop_most_cycles(const struct exg_loop *loop);

/* Runs the first `size` bytes of the code with nothing after them. *offset is that of the
 * instruction that could not be fetched: `size` itself, if they end with a whole one. False if
 * the run ended in some other way. */
bool exg_boundary_find(const struct exg_code *code, size_t size, const struct exg_setup *setup,
                       struct exg_defaults defaults, size_t *offset);

#endif
