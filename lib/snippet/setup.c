#include "snippet/snippet.h"

#include "base/layout.h"
#include "isa/names.h"
#include "job/columns.h"
#include "job/setup.h"
#include "llvm/mc.h"

enum { MOST_WORDS = 1 + EXG_SLOT_COUNT, PAGE = 4096, ADDRESS_BITS = 47, MOST_LINKS = 1000000 };

/* EXG-RANDOM's blocks are so large that any index register's default stays inside. */
enum { RANDOM_ADDRESS = 0x60000000, RANDOM_BYTES = 64 << 20 };

/* One annotation's arguments. */
struct annotation_words {
	enum exg_annotation annotation;
	char *words[MOST_WORDS + 1];
	size_t count;
	const char *text;
	struct exg_origin at;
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
	exg_buffer_free(&setup->words);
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

static bool define_register(struct exg_snippet_setup *setup, const struct annotation_words *request,
                            struct exg_error *error)
{
	const char *name = request->words[0];

	if (exg_equal_nocase(name + (*name == '%'), "rip"))
		return place_code_at(setup, request->words[1], error);
	return exg_initial_values_define(&setup->registers, name, request->words[1], error);
}

static bool fill_registers(struct exg_snippet_setup *setup, const struct annotation_words *request,
                           struct exg_error *error)
{
	for (size_t i = 1; i < request->count; i++)
		if (!exg_initial_values_fill(&setup->registers, request->words[i],
		                             request->words[0], error))
			return false;
	return true;
}

/* Every register has a valid value on entry, so only rdi's promise needs keeping. */
static bool keep_live(struct exg_snippet_setup *setup, const struct annotation_words *request,
                      struct exg_error *error)
{
	const char *name = request->words[0] + (request->words[0][0] == '%');
	char scratch[20];

	if (!exg_equal_nocase(name, "rdi"))
		return exg_initial_values_check_name(name, error);
	snprintf(scratch, sizeof scratch, "%x", EXG_SCRATCH_ADDRESS);
	return exg_initial_values_define(&setup->registers, name, scratch, error);
}

/* exg-run's loop needs no register of the snippet's. */
static bool check_loop_register(struct exg_snippet_setup *setup,
                                const struct annotation_words *request, struct exg_error *error)
{
	(void)setup;
	return exg_initial_values_check_name(request->words[0], error);
}

static bool parse_decimal_or_0x(const char *text, uint64_t *value)
{
	return exg_parse_unsigned(text, strncasecmp(text, "0x", 2) == 0 ? 16 : 10, value);
}

static const struct exg_memory_block *find_block(const struct exg_snippet_setup *setup,
                                                 const char *name)
{
	size_t number;

	return exg_map_find(&setup->block_names, name, strlen(name), &number)
	               ? &setup->blocks.items[number]
	               : NULL;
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

static bool define_block(struct exg_snippet_setup *setup, const struct annotation_words *request,
                         struct exg_error *error)
{
	const char *name = request->words[0];
	struct exg_memory_block block = {.pattern = setup->patterns.length};

	if (!exg_equal_nocase(request->words[2], "random") &&
	    !read_pattern(request->words[2], &setup->patterns, error))
		return false;
	block.pattern_length = setup->patterns.length - block.pattern;
	if (!parse_decimal_or_0x(request->words[1], &block.size) || block.size == 0 ||
	    block.size > EXG_JOB_FILL_BYTES)
		return exg_fail(error, "bad size '%.40s'; give bytes, from 1 to the limit of %d",
		                request->words[1], EXG_JOB_FILL_BYTES);
	if (find_block(setup, name))
		return exg_fail(error, "'%.40s' is defined twice; rename one", name);
	exg_map_add(&setup->block_names, name, strlen(name));
	*EXG_PUSH(&setup->blocks) = block;
	return true;
}

static bool map_block(struct exg_snippet_setup *setup, const struct annotation_words *request,
                      struct exg_error *error)
{
	const struct exg_memory_block *block = find_block(setup, request->words[0]);
	uint64_t address;

	if (!block)
		return exg_fail(error, "no block is named '%.40s'; define it with %s",
		                request->words[0], exg_annotation_name(EXG_MEM_DEF));
	if (!parse_decimal_or_0x(request->words[1], &address) || address >> ADDRESS_BITS)
		return exg_fail(error, "bad address '%.40s'; give one below 2^%d, in decimal or 0x",
		                request->words[1], ADDRESS_BITS);
	/* The scratch area is mapped already, so a block may lie anywhere in it. */
	if (address % PAGE && address - EXG_SCRATCH_ADDRESS >= EXG_SCRATCH_SIZE)
		return exg_fail(error, "address %.40s is not page-aligned; use a multiple of %d",
		                request->words[1], PAGE);
	exg_memory_add(&setup->memory, address, block->size,
	               exg_buffer_text(&setup->patterns) + block->pattern, block->pattern_length);
	return setup->memory.length <= EXG_JOB_MEMORY_TEXT ||
	       exg_fail(error, "past the limit of %d MiB of values; use shorter ones",
	                EXG_JOB_MEMORY_TEXT >> 20);
}

static bool point_at_random_bytes(struct exg_snippet_setup *setup,
                                  const struct annotation_words *request, struct exg_error *error)
{
	for (size_t i = 0; i < request->count; i++) {
		const char *name = request->words[i] + (request->words[i][0] == '%');
		struct exg_register reg = exg_register_describe(exg_register_find(name));
		uint64_t block = RANDOM_ADDRESS + (uint64_t)reg.index * RANDOM_BYTES;
		char address[20];

		if (!exg_initial_values_check_name(name, error))
			return false;
		if (reg.file != EXG_FILE_GENERAL || reg.bits < 32)
			return exg_fail(error, "%.40s cannot point at memory; name one such as RSI",
			                name);
		/* Each has its own place in a page, so that no two alias in the cache. */
		snprintf(address, sizeof address, "%" PRIx64,
		         block + RANDOM_BYTES / 4 + reg.index * (PAGE / 16));
		if (!exg_initial_values_define(&setup->registers, name, address, error))
			return false;
		exg_memory_add(&setup->memory, block, RANDOM_BYTES, NULL, 0);
	}
	return true;
}

static bool place_code(struct exg_snippet_setup *setup, const struct annotation_words *request,
                       struct exg_error *error)
{
	return place_code_at(setup, request->words[0], error);
}

static bool parse_count(const char *word, const char *key, uint64_t *value)
{
	return exg_starts_with(word, key) && exg_parse_unsigned(word + strlen(key), 10, value) &&
	       *value >= 1 && *value <= MOST_LINKS;
}

static bool add_helper(struct exg_snippet_setup *setup, const struct annotation_words *request,
                       struct exg_error *error)
{
	struct exg_side_code helper = {
		.annotation = EXG_HELPER, .text = strchr(request->text, ':'), .at = request->at};

	helper.unit = exg_equal(request->words[0], "unit");
	if ((!helper.unit && !exg_equal(request->words[0], "chain")) || !helper.text ||
	    !parse_count(request->words[1], "links=", &helper.links) ||
	    !parse_count(request->words[2], "times=", &helper.times))
		return exg_fail(error, "write chain or unit, then links=N times=N: INSTRUCTIONS");
	helper.text++;
	*EXG_PUSH(&setup->side_codes) = helper;
	return true;
}

static bool add_side_code(struct exg_snippet_setup *setup, const struct annotation_words *request,
                          struct exg_error *error)
{
	(void)error;
	*EXG_PUSH(&setup->side_codes) = (struct exg_side_code){
		.annotation = request->annotation, .text = request->text, .at = request->at};
	return true;
}

static const struct annotation_form {
	bool (*apply)(struct exg_snippet_setup *, const struct annotation_words *,
	              struct exg_error *);
	size_t fewest, most; /* words */
	const char *words_end, *usage;
} forms[EXG_ANNOTATION_COUNT] = {
	[EXG_DEFREG] = {define_register, 2, 2, "#", "REGISTER HEX"},
	[EXG_FILL] = {fill_registers, 2, MOST_WORDS, "#", "HEX REGISTER..."},
	[EXG_RANDOM] = {point_at_random_bytes, 1, MOST_WORDS, "#", "REGISTER..."},
	[EXG_LIVEIN] = {keep_live, 1, 1, "#", "REGISTER"},
	[EXG_MEM_DEF] = {define_block, 3, 3, "#", "NAME SIZE HEX|random"},
	[EXG_MEM_MAP] = {map_block, 2, 2, "#", "NAME ADDRESS"},
	[EXG_ADDRESS] = {place_code, 1, 1, "#", "HEX"},
	[EXG_LOOP_REGISTER] = {check_loop_register, 1, 1, "#", "REGISTER"},
	[EXG_HELPER] = {add_helper, 3, 3, ":", "chain|unit links=N times=N: INSTRUCTIONS"},
	[EXG_CUT] = {add_side_code, 1, 1, " \t", "INSTRUCTIONS"},
	[EXG_REST] = {add_side_code, 1, 1, " \t", "INSTRUCTIONS"},
};

static bool apply(struct exg_snippet_setup *setup, const struct exg_source *source, size_t line,
                  struct exg_error *error)
{
	enum exg_annotation annotation = source->items[line].annotation;
	const struct annotation_form *form = &forms[annotation];
	struct annotation_words request;
	char *rest;

	request.annotation = annotation;
	request.count = 0;
	request.text = exg_source_arguments(source, line);
	request.at = exg_source_origin(source, line);
	exg_buffer_clear(&setup->words);
	exg_buffer_add(&setup->words, request.text, strcspn(request.text, form->words_end));
	for (char *word = strtok_r(setup->words.data, " \t", &rest);
	     word && request.count <= MOST_WORDS; word = strtok_r(NULL, " \t", &rest))
		request.words[request.count++] = word;
	if (request.count < form->fewest || request.count > form->most)
		return exg_fail_at(error, request.at, "%s: wrong arguments; write %s",
		                   exg_annotation_name(annotation), form->usage);
	return form->apply(setup, &request, error) ||
	       exg_fail_at(error, request.at, "%s: %s", exg_annotation_name(annotation),
	                   error->text);
}

static bool holds(const struct exg_region *region, size_t line)
{
	return line > region->begin && line <= region->end;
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
		if (regions->items[cursor->next].end > cursor->reach)
			cursor->reach = regions->items[cursor->next].end;
	return cursor->next && line <= cursor->reach;
}

/* Blocks come first, so that they can be mapped from anywhere. Later values replace earlier. */
enum reading_order { BLOCKS, BELOW, ABOVE, PASSES };

static enum reading_order pass_of(enum exg_annotation annotation, bool below)
{
	if (annotation == EXG_MEM_DEF)
		return BLOCKS;
	return below ? BELOW : ABOVE;
}

bool exg_snippet_setup_read(struct exg_snippet_setup *setup, const struct exg_source *source,
                            const struct exg_regions *regions, const struct exg_region *own,
                            size_t last, struct exg_error *error)
{
	setup->side_codes.count = 0;
	for (enum reading_order pass = BLOCKS; pass < PASSES; pass++) {
		struct region_cursor cursor = {.regions = regions};

		for (size_t i = 0; i < source->annotated.count; i++) {
			size_t line = source->annotated.items[i];
			enum exg_annotation annotation = source->items[line].annotation;

			if (!forms[annotation].apply || pass_of(annotation, line > last) != pass ||
			    (own && !holds(own, line) && is_in_a_region(&cursor, line)))
				continue;
			if (!apply(setup, source, line, error))
				return false;
		}
	}
	return true;
}
