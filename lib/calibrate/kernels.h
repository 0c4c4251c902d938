/* kernels.h: what the files of lib/calibrate share: mostly the loops that show a core's structure.
 * kernels.S includes it too. */
#ifndef EXG_CALIBRATE_KERNELS_H
#define EXG_CALIBRATE_KERNELS_H

#define EXG_MOST_FILLERS 1024

#ifndef __ASSEMBLER__
#include "calibrate/calibrate.h"

struct exg_known_code {
	const char *bytes;
	size_t length;
};

/* By enum exg_filler. A move is from rbx to rax. */
extern const struct exg_known_code exg_fillers[];

typedef void *exg_kernel(void *data, size_t count, size_t option);

exg_kernel exg_kernel_chase;      /* follows a list of pointers */
exg_kernel exg_kernel_read_lines; /* one cache line after another */
exg_kernel exg_kernel_touch_pages;
exg_kernel exg_kernel_branch_on_bytes; /* on the bits of each that `option` has */
exg_kernel exg_kernel_widen_store;     /* a chain of stores, each reloaded at twice its size */
exg_kernel exg_kernel_multiply_by_one; /* a chain, from the float whose bits are `option` */
/* Follow two lists in turn, with `option` fillers after each load. The data is their two heads. */
exg_kernel exg_kernel_window_of_nops, exg_kernel_window_of_moves;

/* The runs that time a kernel, with the one that warms it. */
enum { EXG_KERNEL_RUNS = 10 };

/* The cycles of an iteration, as the median of some runs, each of which goes on from the last. */
struct exg_estimate exg_kernel_time(struct exg_timer *timer, exg_kernel *kernel, void **data,
                                    size_t count, size_t option);
struct exg_estimate exg_estimate_less(struct exg_estimate estimate, struct exg_estimate baseline);
struct exg_fact *exg_structure_add(struct exg_structure *structure, const char *name,
                                   const char *unit, struct exg_estimate estimate,
                                   const char *note);
/* Adds the reorder buffer, the caches, the TLBs and memory. */
bool exg_structure_add_memory(struct exg_structure *structure, struct exg_timer *timer,
                              struct exg_error *error);
/* Memory in pages of 4 KiB, or huge ones where the kernel has them. NULL on failure. */
void *exg_structure_map(size_t bytes, bool huge, struct exg_error *error);
#endif

#endif
