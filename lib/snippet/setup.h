/* setup.h: what a snippet's annotations ask for. */
#ifndef EXG_SNIPPET_SETUP_H
#define EXG_SNIPPET_SETUP_H

#include "base/map.h"
#include "snippet/regions.h"
#include "snippet/values.h"

/* Instructions that an annotation carries; they are assembled with the snippet. */
struct exg_side_code {
	enum exg_annotation annotation; /* EXG_HELPER, EXG_CUT or EXG_REST */
	bool unit;                      /* this and the next two are a helper's */
	uint64_t links, times;
	const char *text; /* the source's own */
	struct exg_origin at;
};

struct exg_memory_block {
	size_t pattern, pattern_length; /* in the setup's patterns; none for random bytes */
	uint64_t size;
};

/* A zeroed setup asks for nothing. */
struct exg_snippet_setup {
	struct exg_initial_values registers;
	struct exg_buffer memory, address; /* as in the columns of those names */
	struct {
		struct exg_side_code *items;
		size_t count, capacity;
	} side_codes;
	struct {
		struct exg_memory_block *items;
		size_t count, capacity;
	} blocks;
	struct exg_map block_names;
	struct exg_buffer patterns, words;
};

void exg_snippet_setup_clear(struct exg_snippet_setup *setup);
void exg_snippet_setup_free(struct exg_snippet_setup *setup);

/* Adds the annotations that bear on a snippet whose last line is `last`: those in its own
 * region, which may be NULL, and those in no region. Of two that disagree, the nearest one
 * above that line wins. */
bool exg_snippet_setup_read(struct exg_snippet_setup *setup, const struct exg_source *source,
                            const struct exg_regions *regions, const struct exg_region *own,
                            size_t last, struct exg_error *error);

#endif
