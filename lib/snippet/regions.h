/* regions.h: the stretches of a source between LLVM-MCA-BEGIN and LLVM-MCA-END. */
#ifndef EXG_SNIPPET_REGIONS_H
#define EXG_SNIPPET_REGIONS_H

#include "snippet/source.h"

/* Holds the lines after `begin`, up to and with `end`. */
struct exg_region {
	const char *name; /* the source's own text; may be "" */
	size_t begin, end;
};

struct exg_regions {
	struct exg_region *items; /* in order of their beginnings */
	size_t count, capacity;
};

/* Replaces the list. Named regions may overlap; one left open runs to the end. */
bool exg_regions_find(const struct exg_source *source, struct exg_regions *regions,
                      struct exg_error *error);

#endif
