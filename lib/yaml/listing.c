/* listing.c: machine code as the one line of text by which llvm-exegesis names a benchmark. */

#include "yaml/private.h"

enum { MOST_REMEMBERED = 1 << 16 };

/* Snippets repeat a few instructions over and over, and LLVM takes most of a microsecond for
 * each, so their texts are remembered. No instruction begins with the bytes of another. */
struct exg_lister {
	struct exg_target *target;
	struct exg_map encodings;
	char *texts[MOST_REMEMBERED];
	uint16_t sizes[1 << 16]; /* by the first two bytes, a bit for each size that was seen */
	struct exg_buffer text;
};

struct exg_lister *exg_lister_new(struct exg_error *error)
{
	struct exg_target *target = exg_target_open("x86-64", NULL, error);

	if (!target)
		return NULL;

	struct exg_lister *lister = exg_alloc(1, sizeof *lister);

	lister->target = target;
	return lister;
}

static void forget(struct exg_lister *lister)
{
	for (size_t i = 0; i < lister->encodings.count; i++)
		free(lister->texts[i]);
	exg_map_free(&lister->encodings);
}

void exg_lister_free(struct exg_lister *lister)
{
	if (!lister)
		return;
	forget(lister);
	exg_target_close(lister->target);
	exg_buffer_free(&lister->text);
	free(lister);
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

/* The size of the first instruction, or 0. *text is valid until the next call. */
static size_t decode(struct exg_lister *lister, const unsigned char *code, size_t length,
                     const char **text)
{
	uint16_t *sizes = &lister->sizes[code[0] << 8 | (length > 1 ? code[1] : 0)];
	struct exg_inst inst;
	size_t size, number;

	for (unsigned untried = *sizes; untried; untried &= untried - 1) {
		size = (size_t)__builtin_ctz(untried);
		if (size <= length && exg_map_find(&lister->encodings, code, size, &number)) {
			*text = lister->texts[number];
			return size;
		}
	}
	exg_buffer_set(&lister->text, "%s", "");
	size = exg_inst_decode(lister->target, code, length, &inst, &lister->text);
	*text = exg_trim(lister->text.data);
	if (size > EXG_MAX_INST_BYTES || is_all_prefixes(code, size))
		return size;
	if (lister->encodings.count == MOST_REMEMBERED)
		forget(lister);
	if (!exg_map_find(&lister->encodings, code, size, &number))
		lister->texts[exg_map_add(&lister->encodings, code, size)] = exg_strdup(*text);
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
