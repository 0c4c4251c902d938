/* listing.c: machine code as the one line of text by which llvm-exegesis names a benchmark. */

#include "yaml/private.h"

enum { MOST_REMEMBERED = 1 << 16 };

void exg_lister_free(struct exg_lister *lister)
{
	exg_target_close(lister->target);
	exg_map_free(&lister->encodings);
	free(lister->offsets.items);
	exg_buffer_free(&lister->texts);
	exg_buffer_free(&lister->decoded);
}

/* Whether LLVM takes a prefix for an instruction by itself depends on what follows it. */
static bool is_all_prefixes(const unsigned char *code, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if ((code[i] & 0xf0) != 0x40 &&
		    !memchr(EXG_LEGACY_PREFIXES, code[i], sizeof EXG_LEGACY_PREFIXES - 1))
			return false;
	return true;
}

/* The size of the first instruction, or 0. *text is valid until the next call. No instruction
 * begins with the bytes of another, so any remembered one that fits is the one. */
static size_t decode(struct exg_lister *lister, const unsigned char *code, size_t length,
                     const char **text)
{
	uint16_t *sizes = &lister->sizes[code[0] << 8 | (length > 1 ? code[1] : 0)];
	struct exg_inst inst;
	size_t size, number;

	for (unsigned untried = *sizes; untried; untried &= untried - 1) {
		size = (size_t)__builtin_ctz(untried);
		if (size <= length && exg_map_find(&lister->encodings, code, size, &number)) {
			*text = lister->texts.data + lister->offsets.items[number];
			return size;
		}
	}
	exg_buffer_set(&lister->decoded, "%s", "");
	size = exg_inst_decode(lister->target, code, length, &inst, &lister->decoded);
	*text = exg_trim(lister->decoded.data);
	if (size > EXG_MAX_INST_BYTES || is_all_prefixes(code, size) ||
	    lister->offsets.count == MOST_REMEMBERED)
		return size;
	if (exg_map_add(&lister->encodings, code, size) == lister->offsets.count)
		*EXG_PUSH(&lister->offsets) = exg_buffer_store(&lister->texts, *text);
	*sizes |= (uint16_t)(1u << size);
	return size;
}

bool exg_list_code(struct exg_lister *lister, const unsigned char *code, size_t length,
                   struct exg_buffer *out)
{
	for (size_t at = 0; at < length;) {
		const char *text;
		size_t size = decode(lister, code + at, length - at, &text);

		if (size == 0)
			return false;

		size_t text_length = strlen(text);
		bool may_repeat = !is_all_prefixes(code + at, size);

		do {
			if (at)
				exg_buffer_add(out, "; ", 2);
			exg_buffer_add(out, text, text_length);
			at += size;
		} while (may_repeat && size <= length - at &&
		         memcmp(code + at, code + at - size, size) == 0);
	}
	return true;
}
