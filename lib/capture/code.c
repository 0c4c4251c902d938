#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "capture/profile.h"
#include "llvm/object.h"

/* An iterator inlined from these says less about a loop than the line that uses it. */
static const char *const library_sources[] = {"/usr/include/", "/usr/lib/", "/usr/bin/../",
                                              "/rustc/", "/rust/deps/"};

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
			.is_vdso = exg_equal(mapping->path, "[vdso]"),
			.is_secret =
				!is_file && exg_is_secret(sample->thread, &mapping->address, 1)};
	}
	return number;
}

void exg_code_start(struct exg_code_map *code, const char *wanted)
{
	code->wanted = wanted;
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

	const size_t module = module_of(code, sample, mappings, mapping);
	/* A trace takes all of the kernel's library for one step. */
	const uint64_t key[] = {module,
	                        code->modules.items[module].is_vdso ? 0 : address - mapping->bias};
	const size_t number = 1 + exg_map_add(&code->location_numbers, key, sizeof key);

	if (number == code->locations.count) {
		struct exg_location *location = EXG_PUSH(&code->locations);
		const uint64_t room = mapping->end - address;

		*location = (struct exg_location){.module = module, .linked = key[1]};
		if (!code->modules.items[module].is_secret && !code->modules.items[module].is_vdso)
			exg_peek(sample->thread, address, location->bytes,
			         room < sizeof location->bytes ? room : sizeof location->bytes);
	}
	return number;
}

static bool follows_call(pid_t thread, uint64_t address)
{
	enum { LONGEST_CALL = 7 };
	uint8_t before[LONGEST_CALL];

	if (!exg_peek(thread, address - sizeof before, before, sizeof before))
		return false;
	for (size_t i = 0; i + 1 < LONGEST_CALL; i++)
		if (before[i] == 0xff && (before[i + 1] & 0x38) == 0x10) /* call * */
			return true;
	return before[LONGEST_CALL - EXG_JUMP_BYTES] == 0xe8;
}

uint64_t exg_code_next_return(struct exg_code_map *code, const struct exg_stop *stop, size_t *word)
{
	const struct exg_mappings *mappings = mappings_of(code, stop->sample.image);

	while (*word + 1 < EXG_STACK_WORDS) {
		uint64_t address;

		memcpy(&address, stop->stack + *word, sizeof address);
		*word += 2;

		const struct exg_vma *mapping = exg_mapping_at(mappings, address);

		if (mapping && mapping->executable && follows_call(stop->sample.thread, address))
			return address;
	}
	return 0;
}

const struct exg_module *exg_module_at(const struct exg_code_map *code, size_t location)
{
	return &code->modules.items[code->locations.items[location].module];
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

/* gcc gives a lambda's body no more of a name. The stubs that lead to libraries have none, and lie
 * behind _init, which has no size. */
static const char *plain_name(const char *symbol)
{
	return exg_equal(symbol, "operator()") ? "lambda"
	       : exg_equal(symbol, "_init")    ? "PLT"
	                                       : symbol;
}

static void take_frame(const struct exg_source_frame *frame, void *context)
{
	struct frame_search *search = context;
	struct exg_source_line *source = search->source;

	source->depth++;
	exg_buffer_clear(&source->symbol);
	if (*frame->symbol) {
		exg_function_name(plain_name(frame->symbol), &source->symbol);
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

/* Even a stripped file lists where its functions begin, for unwinding: .eh_frame_hdr has three
 * words, the last a count, and then a sorted pair for each function. Returns 0 without such a
 * table. */
static uint64_t function_start(const char *path, uint64_t address)
{
	enum { USUAL_ENCODINGS = 0x3b031b01 };
	const int file = open(path, O_RDONLY | O_CLOEXEC);
	Elf64_Ehdr header = {0};
	Elf64_Phdr segment = {0};
	int32_t words[3] = {0}, start;
	uint64_t best = 0;

	if (file < 0)
		return 0;
	for (size_t i = 0; pread(file, &header, sizeof header, 0) > 0 && i < header.e_phnum &&
	                   segment.p_type != PT_GNU_EH_FRAME;)
		if (pread(file, &segment, sizeof segment,
		          (off_t)(header.e_phoff + i++ * sizeof segment)) < 0)
			break;
	if (pread(file, words, sizeof words, (off_t)segment.p_offset) > 0 &&
	    words[0] == USUAL_ENCODINGS)
		for (int64_t low = 0, high = words[2], middle; low < high;) {
			middle = (low + high) / 2;
			if (pread(file, &start, sizeof start,
			          (off_t)(segment.p_offset + sizeof words) + 8 * middle) > 0 &&
			    segment.p_vaddr + (uint64_t)start <= address) {
				best = segment.p_vaddr + (uint64_t)start;
				low = middle + 1;
			} else {
				high = middle;
			}
		}
	close(file);
	return best;
}

const struct exg_source_line *exg_code_source(struct exg_code_map *code, size_t location)
{
	struct exg_location *at = &code->locations.items[location];
	const char *path = code->modules.items[at->module].path;

	if (at->source)
		return at->source;
	at->source = exg_alloc(1, sizeof *at->source);
	at->source->is_wanted = !code->wanted;
	if (*path == '/')
		exg_symbolize(path, at->linked, take_frame,
		              &(struct frame_search){.source = at->source, .wanted = code->wanted});
	at->source->is_named = at->source->symbol.length;
	if (!at->source->is_named && *path == '/')
		exg_buffer_printf(&at->source->symbol, "%s@0x%" PRIx64, basename(path),
		                  function_start(path, at->linked));
	else if (!at->source->is_named)
		exg_buffer_puts(&at->source->symbol, path);
	return at->source;
}

void exg_name_data(pid_t thread, uint64_t address, struct exg_buffer *name)
{
	EXG_SCOPED(mappings) mappings = {0};

	exg_mappings_read(&mappings, thread, "maps");

	const struct exg_vma *mapping = exg_mapping_at(&mappings, address);

	/* A file's zeroed data lies in plain memory, right after it. */
	if (mapping && !*mapping->path && mapping > mappings.items &&
	    mapping[-1].end == mapping->address)
		mapping--;
	if (mapping && *mapping->path == '/')
		exg_symbolize_data(mapping->path, address - mapping->bias, name);
}
