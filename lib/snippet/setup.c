#include "snippet/snippet.h"

#include "base/layout.h"
#include "isa/names.h"
#include "llvm/mc.h"

enum { MOST_WORDS = 1 + EXG_SLOT_COUNT, PAGE = 4096, ADDRESS_BITS = 47, MOST_LINKS = 1000000 };

/* EXG-RANDOM's blocks are so large that any index register's default stays inside. */
enum { RANDOM_ADDRESS = 0x60000000, RANDOM_BYTES = 64 << 20 };

static const struct annotation_form {
	size_t fewest, most; /* words */
	const char *words_end, *usage;
} forms[EXG_ANNOTATION_COUNT] = {
	[EXG_DEFREG] = {2, 2, "#", "REGISTER HEX"},
	[EXG_FILL] = {2, MOST_WORDS, "#", "HEX REGISTER..."},
	[EXG_RANDOM] = {1, MOST_WORDS, "#", "REGISTER..."},
	[EXG_LIVEIN] = {1, 1, "#", "REGISTER"},
	[EXG_MEM_DEF] = {3, 3, "#", "NAME SIZE HEX|random"},
	[EXG_MEM_MAP] = {2, 2, "#", "NAME ADDRESS"},
	[EXG_ADDRESS] = {1, 1, "#", "HEX"},
	[EXG_LOOP_REGISTER] = {1, 1, "#", "REGISTER"},
	[EXG_HELPER] = {3, 3, ":", "chain|unit links=N times=N: INSTRUCTIONS"},
	[EXG_CUT] = {1, 1, " \t", "INSTRUCTIONS"},
	[EXG_REST] = {1, 1, " \t", "INSTRUCTIONS"},
};

void exg_snippet_setup_clear(struct exg_snippet_setup *setup)
{
	memset(setup->registers.defined, 0, sizeof setup->registers.defined);
	exg_buffer_clear(&setup->memory);
	exg_buffer_clear(&setup->address);
	exg_buffer_clear(&setup->patterns);
	exg_map_free(&setup->block_names);
	setup->side_codes.count = setup->blocks.count = 0;
}

void exg_snippet_setup_free(struct exg_snippet_setup *setup)
{
	exg_buffer_free(&setup->memory);
	exg_buffer_free(&setup->address);
	exg_buffer_free(&setup->patterns);
	exg_map_free(&setup->block_names);
	free(setup->side_codes.items);
	free(setup->blocks.items);
}

static bool place_code_at(struct exg_snippet_setup *setup, const char *hex, struct exg_error *error)
{
	uint64_t address;

	if (!exg_parse_unsigned(hex, 16, &address) || address >> ADDRESS_BITS)
		return exg_fail(error, "bad address '%.40s'; give one below 2^%d, in hex", hex,
		                ADDRESS_BITS);
	exg_buffer_clear(&setup->address);
	/* To llvm-exegesis, 0 means anywhere. */
	if (address)
		exg_buffer_printf(&setup->address, "%" PRIx64, address);
	return true;
}

static bool parse_decimal_or_0x(const char *text, uint64_t *value)
{
	return exg_parse_unsigned(text, exg_starts_nocase(text, "0x") ? 16 : 10, value);
}

static bool read_pattern(const char *hex, struct exg_buffer *pattern, struct exg_error *error)
{
	const char *digits = exg_hex_digits(hex, error);

	if (!digits)
		return false;
	if (exg_equal(digits, "0"))
		digits = "00";
	if (strlen(digits) % 2)
		return exg_fail(error, "%.40s is not whole bytes; add a leading 0", digits);
	for (size_t end = strlen(digits); end; end -= 2)
		exg_buffer_add_from_hex(pattern, digits + end - 2, 2);
	return true;
}

static bool define_block(struct exg_snippet_setup *setup, char *const *words,
                         struct exg_error *error)
{
	struct exg_memory_block block = {.pattern = setup->patterns.length};

	if (!exg_equal_nocase(words[2], "random") &&
	    !read_pattern(words[2], &setup->patterns, error))
		return false;
	block.pattern_length = setup->patterns.length - block.pattern;
	if (!parse_decimal_or_0x(words[1], &block.size) || block.size == 0 ||
	    block.size > EXG_JOB_FILL_BYTES)
		return exg_fail(error, "bad size '%.40s'; give bytes, from 1 to the limit of %d",
		                words[1], EXG_JOB_FILL_BYTES);
	if (!exg_map_is_new(&setup->block_names, words[0]))
		return exg_fail(error, "'%.40s' is defined twice; rename one", words[0]);
	*EXG_PUSH(&setup->blocks) = block;
	return true;
}

static bool map_block(struct exg_snippet_setup *setup, char *const *words, struct exg_error *error)
{
	uint64_t address;
	size_t number;

	if (!exg_map_find(&setup->block_names, words[0], strlen(words[0]), &number))
		return exg_fail(error, "no block is named '%.40s'; define it with %s", words[0],
		                exg_annotation_name(EXG_MEM_DEF));
	if (!parse_decimal_or_0x(words[1], &address) || address >> ADDRESS_BITS)
		return exg_fail(error, "bad address '%.40s'; give one below 2^%d, in decimal or 0x",
		                words[1], ADDRESS_BITS);
	/* The scratch area is mapped already, so a block may lie anywhere in it. */
	if (address % PAGE && address - EXG_SCRATCH_ADDRESS >= EXG_SCRATCH_SIZE)
		return exg_fail(error, "address %.40s is not page-aligned; use a multiple of %d",
		                words[1], PAGE);

	const struct exg_memory_block *block = &setup->blocks.items[number];

	exg_memory_add(&setup->memory, address, block->size,
	               exg_buffer_text(&setup->patterns) + block->pattern, block->pattern_length);
	return setup->memory.length <= EXG_JOB_MEMORY_TEXT ||
	       exg_fail(error, "past the limit of %d MiB of values; use shorter ones",
	                EXG_JOB_MEMORY_TEXT >> 20);
}

static bool point_at(struct exg_snippet_setup *setup, const char *name, uint64_t address,
                     struct exg_error *error)
{
	EXG_SCOPED(buffer) hex = {0};

	return exg_initial_values_define(&setup->registers, name,
	                                 exg_buffer_set(&hex, "%" PRIx64, address), error);
}

static bool point_at_random_bytes(struct exg_snippet_setup *setup, const char *name,
                                  struct exg_error *error)
{
	const struct exg_register reg = exg_register_describe(exg_register_find(name));
	const uint64_t block = RANDOM_ADDRESS + (uint64_t)reg.index * RANDOM_BYTES;

	if (!exg_register_named(name, error))
		return false;
	if (reg.file != EXG_FILE_GENERAL || reg.bits < 32)
		return exg_fail(error, "%.40s cannot point at memory; name one such as RSI", name);
	exg_memory_add(&setup->memory, block, RANDOM_BYTES, NULL, 0);
	/* Each has its own place in a page, so that no two alias in the cache. */
	return point_at(setup, name, block + RANDOM_BYTES / 4 + reg.index * (PAGE / 16), error);
}

static bool parse_count(const char *word, const char *key, uint64_t *value)
{
	return exg_starts_with(word, key) && exg_parse_unsigned(word + strlen(key), 10, value) &&
	       *value >= 1 && *value <= MOST_LINKS;
}

static bool read_helper(struct exg_side_code *helper, char *const *words, struct exg_error *error)
{
	const char *colon = strchr(helper->text, ':');

	helper->unit = exg_equal(words[0], "unit");
	if ((!helper->unit && !exg_equal(words[0], "chain")) || !colon ||
	    !parse_count(words[1], "links=", &helper->links) ||
	    !parse_count(words[2], "times=", &helper->times))
		return exg_fail(error, "write chain or unit, then links=N times=N: INSTRUCTIONS");
	helper->text = colon + 1;
	return true;
}

static const char *bare(const char *name)
{
	return name + (*name == '%');
}

/* The words are as many as the annotation's form asks for, and end in NULL. */
static bool apply_words(struct exg_snippet_setup *setup, struct exg_side_code code,
                        char *const *words, struct exg_error *error)
{
	size_t i = 0;

	switch (code.annotation) {
	case EXG_DEFREG:
		if (exg_equal_nocase(bare(words[0]), "rip"))
			return place_code_at(setup, words[1], error);
		return exg_initial_values_define(&setup->registers, words[0], words[1], error);
	case EXG_FILL:
		while (words[++i])
			if (!exg_initial_values_fill(&setup->registers, words[i], words[0], error))
				return false;
		return true;
	case EXG_RANDOM:
		while (words[i] && point_at_random_bytes(setup, bare(words[i]), error))
			i++;
		return !words[i];
	case EXG_LIVEIN: /* every register has a valid value, so only rdi's promise needs keeping */
		if (exg_equal_nocase(bare(words[0]), "rdi"))
			return point_at(setup, "rdi", EXG_SCRATCH_ADDRESS, error);
		return exg_register_named(bare(words[0]), error);
	case EXG_LOOP_REGISTER: /* exg-run's loop needs no register of the snippet's */
		return exg_register_named(words[0], error);
	case EXG_MEM_DEF:
		return define_block(setup, words, error);
	case EXG_MEM_MAP:
		return map_block(setup, words, error);
	case EXG_ADDRESS:
		return place_code_at(setup, words[0], error);
	default:
		if (code.annotation == EXG_HELPER && !read_helper(&code, words, error))
			return false;
		*EXG_PUSH(&setup->side_codes) = code;
		return true;
	}
}

static bool apply(struct exg_snippet_setup *setup, const struct exg_source *source, size_t line,
                  struct exg_error *error)
{
	const struct exg_side_code code = {source->items[line].annotation,
	                                   .text = exg_source_arguments(source, line),
	                                   exg_source_origin(source, line)};
	const struct annotation_form *form = &forms[code.annotation];
	EXG_AUTOFREE char *copy = exg_strndup(code.text, strcspn(code.text, form->words_end));
	char *words[MOST_WORDS + 1] = {0}, *rest = copy;
	size_t count = 0;

	while (count <= MOST_WORDS && (words[count] = strtok_r(rest, " \t", &rest)))
		count++;
	if (count < form->fewest || count > form->most)
		exg_fail(error, "wrong arguments; write %s", form->usage);
	else if (apply_words(setup, code, words, error))
		return true;
	return exg_fail_at(error, code.at, "%s: %s", exg_annotation_name(code.annotation),
	                   error->text);
}

/* A pass down the source that knows how far the regions begun so far reach. */
struct region_cursor {
	const struct exg_regions *regions;
	size_t next, reach;
};

static bool is_in_a_region(struct region_cursor *cursor, size_t line)
{
	const struct exg_regions *regions = cursor->regions;

	for (; cursor->next < regions->count && regions->items[cursor->next].begin < line;
	     cursor->next++)
		cursor->reach = MAX(cursor->reach, regions->items[cursor->next].end);
	return cursor->next && line <= cursor->reach;
}

/* Blocks come first, so that they can be mapped from anywhere. Later values replace earlier. */
enum reading_order { BLOCKS, BELOW, ABOVE, PASSES };

bool exg_snippet_setup_read(struct exg_snippet_setup *setup, const struct exg_source *source,
                            const struct exg_regions *regions, const struct exg_region *own,
                            size_t last, struct exg_error *error)
{
	setup->side_codes.count = 0;
	for (enum reading_order pass = BLOCKS; pass < PASSES; pass++) {
		struct region_cursor cursor = {.regions = regions};

		EXG_EACH (line, &source->annotated) {
			const enum exg_annotation annotation = source->items[*line].annotation;
			const bool is_own = !own || (*line > own->begin && *line <= own->end);

			if (annotation >= EXG_DEFREG &&
			    pass == (annotation == EXG_MEM_DEF ? BLOCKS
			             : *line > last            ? BELOW
			                                       : ABOVE) &&
			    (is_own || !is_in_a_region(&cursor, *line)) &&
			    !apply(setup, source, *line, error))
				return false;
		}
	}
	return true;
}
