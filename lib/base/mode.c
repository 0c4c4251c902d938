#include "base/base.h"

/* The first three stand in the order of enum exg_mode. */
static const struct {
	const char *name;
	enum exg_mode mode;
} spellings[] = {
	{"latency", EXG_LATENCY},
	{"inverse_throughput", EXG_INVERSE_THROUGHPUT},
	{"uops", EXG_UOPS},
	{"throughput", EXG_INVERSE_THROUGHPUT},
	{"inverse-throughput", EXG_INVERSE_THROUGHPUT},
};

const char *exg_mode_name(enum exg_mode mode)
{
	return spellings[mode].name;
}

bool exg_mode_parse(const char *name, enum exg_mode *mode, struct exg_error *error)
{
	struct exg_suggestions nearest = {.typed = name};

	EXG_EACH_OF (spelling, spellings) {
		if (exg_equal_nocase(name, spelling->name)) {
			*mode = spelling->mode;
			return true;
		}
	}
	for (size_t i = 0; i < EXG_COUNT(spellings); i++)
		exg_suggest(&nearest, spellings[i].name);
	return exg_fail(error, "unknown mode '%.80s'%s", name,
	                nearest.count ? exg_suggestions_text(&nearest)
	                              : "; use latency, inverse_throughput or uops");
}

bool exg_modes_parse(const char *list, unsigned *modes, struct exg_error *error)
{
	EXG_AUTOFREE char *copy = exg_strdup(list);
	enum exg_mode mode = EXG_LATENCY;

	for (char *rest = copy; rest; *modes |= 1u << mode)
		if (!exg_mode_parse(exg_trim(strsep(&rest, ",")), &mode, error))
			return false;
	return true;
}
