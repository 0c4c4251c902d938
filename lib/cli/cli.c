#include "cli/cli.h"

#include <unistd.h>

const char *exg_tool_name;

EXG_PRINTF(1, 0) static void say(const char *format, va_list args)
{
	char message[1024];

	vsnprintf(message, sizeof message, format, args);
	fprintf(stderr, "%s: %s\n", exg_tool_name, message);
}

void exg_die(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXG_EXIT_FAILURE);
}

void exg_usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	exit(EXG_EXIT_USAGE);
}

void exg_or_die(bool succeeded, const struct exg_error *error)
{
	if (!succeeded)
		exg_die("%s", error->text);
}

bool exg_read_or_die(enum exg_read result, const struct exg_error *error)
{
	exg_or_die(result != EXG_READ_FAILED, error);
	return result == EXG_READ_OK;
}

static _Noreturn void fail_to_write(void)
{
	if (errno != EPIPE)
		exg_warn("stdout: write failed: %s", strerror(errno));
	_exit(EXG_EXIT_FAILURE);
}

void exg_cli_check_output(void)
{
	if (ferror(stdout))
		fail_to_write();
}

int exg_cli_finish(int status)
{
	exg_cli_check_output();
	if (fclose(stdout) == EOF)
		fail_to_write();
	return status;
}

bool exg_cli_colour(FILE *stream)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fileno(stream)) && !(refusal && *refusal) &&
	       !(terminal && exg_equal(terminal, "dumb"));
}
