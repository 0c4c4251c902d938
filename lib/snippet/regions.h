/* regions.h: the stretches of a source between llvm-mca's or OSACA's comments. */
#ifndef EXG_SNIPPET_REGIONS_H
#define EXG_SNIPPET_REGIONS_H

#include "snippet/source.h"

/* Holds the lines after `begin`, up to and with `end`. */
struct exg_region {
	const char *name; /* the source's own text; may be "" */
	size_t begin, end;
	bool from_top; /* it has no beginning of its own, and holds line 0 too */
};

struct exg_regions {
	struct exg_region *items; /* in order of their beginnings */
	size_t count, capacity;
};

/* Replaces the list. Named regions may overlap; one left open runs to the end. If
 * `lenient`, an end with no region above it closes one that begins at the top. */
bool exg_regions_find(const struct exg_source *source, bool lenient, struct exg_regions *regions,
                      struct exg_error *error);

#endif
