#include "snippet/snippet.h"

#define STILL_OPEN SIZE_MAX

/* With no name to go by, the only open region answers. */
static struct exg_region *find_open(struct exg_regions *regions, const char *name, bool or_only)
{
	struct exg_region *last = NULL;
	size_t open = 0;

	EXG_EACH (region, regions) {
		if (region->end != STILL_OPEN)
			continue;
		last = region;
		open++;
		if (exg_equal(last->name, name))
			return last;
	}
	return or_only && open == 1 ? last : NULL;
}

static bool mark(const struct exg_source *source, size_t line, struct exg_regions *regions,
                 struct exg_error *error)
{
	const char *name = exg_source_arguments(source, line);
	struct exg_origin at = exg_source_origin(source, line);
	bool begins = source->items[line].annotation == EXG_REGION_BEGIN;
	struct exg_region *open = find_open(regions, name, !begins && !*name);

	if (begins && open)
		return exg_fail_at(error, at,
		                   "the region begun on line %lu is still open; "
		                   "end it, or give the two different names",
		                   exg_source_origin(source, open->begin).line);
	if (!begins && !open)
		return exg_fail_at(error, at,
		                   "this end%s%.80s matches no open region; "
		                   "begin one above, or give it that region's name",
		                   *name ? " of " : "", name);
	if (begins)
		*EXG_PUSH(regions) = (struct exg_region){name, line, STILL_OPEN, false};
	else
		open->end = line;
	return true;
}

bool exg_regions_find(const struct exg_source *source, bool lenient, struct exg_regions *regions,
                      struct exg_error *error)
{
	regions->count = 0;
	for (size_t i = 0; i < source->annotated.count; i++) {
		size_t line = source->annotated.items[i];
		enum exg_annotation annotation = source->items[line].annotation;

		if (lenient && annotation == EXG_REGION_END && regions->count == 0)
			*EXG_PUSH(regions) = (struct exg_region){"", 0, line, true};
		else if ((annotation == EXG_REGION_BEGIN || annotation == EXG_REGION_END) &&
		         !mark(source, line, regions, error))
			return false;
	}
	return true;
}
