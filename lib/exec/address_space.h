/* address_space.h: the memory that a body sees. A process has one such space. */
#ifndef EXG_EXEC_ADDRESS_SPACE_H
#define EXG_EXEC_ADDRESS_SPACE_H

#include "job/setup.h"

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

#endif
