#include "asm/spans.h"

static bool ends_block(const struct exg_asm_piece *piece)
{
	return exg_flow_of(piece) != EXG_STRAIGHT || piece->kind == EXG_PIECE_UNDECODED ||
	       exg_is_trap(piece);
}

static void add_block(const struct exg_program *program, size_t first, size_t end,
                      struct exg_asm_spans *spans)
{
	const struct exg_asm_piece *pieces = program->items;

	while (first < end && exg_is_filler(&pieces[first]))
		first++;
	while (end > first &&
	       (exg_is_filler(&pieces[end - 1]) || pieces[end - 1].kind == EXG_PIECE_PREFIX))
		end--;
	if (first < end)
		*EXG_PUSH(spans) = (struct exg_asm_span){first, end, .kind = EXG_SPAN_BLOCK};
}

void exg_blocks_find(const struct exg_program *program, size_t first, size_t end,
                     struct exg_asm_spans *spans)
{
	const struct exg_asm_piece *pieces = program->items;
	EXG_AUTOFREE bool *is_target = exg_alloc(end - first + 1, sizeof *is_target);
	size_t start = first;

	for (size_t i = first; i < end; i++)
		if (exg_is_direct(&pieces[i]))
			is_target[exg_program_find(program, first, end, pieces[i].target) - first] =
				true;
	for (size_t i = first; i < end; i++) {
		if (!is_target[i - first] && !ends_block(&pieces[i]))
			continue;
		add_block(program, start, i, spans);
		start = i + ends_block(&pieces[i]);
	}
	add_block(program, start, end, spans);
}

/* What iacaMarks.h emits: a move to ebx and an odd NOP, or for MSVC a store to gs. */
static const struct marker {
	const char *bytes;
	size_t size;
	bool begins;
} markers[] = {
	{"\xbb\x6f\0\0\0\x64\x67\x90", 8, true},
	{"\xbb\xde\0\0\0\x64\x67\x90", 8, false},
	{"\x65\xc6\x04\x25\x6f\0\0\0\x6f", 9, true},
	{"\x65\xc6\x04\x25\xde\0\0\0\xde", 9, false},
};

bool exg_may_hold_marker(const unsigned char *bytes, size_t size)
{
	EXG_EACH_OF (marker, markers)
		if (memmem(bytes, size, marker->bytes, marker->size))
			return true;
	return false;
}

static const struct marker *marker_at(const struct exg_program *program, size_t position,
                                      size_t stop)
{
	for (const struct marker *marker = markers; marker < markers + EXG_COUNT(markers); marker++)
		if (position + marker->size <= stop &&
		    memcmp(exg_program_bytes(program, position), marker->bytes, marker->size) == 0)
			return marker;
	return NULL;
}

bool exg_starts_marker(const struct exg_program *program, const struct exg_asm_piece *piece)
{
	return marker_at(program, piece->position, program->bytes.length);
}

void exg_marked_find(const struct exg_program *program, size_t first, size_t end,
                     struct exg_asm_spans *spans)
{
	const struct exg_asm_piece *pieces = program->items;
	size_t stop = exg_piece_end(&pieces[end - 1]), start = first;
	bool open = false, seen = false;

	for (size_t i = first; i < end; i++) {
		const struct marker *marker =
			pieces[i].size ? marker_at(program, pieces[i].position, stop) : NULL;

		if (!marker)
			continue;
		if (open || (!seen && !marker->begins))
			*EXG_PUSH(spans) = (struct exg_asm_span){start, i, .kind = EXG_SPAN_MARKED};
		start = exg_program_find(program, i, end, pieces[i].position + marker->size);
		open = marker->begins;
		seen = true;
	}
	if (open)
		*EXG_PUSH(spans) = (struct exg_asm_span){start, end, .kind = EXG_SPAN_MARKED};
}
