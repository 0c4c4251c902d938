/* Builds a script, and writes it as text. */
#include "pipeline/pipeline.h"

void exg_script_add(struct exg_script *script, struct exg_pipeline pipeline)
{
	*EXG_PUSH(script) = pipeline;
}

static void add_words(struct exg_command *command, va_list words)
{
	for (const char *word; (word = va_arg(words, const char *));)
		*EXG_PUSH(command) = word;
}

void exg_script_command(struct exg_script *script, ...)
{
	va_list words;

	va_start(words, script);
	add_words(EXG_PUSH(&script->items[script->count - 1]), words);
	va_end(words);
}

void exg_script_words(struct exg_script *script, ...)
{
	const struct exg_pipeline *pipeline = &script->items[script->count - 1];
	va_list words;

	va_start(words, script);
	add_words(&pipeline->items[pipeline->count - 1], words);
	va_end(words);
}

void exg_script_option(struct exg_script *script, const char *option, const char *value)
{
	if (value)
		exg_script_words(script, option, value, NULL);
}

void exg_shell_quote(const char *word, struct exg_buffer *out)
{
	bool plain = *word;

	for (const char *at = word; *at; at++)
		plain &= isalnum((unsigned char)*at) || strchr("-_./:,=+@%", *at);
	if (plain) {
		exg_buffer_puts(out, word);
		return;
	}
	exg_buffer_putc(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			exg_buffer_puts(out, "'\\'");
		exg_buffer_putc(out, *word);
	}
	exg_buffer_putc(out, '\'');
}

static void write_words(const struct exg_command *command, const char *gap, struct exg_buffer *out)
{
	for (size_t i = 0; i < command->count; i++) {
		exg_buffer_puts(out, i ? gap : "");
		exg_shell_quote(command->items[i], out);
	}
}

static void write_inputs(const char *names, struct exg_buffer *out)
{
	exg_buffer_puts(out, "printf '%s\\n'");
	for (int length; (length = (int)strcspn(names, " ")); names += length + !!names[length])
		exg_buffer_printf(out, " \"$%.*s\"", length, names);
}

static void write_pipeline(const struct exg_pipeline *pipeline, struct exg_buffer *out)
{
	if (pipeline->kept_as)
		exg_buffer_printf(out, "%s=$(", pipeline->kept_as);
	if (pipeline->inputs)
		write_inputs(pipeline->inputs, out);
	for (size_t i = 0; i < pipeline->count; i++) {
		exg_buffer_puts(out, i || pipeline->inputs ? " | " : "");
		write_words(&pipeline->items[i], " ", out);
	}
	if (pipeline->kept_as)
		exg_buffer_putc(out, ')');
	if (pipeline->may_fail)
		exg_buffer_printf(out, "; [ -n \"$%s\" ]", pipeline->kept_as);
	if (pipeline->appends) {
		exg_buffer_puts(out, " >>");
		exg_shell_quote(pipeline->appends, out);
	}
}

void exg_script_write(const struct exg_script *script, struct exg_buffer *out)
{
	for (size_t i = 0; i < script->count; i++) {
		exg_buffer_puts(out, i ? " &&\n" : "");
		write_pipeline(&script->items[i], out);
	}
	if (script->saved_file) {
		exg_buffer_puts(out, " &&\n(umask 077; ");
		write_inputs(script->saved_output, out);
		exg_buffer_puts(out, " >");
		exg_shell_quote(script->saved_file, out);
		exg_buffer_putc(out, ')');
	}
	if (script->epilogue.count) {
		exg_buffer_puts(out, " &&\nprintf '%s\\n' ");
		write_words(&script->epilogue, " \\\n  ", out);
	}
	exg_buffer_putc(out, '\n');
}
