#include "measure/result.h"

#include "measure/thresholds.h"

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

bool exg_result_add_speed(struct exg_result *result, double speed)
{
	double *range = result->range;

	if (fabs(speed - result->value) <= EXG_RANGE_EFFECT * result->value)
		return false;
	if (range[1] == 0)
		range[0] = range[1] = result->value;
	range[0] = fmin(range[0], speed);
	range[1] = fmax(range[1], speed);
	return true;
}

int exg_decimals_for(double value)
{
	return value < 0.95 ? 3 : 2;
}
