#include "capture/place.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "capture/process.h"
#include "llvm/object_names.h"
#include "llvm/symbolizer.h"

/* An iterator inlined from these says less about a loop than the line that uses it. */
static const char *const library_sources[] = {"/usr/include/", "/usr/lib/", "/usr/bin/../",
                                              "/rustc/"};

struct search {
	struct exg_code_place *place;
	const char *wanted;
	bool has_own_source;
};

static void take_frame(const struct exg_source_frame *frame, void *context)
{
	struct search *search = context;
	struct exg_code_place *place = search->place;

	exg_buffer_clear(&place->function);
	if (*frame->symbol) {
		exg_function_name(frame->symbol, &place->function);
		place->is_wanted |=
			search->wanted && exg_function_is(frame->symbol, search->wanted);
	}
	if (search->has_own_source || !frame->line)
		return;
	exg_buffer_clear(&place->source);
	exg_buffer_printf(&place->source, "%s:%u", frame->file, frame->line);
	search->has_own_source = true;
	for (size_t i = 0; i < EXG_COUNT(library_sources); i++)
		search->has_own_source &= !exg_starts_with(frame->file, library_sources[i]);
}

static uint64_t linked_address(const struct exg_mapping *mapping, uint64_t address)
{
	const uint64_t offset = address - mapping->address + mapping->offset;
	const int file = mapping->path[0] == '/' ? open(mapping->path, O_RDONLY | O_CLOEXEC) : -1;
	Elf64_Ehdr header;
	Elf64_Phdr segment;

	if (file < 0)
		return address;
	if (pread(file, &header, sizeof header, 0) != sizeof header ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
		header.e_phnum = 0;
	for (size_t i = 0; i < header.e_phnum; i++)
		if (pread(file, &segment, sizeof segment,
		          (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
		    segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			address = segment.p_vaddr + (offset - segment.p_offset);
	close(file);
	return address;
}

void exg_place_find(struct exg_code_place *place, pid_t thread, uint64_t head, uint64_t address,
                    const char *wanted)
{
	struct search search = {.place = place, .wanted = wanted};
	struct exg_mappings mappings = {0};
	const char *holder = "code";

	place->is_wanted = !wanted;
	exg_mappings_read(&mappings, thread, "maps");

	const struct exg_mapping *mapping = exg_mapping_at(&mappings, address);

	if (mapping && mapping->path[0] == '/') {
		const uint64_t linked = linked_address(mapping, address);

		exg_symbolize(mapping->path, linked, take_frame, &search);
		holder = place->function.length ? place->function.data
		                                : strrchr(mapping->path, '/') + 1;
		head += linked - address;
	}
	exg_buffer_printf(&place->name, "%s@0x%" PRIx64, holder, head);
	exg_mappings_free(&mappings);
}

void exg_place_free(struct exg_code_place *place)
{
	exg_buffer_free(&place->name);
	exg_buffer_free(&place->function);
	exg_buffer_free(&place->source);
}
