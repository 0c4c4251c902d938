/* pipeline.h: a few pipelines of exg's filters, run one after another, or written for a shell:
 *
 *	loops=$(exg-asm loop.s); [ -n "$loops" ] &&
 *	costs=$(printf '%s\n' "$loops" | exg-info --opcodes | exg-gen --opcode - | exg-asm) &&
 *	printf '%s\n' "$loops" "$costs" | exg-run | exg-info --explain
 *
 * No shell runs them here, since one would change the signals and the environment that a user's
 * program inherits, and would leave its stages running when it is killed. */
#ifndef EXG_PIPELINE_PIPELINE_H
#define EXG_PIPELINE_PIPELINE_H

#include <signal.h>

#include "base/base.h"

struct exg_command {
	const char **items; /* its words */
	size_t count, capacity;
};

struct exg_pipeline {
	struct exg_command *items;
	size_t count, capacity;

	const char *inputs;    /* names of kept outputs, with spaces between; NULL for stdin */
	const char *kept_as;   /* the name under which its output is kept, or NULL */
	const char *appends;   /* else the file that its output is added to, or NULL for stdout */
	bool may_fail;         /* the rest runs after a failure too, if there are rows to work on */
	bool hands_on_signals; /* its one command runs the user's program, which is to get them */
};

struct exg_script {
	struct exg_pipeline *items;
	size_t count, capacity;

	/* The output kept under this name replaces that file at the end; both may be NULL. */
	const char *saved_output, *saved_file;
	struct exg_command epilogue; /* lines that are printed after a success */
};

/* Starts the script's next pipeline. */
void exg_script_add(struct exg_script *script, struct exg_pipeline pipeline);
/* Each adds to the last pipeline, from a list of words that ends with NULL: a new command, or more
 * words for the last one. The words must outlive the script. */
void exg_script_command(struct exg_script *script, ...) __attribute__((sentinel));
void exg_script_words(struct exg_script *script, ...) __attribute__((sentinel));
/* Adds the option and its value to the last command, unless the value is NULL. */
void exg_script_option(struct exg_script *script, const char *option, const char *value);

/* Appends a word, or the script, so that any POSIX shell reads it back. */
void exg_shell_quote(const char *word, struct exg_buffer *out);
void exg_script_write(const struct exg_script *script, struct exg_buffer *out);

/* The signals that this process inherited as ignored. Ask before anything changes them. */
sigset_t exg_ignored_signals(void);
/* Returns the status of the last stage that failed, or 0; -1 with an error of its own. Stages are
 * looked for beside this program, then on PATH, and end when this process does, however it ends. */
int exg_script_run(const struct exg_script *script, const sigset_t *ignored,
                   struct exg_error *error);

#endif
