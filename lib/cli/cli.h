/* cli.h: what every tool's main does. Only bin/ includes it, since these functions exit.
 *
 *	static const char help[] = "usage: exg-foo [options] [file ...]\n"
 *	                           "Counts the rows.\n\n"
 *	                           "  -n, --top N  at most N of them\n\n"
 *	                           "example:\n  exg-foo sweep.tsv\n";
 *
 *	exg_cli_start(help, argc, argv);
 *	top = exg_option_unsigned("--top", 10, 1, UINT32_MAX);      the files follow at argv[optind]
 *	return exg_cli_finish(0);
 */
#ifndef EXG_CLI_CLI_H
#define EXG_CLI_CLI_H

#include <getopt.h>

#include "base/base.h"

enum { EXG_EXIT_FAILURE = 1, EXG_EXIT_USAGE = 2, EXG_EXIT_DISAGREEMENT = 3 };

/* options.c. Call this first. The help text declares the tool's name and its options, but for
 * --help and --version; tests/conventions.bats holds it to its layout. If its usage has
 * "-- command", options end at the first operand, since that program has its own. */
void exg_cli_start(const char *help, int argc, char *argv[]);

/* Its last value; "" for an option that takes none, and NULL if it was not given. */
char *exg_option(const char *name);
/* All its values, in order; they last. */
char **exg_option_values(const char *name, size_t *count);
/* The same, joined by commas; NULL if there are none. */
const char *exg_option_list(const char *name);
/* The option at that place among all that were given, and its value; NULL past the last. */
const char *exg_option_at(size_t place, const char **value);

/* Each gives `usual` for an option that was not given, and refuses a bad value by name. */
uint64_t exg_option_unsigned(const char *name, uint64_t usual, uint64_t min, uint64_t max);
double exg_option_double(const char *name, double usual, double min, double max);
/* The value's place among the choices, such as "att intel"; any letter case. */
unsigned exg_option_choice(const char *name, unsigned usual, const char *choices);
/* --mode: a set as exg_modes_parse gives it, or 0; and the name of one mode, or NULL. */
unsigned exg_option_modes(void);
const char *exg_option_mode(void);

/* cli.c: messages and output. */

extern const char *exg_tool_name;

_Noreturn void exg_die(const char *format, ...) EXG_PRINTF(1, 2);
_Noreturn void exg_usage_error(const char *format, ...) EXG_PRINTF(1, 2);
/* Each ends the tool with the error after a failure. The second gives false at the input's end. */
void exg_or_die(bool succeeded, const struct exg_error *error);
bool exg_read_or_die(enum exg_read result, const struct exg_error *error);
/* Ends the tool if a write to stdout has failed. Call it once for each record. */
void exg_cli_check_output(void);
/* Closes stdout and returns status; a failed write ends the tool instead. */
int exg_cli_finish(int status);
/* Whether the stream is a terminal that wants colour. */
bool exg_cli_colour(FILE *stream);

/* progress.c: one line on a terminal, rewritten as long work goes on. */

struct exg_progress {
	bool wanted, visible;
	double started, shown_at; /* in seconds */
};

/* It is wanted when stderr is a terminal. */
struct exg_progress exg_progress_start(double now);
/* `left` is 0 when unknown. Shows nothing in the first moments, and little more often than a
 * person can read. */
void exg_progress_show(struct exg_progress *progress, double now, uint64_t done, uint64_t left);
/* Call it instead of exg_progress_show for as long as a passing state lasts, such as a wait. */
void exg_progress_say(struct exg_progress *progress, double now, const char *text);
/* Call it before anything else is written to the terminal. */
void exg_progress_clear(struct exg_progress *progress);
/* "1200 of 4800 rows, 600/s, 0:06 left", or "1200 rows, 600/s" */
void exg_progress_text(char *text, size_t size, double seconds, uint64_t done, uint64_t left);

#endif
