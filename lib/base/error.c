#include "base/base.h"

/* Messages quote users' text, which must neither break the line nor drive the terminal. */
EXG_PRINTF(2, 0) static void write_text(struct exg_error *error, const char *format, va_list args)
{
	vsnprintf(error->text, sizeof error->text, format, args);
	for (char *c = error->text; *c; c++)
		if (iscntrl((unsigned char)*c))
			*c = ' ';
}

bool exg_fail(struct exg_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_text(error, format, args);
	va_end(args);
	return false;
}

bool exg_fail_at(struct exg_error *error, struct exg_origin at, const char *format, ...)
{
	struct exg_error cause;
	va_list args;

	va_start(args, format);
	write_text(&cause, format, args);
	va_end(args);
	return exg_fail(error, "%s%s%.0lu: %s", at.file, at.line ? ":" : "", at.line, cause.text);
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

void exg_warn(const char *format, ...)
{
	struct exg_error warning;
	va_list args;

	va_start(args, format);
	write_text(&warning, format, args);
	va_end(args);
	if (warning_handler)
		warning_handler(warning.text);
}

void exg_warn_at(struct exg_origin at, const char *text)
{
	struct exg_error warning;

	exg_fail_at(&warning, at, "%s", text);
	exg_warn("%s", warning.text);
}
