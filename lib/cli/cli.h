/* cli.h: what every tool's main does. Only bin/ includes it, since these functions exit. */
#ifndef EXG_CLI_CLI_H
#define EXG_CLI_CLI_H

#include <getopt.h>

#include "base/base.h"

enum { EXG_EXIT_FAILURE = 1, EXG_EXIT_USAGE = 2, EXG_EXIT_DISAGREEMENT = 3 };

struct exg_tool {
	const char *name;
	/* "usage:", what the tool does, its options and "example:", laid out as in any tool of
	 * bin/ and held by tests/conventions.bats. It leaves out --help and --version. */
	const char *help;
	const char *short_options;         /* as for getopt, without h */
	const struct option *long_options; /* without --help and --version; ends with zeros */
};

/* Call first: names the tool in messages and buffers stdout. */
void exg_cli_start(const struct exg_tool *tool);
/* getopt_long that deals with --help, --version and every mistake itself. */
int exg_cli_option(int argc, char *argv[]);
/* Closes stdout and returns status; a failed write ends the tool instead. */
int exg_cli_finish(int status);

/* An option's argument, or a usage error that names the option and the value. */
uint64_t exg_cli_unsigned(const char *option, const char *text, uint64_t min, uint64_t max);
double exg_cli_double(const char *option, const char *text, double min, double max);
/* The index of text among the choices, which end with NULL; any letter case. */
unsigned exg_cli_choice(const char *option, const char *text, const char *const *choices);

void exg_warn(const char *format, ...) EXG_PRINTF(1, 2);
_Noreturn void exg_die(const char *format, ...) EXG_PRINTF(1, 2);
_Noreturn void exg_usage_error(const char *format, ...) EXG_PRINTF(1, 2);
/* Ends the tool if a write to stdout has failed. Call it once for each record. */
void exg_cli_check_output(void);
/* Whether the stream is a terminal that wants colour. */
bool exg_cli_colour(FILE *stream);

#endif
