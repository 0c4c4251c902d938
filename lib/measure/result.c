#include "measure/result.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void exg_result_doubt(struct exg_result *result, enum exg_outcome outcome)
{
	if (outcome > result->outcome)
		result->outcome = outcome;
}

bool exg_result_fail(struct exg_result *result, enum exg_outcome outcome, const char *format, ...)
{
	va_list args;

	result->outcome = outcome;
	va_start(args, format);
	vsnprintf(result->reason, sizeof result->reason, format, args);
	va_end(args);
	return false;
}

void exg_result_note(struct exg_result *result, const char *format, ...)
{
	char note[sizeof result->note];
	size_t used = strlen(result->note);
	va_list args;

	va_start(args, format);
	vsnprintf(note, sizeof note, format, args);
	va_end(args);
	if (snprintf(result->note + used, sizeof result->note - used, "%s%s", used ? "; " : "",
	             note) >= (int)(sizeof result->note - used))
		result->note[used] = '\0';
}
