#include "base/warning.h"

static void (*warning_handler)(const char *text);

void exg_on_warning(void (*handler)(const char *text))
{
	warning_handler = handler;
}

void exg_warn_at(struct exg_origin at, const char *text)
{
	struct exg_error warning;

	exg_fail_at(&warning, at, "%s", text);
	if (warning_handler)
		warning_handler(warning.text);
}
