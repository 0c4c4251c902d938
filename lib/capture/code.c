#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "capture/profile.h"
#include "llvm/object_names.h"
#include "llvm/symbolizer.h"

/* An iterator inlined from these says less about a loop than the line that uses it. */
static const char *const library_sources[] = {"/usr/include/", "/usr/lib/", "/usr/bin/../",
                                              "/rustc/"};

static struct exg_mappings *mappings_of(struct exg_code_map *code, uint64_t image)
{
	const size_t number = exg_map_add(&code->image_numbers, &image, sizeof image);

	if (number == code->images.count)
		*EXG_PUSH(&code->images) = (struct exg_mappings){0};
	return &code->images.items[number];
}

static size_t module_of(struct exg_code_map *code, const struct exg_thread_sample *sample,
                        const struct exg_mappings *mappings, const struct exg_vma *mapping)
{
	const bool is_file = mapping->path[0] == '/';
	const uint64_t key[] = {sample->image, mapping->address};
	const size_t number =
		is_file ? exg_map_add(&code->module_numbers, mapping->path, strlen(mapping->path))
			: exg_map_add(&code->module_numbers, key, sizeof key);

	if (number == code->modules.count) {
		const struct exg_vma *first = mappings->items;

		while (first < mapping && !first->executable)
			first++;
		*EXG_PUSH(&code->modules) = (struct exg_module){
			.path = exg_strdup(*mapping->path ? mapping->path : "code"),
			.is_program = is_file && first == mapping,
			.is_secret =
				!is_file && exg_is_secret(sample->thread, &mapping->address, 1)};
	}
	return number;
}

void exg_code_start(struct exg_code_map *code)
{
	exg_map_add(&code->module_numbers, "", 0);
	*EXG_PUSH(&code->modules) = (struct exg_module){.path = exg_strdup("code")};
	*EXG_PUSH(&code->locations) = (struct exg_location){0};
}

size_t exg_code_locate(struct exg_code_map *code, const struct exg_thread_sample *sample,
                       uint64_t address)
{
	struct exg_mappings *mappings = mappings_of(code, sample->image);
	const struct exg_vma *mapping = exg_mapping_at(mappings, address);

	if (!mapping || !mapping->executable) {
		exg_mappings_read(mappings, sample->thread, "maps");
		mapping = exg_mapping_at(mappings, address);
	}
	if (!mapping)
		return 0;
	/* A trace takes all of the kernel's library for one step. */
	if (exg_equal(mapping->path, "[vdso]"))
		address = mapping->address;

	const uint64_t key[] = {module_of(code, sample, mappings, mapping),
	                        address - mapping->bias};
	const size_t number = 1 + exg_map_add(&code->location_numbers, key, sizeof key);

	if (number == code->locations.count) {
		struct exg_location *location = EXG_PUSH(&code->locations);
		const uint64_t room = mapping->end - address;

		*location = (struct exg_location){.module = key[0], .linked = key[1]};
		if (!code->modules.items[key[0]].is_secret)
			exg_peek(sample->thread, address, location->bytes,
			         room < sizeof location->bytes ? room : sizeof location->bytes);
	}
	return number;
}

static bool follows_call(pid_t thread, uint64_t address)
{
	uint8_t before[6];

	return exg_peek(thread, address - sizeof before, before, sizeof before) &&
	       (before[1] == 0xe8 || (before[0] == 0xff && (before[1] & 0x38) == 0x10) ||
	        (before[3] == 0xff && (before[4] & 0x38) == 0x10) ||
	        (before[4] == 0xff && (before[5] & 0x38) == 0x10));
}

size_t exg_code_find_caller(struct exg_code_map *code, const struct exg_thread_sample *sample,
                            const uint32_t *stack, size_t count)
{
	const struct exg_mappings *mappings = mappings_of(code, sample->image);
	const struct exg_vma *program = mappings->items;

	while (program < mappings->items + mappings->count && !program->executable)
		program++;
	for (size_t i = 0; program < mappings->items + mappings->count && i + 1 < count; i += 2) {
		const uint64_t word = stack[i] | (uint64_t)stack[i + 1] << 32;

		if (word > program->address && word < program->end &&
		    follows_call(sample->thread, word))
			return exg_code_locate(code, sample, word);
	}
	return 0;
}

bool exg_is_repeated_at(const struct exg_code_map *code, size_t location)
{
	const uint8_t *bytes = code->locations.items[location].bytes;
	const uint8_t opcode = (bytes[1] & 0xf0) == 0x40 ? bytes[2] : bytes[1]; /* after REX */

	return (bytes[0] & 0xfe) == 0xf2 && opcode >= 0xa4 && opcode <= 0xaf;
}

uint64_t exg_code_address(const struct exg_code_map *code, size_t location, uint64_t image)
{
	const struct exg_location *at = &code->locations.items[location];
	const char *path = code->modules.items[at->module].path;
	size_t number;

	if (exg_map_find(&code->image_numbers, &image, sizeof image, &number))
		for (size_t i = 0; i < code->images.items[number].count; i++)
			if (exg_equal(code->images.items[number].items[i].path, path))
				return at->linked + code->images.items[number].items[i].bias;
	return at->linked;
}

struct frame_search {
	struct exg_source_line *source;
	const char *wanted;
	bool has_own_source;
};

static void take_frame(const struct exg_source_frame *frame, void *context)
{
	struct frame_search *search = context;
	struct exg_source_line *source = search->source;

	source->depth++;
	exg_buffer_clear(&source->symbol);
	if (*frame->symbol) {
		exg_function_name(frame->symbol, &source->symbol);
		source->is_wanted |=
			search->wanted && exg_function_is(frame->symbol, search->wanted);
	}
	if (search->has_own_source)
		return;
	exg_buffer_clear(&source->function);
	exg_buffer_puts(&source->function, exg_buffer_text(&source->symbol));
	if (!frame->line)
		return;
	exg_buffer_clear(&source->file);
	exg_buffer_puts(&source->file, frame->file);
	source->line = frame->line;
	search->has_own_source = true;
	for (size_t i = 0; i < EXG_COUNT(library_sources); i++)
		search->has_own_source &= !exg_starts_with(frame->file, library_sources[i]);
}

void exg_code_describe(const struct exg_code_map *code, size_t location, bool before,
                       const char *wanted, struct exg_source_line *source)
{
	const struct exg_location *at = &code->locations.items[location];
	const char *path = code->modules.items[at->module].path;

	exg_source_clear(source);
	source->is_wanted = !wanted;
	if (*path == '/')
		exg_symbolize(path, at->linked - before, take_frame,
		              &(struct frame_search){.source = source, .wanted = wanted});
	if (!source->symbol.length)
		exg_buffer_puts(&source->symbol, *path == '/' ? strrchr(path, '/') + 1 : path);
}

void exg_name_data(pid_t thread, uint64_t address, struct exg_buffer *name)
{
	struct exg_mappings mappings = {0};

	exg_mappings_read(&mappings, thread, "maps");

	const struct exg_vma *mapping = exg_mapping_at(&mappings, address);

	/* A file's zeroed data lies in plain memory, right after it. */
	if (mapping && !*mapping->path && mapping > mappings.items &&
	    mapping[-1].end == mapping->address)
		mapping--;
	if (mapping && *mapping->path == '/')
		exg_symbolize_data(mapping->path, address - mapping->bias, name);
	exg_mappings_free(&mappings);
}

void exg_source_clear(struct exg_source_line *source)
{
	exg_buffer_free(&source->function);
	exg_buffer_free(&source->file);
	exg_buffer_free(&source->symbol);
	*source = (struct exg_source_line){0};
}

void exg_code_end(struct exg_code_map *code)
{
	for (size_t i = 0; i < code->modules.count; i++)
		free(code->modules.items[i].path);
	for (size_t i = 0; i < code->images.count; i++)
		exg_mappings_free(&code->images.items[i]);
	exg_map_free(&code->location_numbers);
	exg_map_free(&code->module_numbers);
	exg_map_free(&code->image_numbers);
	free(code->locations.items);
	free(code->modules.items);
	free(code->images.items);
}
