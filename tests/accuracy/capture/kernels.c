#include "kernels.h"

#include <math.h>
#include <string.h>

#define KERNEL(name) __attribute__((noinline)) static uint64_t name(struct data *d, size_t n)
#define ROLLED _Pragma("GCC unroll 1")

KERNEL(histogram)
{
	for (size_t i = 0; i < n; i++)
		d->counts[d->bytes[i]]++;
	return d->counts[0];
}

/* Few letters, so that one count often waits for the last. */
KERNEL(text_histogram)
{
	for (size_t i = 0; i < n; i++)
		d->counts[d->text[i] & 1]++;
	return d->counts[0];
}

KERNEL(overlapping_copy)
{
	uint8_t *to = d->out + d->distance;
	const uint8_t *from = d->out;

	for (size_t i = 0; i < n; i++)
		to[i] = from[i];
	return to[0];
}

KERNEL(huffman)
{
	size_t position = 0;

	ROLLED
	for (size_t i = 0; i < n; i++) {
		uint32_t bits;

		memcpy(&bits, d->bytes + position / 8, sizeof bits);
		uint16_t entry = d->huffman[bits >> position % 8 & ((1 << CODE_BITS) - 1)];

		d->out[i] = (uint8_t)entry;
		position += entry >> 8;
	}
	return position;
}

KERNEL(table_crc)
{
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < n; i++)
		crc = d->crc_table[(crc ^ d->bytes[i]) & 0xff] ^ crc >> 8;
	return crc;
}

KERNEL(division)
{
	for (size_t i = 0; i < n; i++)
		d->results[i] = d->words[i] / d->divisors[i];
	return d->results[0];
}

/* The counter is an operand and the loop outlasts any sample. */
KERNEL(long_remainders)
{
	uint64_t value = d->words[0];

	ROLLED
	for (size_t i = 1; i <= n; i++)
		value = (value * 0x9e3779b97f4a7c15u + i) % ((uint64_t)d->divisors[0] << 24);
	return value;
}

KERNEL(filter)
{
	size_t kept = 0;

	for (size_t i = 0; i < n; i++)
		if (d->bytes[i] < 128)
			d->out[kept++] = d->bytes[i];
	return kept;
}

KERNEL(rare_filter)
{
	size_t kept = 0;

	for (size_t i = 0; i < n; i++)
		if (d->bytes[i] < 8)
			d->out[kept++] = d->bytes[i];
	return kept;
}

KERNEL(linked_list)
{
	uint64_t sum = n;

	ROLLED
	for (const struct node *node = d->list; node; node = node->next)
		sum += node->value;
	return sum;
}

KERNEL(direct_call)
{
	for (size_t i = 0; i < n; i++)
		d->results[i] = mix(d->words[i]);
	return d->results[0];
}

KERNEL(indirect_call)
{
	uint32_t value = 0;

	for (size_t i = 0; i < n; i++)
		value = d->callback(value + d->words[i]);
	return value;
}

KERNEL(library_call)
{
	for (size_t i = 0; i < n; i++)
		d->z[i] = expf(d->x[i]);
	return (uint64_t)d->z[0];
}

KERNEL(stencil)
{
	for (size_t i = 0; i < n; i++)
		d->z[i] = 0.25f * d->x[i] + 0.5f * d->x[i + 1] + 0.25f * d->x[i + 2];
	return (uint64_t)d->z[0];
}

KERNEL(matrix_product)
{
	const size_t side = d->side;

	for (size_t i = 0; i < side; i++)
		for (size_t j = 0; j < side; j++) {
			float sum = 0;

			for (size_t k = 0; k < side; k++)
				sum += d->x[i * side + k] * d->y[k * side + j];
			d->z[i * side + j] = sum;
		}
	return n;
}

KERNEL(sparse_product)
{
	for (size_t row = 0, at = 0; at < n; row++) {
		float sum = 0;

		ROLLED
		for (size_t end = at + d->row_entries; at < end; at++)
			sum += d->x[at] * d->y[d->indices[at]];
		d->z[row] = sum;
	}
	return n;
}

KERNEL(dot_product)
{
	float sum = 0;

	for (size_t i = 0; i < n; i++)
		sum += d->x[i] * d->y[i];
	return (uint64_t)sum;
}

KERNEL(saxpy)
{
	for (size_t i = 0; i < n; i++)
		d->z[i] = 1.5f * d->x[i] + d->y[i];
	return n;
}

KERNEL(denormals)
{
	for (size_t i = 0; i < n; i++)
		d->z[i] = d->tiny[i] * d->x[i];
	return n;
}

KERNEL(square_roots)
{
	double sum = 0;

	for (size_t i = 0; i < n; i++)
		sum += sqrt(d->reals[i]);
	return (uint64_t)sum;
}

KERNEL(prefix_sum)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < n; i++)
		d->results[i] = sum += d->words[i];
	return sum;
}

KERNEL(gather)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < n; i++)
		sum += d->words[d->indices[i]];
	return sum;
}

KERNEL(fnv_hash)
{
	uint64_t hash = 0xcbf29ce484222325u;

	for (size_t i = 0; i < n; i++)
		hash = (hash ^ d->text[i]) * 0x100000001b3u;
	return hash;
}

KERNEL(state_machine)
{
	uint8_t state = 0;

	for (size_t i = 0; i < n; i++)
		state = d->states[state][d->text[i]];
	return state;
}

KERNEL(run_lengths)
{
	size_t runs = 0, start = 0;

	for (size_t i = 1; i <= n; i++)
		if (d->text[i] != d->text[i - 1]) {
			d->out[runs++] = (uint8_t)(i - start);
			start = i;
		}
	return runs;
}

/* Touches no memory, and outlasts any sample. */
KERNEL(xorshift)
{
	uint64_t state = d->words[0] | 1;

	ROLLED
	for (size_t i = 0; i < n; i++) {
		state ^= state << 13;
		state ^= state >> 7;
		state ^= state << 17;
	}
	return state;
}

#define ENTRY(name, elements, step) {#name, name, elements, step}

const struct kernel kernels[] = {
	ENTRY(histogram, SHORT, 1),
	ENTRY(text_histogram, SHORT, 1),
	ENTRY(overlapping_copy, SHORT, 1),
	ENTRY(huffman, SHORT, 0),
	ENTRY(table_crc, SHORT, 1),
	ENTRY(division, SHORT, 4),
	ENTRY(long_remainders, LONG / 4, 0),
	ENTRY(filter, LONG / 4, 1),
	ENTRY(rare_filter, LONG, 1),
	ENTRY(linked_list, SHORT / 2, 0),
	ENTRY(direct_call, SHORT, 4),
	ENTRY(indirect_call, SHORT, 4),
	ENTRY(library_call, SHORT, 4),
	ENTRY(stencil, SHORT, 4),
	ENTRY(matrix_product, (size_t)SIDE * SIDE * SIDE, 4 * SIDE),
	ENTRY(sparse_product, SHORT, 4),
	ENTRY(dot_product, SHORT, 4),
	ENTRY(saxpy, SHORT, 4),
	ENTRY(denormals, SHORT, 4),
	ENTRY(square_roots, SHORT, 8),
	ENTRY(prefix_sum, SHORT, 4),
	ENTRY(gather, SHORT, 4),
	ENTRY(fnv_hash, SHORT, 1),
	ENTRY(state_machine, SHORT, 1),
	ENTRY(run_lengths, LONG / 2, 1),
	ENTRY(xorshift, 4 * LONG, 0),
	{0},
};
