#include "capture/place.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "capture/mappings.h"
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

void exg_place_find(struct exg_code_place *place, pid_t thread, uint64_t head, uint64_t address,
                    const char *wanted)
{
	struct search search = {.place = place, .wanted = wanted};
	struct exg_mapped_file mapping;
	const char *holder = "code";

	place->is_wanted = !wanted;
	if (exg_mapping_at(thread, address, &mapping) && mapping.path[0] == '/') {
		const uint64_t linked = exg_mapping_linked_address(&mapping, address);

		exg_symbolize(mapping.path, linked, take_frame, &search);
		holder = place->function.length ? place->function.data
		                                : strrchr(mapping.path, '/') + 1;
		head += linked - address;
	}
	exg_buffer_printf(&place->name, "%s@0x%" PRIx64, holder, head);
}

void exg_place_free(struct exg_code_place *place)
{
	exg_buffer_free(&place->name);
	exg_buffer_free(&place->function);
	exg_buffer_free(&place->source);
}
