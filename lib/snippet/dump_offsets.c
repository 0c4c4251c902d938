/* Compiler Explorer's binary view has no addresses, yet its branches lead to "7 <f+0x7>". So each
 * instruction's offset is counted from the sizes of those before it. */
#include "snippet/dump_lines.h"

enum { SHORT_BRANCH = 2, NEAR_JUMP = 5, NEAR_BRANCH = 6, SHORT_VEX_INSTRUCTION = 4 };

bool exg_dump_local_target(struct exg_dump_line function, const char *text, uint64_t *offset)
{
	const char *target = exg_dump_branch_target(text);
	const char *symbol = target ? strstr(target, " <") : NULL;

	if (!symbol || !function.rest || exg_starts_with(text, "call") ||
	    strncmp(symbol + 2, function.rest, function.name_length) != 0)
		return false;
	symbol += 2 + function.name_length;
	*offset = 0;
	return exg_equal(symbol, ">") || (*symbol == '+' && exg_dump_address(symbol + 1, offset));
}

/* A long NOP's text does not say whether its displacement has one byte or four. Padding ends at an
 * aligned address, and that decides. */
static size_t padding_size(const char *text, uint64_t offset)
{
	const char *nop = strstr(text, "nop");
	size_t size = 3 + (size_t)(strstr(text, "*1") || strstr(text, ",1)")) +
	              (size_t)(nop[3] == 'w' || strstr(nop, " WORD"));

	for (const char *at = text; at < nop; at = exg_skip_blanks(at + strcspn(at, " ")))
		size++;
	if (strstr(text, "0x0"))
		size += nop > text || (offset + size + 1) % 4 ? 4 : 1;
	return size;
}

/* LLVM swaps the sources of "vaddps ymm0,ymm1,ymm8" to save a byte that the listing's code has. */
static bool lost_vex_byte(const char *text, bool intel)
{
	const char *last = intel ? strrchr(text, ',') : strchr(text, '%');

	return *text == 'v' && last && strchr(text, ',') != strrchr(text, ',') &&
	       strstr(last, "mm") == last + 2 && strtoul(last + 4, NULL, 10) >= 8;
}

static size_t true_size(struct exg_dump_line function, const char *text, uint64_t offset,
                        size_t assembled, bool intel)
{
	uint64_t target;

	if (exg_dump_is_padding(text))
		return padding_size(text, offset);
	if (exg_dump_local_target(function, text, &target) && *text == 'j')
		return target - (offset + SHORT_BRANCH) + 128 < 256 ? SHORT_BRANCH
		       : exg_starts_with(text, "jmp")               ? NEAR_JUMP
		                                                    : NEAR_BRANCH;
	return assembled + (assembled == SHORT_VEX_INSTRUCTION && lost_vex_byte(text, intel));
}

/* A branch into the middle of an instruction shows that a size was wrong. */
static void check_function(const struct exg_source *source, struct exg_dump_form form, size_t first,
                           size_t end)
{
	const struct exg_dump_line function = exg_dump_line_of(source, first, form);
	bool adds_up = true;
	uint64_t target;

	for (size_t i = first; adds_up && i < end; i++)
		adds_up = exg_dump_is_relocated(source, i) ||
		          !exg_dump_local_target(function, exg_source_code(source, i), &target) ||
		          target >= form.offsets[end - 1] ||
		          bsearch(&target, form.offsets + first, end - first, sizeof target,
		                  exg_compare_uint64s);
	for (size_t i = first; !adds_up && i < end; i++)
		form.offsets[i] = EXG_UNKNOWN_OFFSET;
}

void exg_dump_count_offsets(const struct exg_source *source, const size_t *sizes,
                            struct exg_dump_form *form)
{
	struct exg_dump_line function = {0};
	size_t first = 0;
	uint64_t offset = 0;

	form->offsets = exg_alloc(source->count, sizeof *form->offsets);
	for (size_t i = 0; i < source->count; i++) {
		struct exg_dump_line line = exg_dump_line_of(source, i, *form);

		if (line.kind == EXG_DUMP_FUNCTION) {
			check_function(source, *form, first, i);
			function = line;
			first = i;
			offset = 0;
		}
		form->offsets[i] = offset;
		if (line.kind == EXG_DUMP_INSTRUCTION)
			offset += exg_dump_is_relocated(source, i)
			                  ? sizes[i]
			                  : true_size(function, line.rest, offset, sizes[i],
			                              form->intel);
	}
	check_function(source, *form, first, source->count);
}
