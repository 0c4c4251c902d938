#include "base/base.h"

/* Messages quote users' text, which must neither break the line nor drive the terminal. */
static void blank_control_characters(char *text)
{
	for (; *text; text++)
		if ((unsigned char)*text < ' ' || *text == 0x7f)
			*text = ' ';
}

bool exg_fail(struct exg_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->text, sizeof error->text, format, args);
	va_end(args);
	blank_control_characters(error->text);
	return false;
}

bool exg_fail_at(struct exg_error *error, struct exg_origin at, const char *format, ...)
{
	char cause[sizeof error->text];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof cause, format, args);
	va_end(args);
	if (at.line == 0)
		return exg_fail(error, "%s: %s", at.file, cause);
	return exg_fail(error, "%s:%lu: %s", at.file, at.line, cause);
}

bool exg_locate(struct exg_error *error, struct exg_origin at)
{
	return exg_fail_at(error, at, "%s", error->text);
}

bool exg_prefix(struct exg_error *error, const char *context)
{
	return exg_locate(error, (struct exg_origin){context, 0});
}

static void (*warning_handler)(const char *text);

void exg_on_warning(void (*handler)(const char *text))
{
	warning_handler = handler;
}

void exg_warnf(const char *format, ...)
{
	struct exg_error warning;
	va_list args;

	va_start(args, format);
	vsnprintf(warning.text, sizeof warning.text, format, args);
	va_end(args);
	blank_control_characters(warning.text);
	if (warning_handler)
		warning_handler(warning.text);
}

void exg_warn_at(struct exg_origin at, const char *text)
{
	struct exg_error warning;

	exg_fail_at(&warning, at, "%s", text);
	exg_warnf("%s", warning.text);
}
