/* kernels.h: loops whose speed depends on their data, for judging exg-capture. */
#ifndef KERNELS_H
#define KERNELS_H

#include <stddef.h>
#include <stdint.h>

enum {
	SHORT = 2048,    /* elements of most kernels, which then run from the first-level cache */
	LONG = 1 << 19,  /* too many for a branch predictor to learn */
	SIDE = 32,       /* of a matrix */
	CODE_BITS = 10,  /* of the longest Huffman code */
	ROW_ENTRIES = 8, /* of the sparse matrix */
};

struct node {
	struct node *next;
	uint64_t value;
};

struct data {
	uint8_t bytes[LONG + 8], text[LONG], out[LONG];
	uint32_t words[SHORT], divisors[SHORT], results[SHORT], indices[SHORT];
	uint32_t counts[256], crc_table[256];
	uint16_t huffman[1 << CODE_BITS]; /* a symbol, and above it the length of its code */
	uint8_t states[16][256];
	float x[SHORT + 2], y[SHORT + 2], z[SHORT + 2], tiny[SHORT];
	double reals[SHORT];
	struct node nodes[SHORT / 2], *list;
	uint32_t (*callback)(uint32_t);
	size_t side, row_entries, distance;
};

struct kernel {
	const char *name;
	uint64_t (*run)(struct data *, size_t elements);
	size_t elements;
	/* The largest step through memory for one element, by which an unrolled iteration is known.
	 * 0 for a loop that is kept from being unrolled. */
	size_t step;
};

extern const struct kernel kernels[]; /* ends with zeros */

uint32_t mix(uint32_t value);

#endif
