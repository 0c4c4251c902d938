#include "gen/draft.h"

#include <fnmatch.h>

#define HEADER "# EXG-SNIPPET opcode=%s mode=%s"

static void put_field(struct exg_buffer *text, const char *key, const char *value)
{
	if (value && *value)
		exg_buffer_printf(text, strchr(value, ' ') ? " %s=\"%s\"" : " %s=%s", key, value);
}

static bool is_wanted(const struct exg_output *output, const char *config)
{
	return !output->config_pattern || fnmatch(output->config_pattern, config, 0) == 0;
}

static void put_general_registers(struct exg_buffer *text, const struct exg_draft *draft)
{
	for (unsigned index = 0; index < EXG_FILE_SIZE; index++)
		if (draft->defined[EXG_FILE_GENERAL] >> index & 1)
			exg_buffer_printf(
				text, "# LLVM-EXEGESIS-DEFREG %s %" PRIx64 "\n",
				exg_register_name(exg_register_part(EXG_FILE_GENERAL, index, 64)),
				draft->values[EXG_FILE_GENERAL][index]);
}

/* One line for each value, with all the registers that hold it. */
static void put_fills(struct exg_buffer *text, const struct exg_draft *draft, enum exg_file file,
                      unsigned bits)
{
	for (uint32_t left = draft->defined[file]; left;) {
		uint64_t value = draft->values[file][__builtin_ctz(left)];
		bool repeats = value >> 32 == (uint32_t)value;

		exg_buffer_printf(text, "# EXG-FILL %0*" PRIx64, repeats ? 8 : 16,
		                  repeats ? value >> 32 : value);
		for (unsigned index = 0; index < EXG_FILE_SIZE; index++) {
			if (left >> index & 1 && draft->values[file][index] == value) {
				exg_buffer_put_item(
					text, " ",
					exg_register_name(exg_register_part(file, index, bits)));
				left &= ~(1u << index);
			}
		}
		exg_buffer_putc(text, '\n');
	}
}

static void put_snippet(struct exg_output *output, const struct exg_draft *draft,
                        const char *variant, const char *config)
{
	struct exg_buffer *text = output->text;
	EXG_SCOPED(buffer) needs = {0};

	for (size_t i = 0; i < draft->subject->needs.count; i++)
		exg_buffer_put_item(&needs, " ", draft->subject->needs.names[i]);
	exg_buffer_printf(text, HEADER, draft->subject->opcode->info.name,
	                  exg_mode_name(draft->mode));
	put_field(text, "config", config);
	put_field(text, "src", draft->src);
	put_field(text, "dst", draft->dst);
	put_field(text, "variant", variant);
	exg_buffer_printf(text, " count=%u", draft->count);
	if (draft->breakers)
		exg_buffer_printf(text, " breakers=%u", draft->breakers);
	put_field(text, "bound", draft->upper ? "upper" : NULL);
	put_field(text, "needs", exg_buffer_text(&needs));
	put_field(text, "note", draft->note);
	exg_buffer_putc(text, '\n');

	put_general_registers(text, draft);
	put_fills(text, draft, EXG_FILE_VECTOR, 128);
	put_fills(text, draft, EXG_FILE_MASK, 64);
	put_fills(text, draft, EXG_FILE_MMX, 64);
	exg_buffer_puts(text, exg_buffer_text(&draft->annotations));
	for (size_t i = 0; i < EXG_MAX_HELPERS && draft->helpers[i].helper; i++)
		exg_buffer_printf(text, "# EXG-HELPER %s links=2 times=%u: %s\n",
		                  draft->helpers[i].helper->kind, draft->helpers[i].times,
		                  draft->helpers[i].helper->loop);
	if (draft->cut.length)
		exg_buffer_printf(text, "# EXG-CUT %s\n", draft->cut.data);
	if (draft->rest.length && !draft->upper && draft->mode != EXG_UOPS)
		exg_buffer_printf(text, "# EXG-REST %s\n", draft->rest.data);
	exg_buffer_puts(text, exg_buffer_text(&draft->body));
	exg_buffer_putc(text, '\n');
}

void exg_output_draft(struct exg_output *output, struct exg_draft *draft)
{
	const char *const words[] = {draft->variant->word, draft->variant->shape.word,
	                             draft->more_words};
	EXG_SCOPED(buffer) variant = {0}, config = {0};

	if (*draft->src)
		exg_buffer_printf(&config, "%s->%s", draft->src, draft->dst);
	EXG_EACH_OF (word, words)
		if (*word && **word) {
			exg_buffer_put_item(&variant, " ", *word);
			exg_buffer_put_item(&config, " ", *word);
		}
	output->drafted += !draft->impossible;
	if (!draft->impossible && is_wanted(output, exg_buffer_text(&config)))
		put_snippet(output, draft, exg_buffer_text(&variant), exg_buffer_text(&config));
	exg_buffer_free(&draft->annotations);
	exg_buffer_free(&draft->body);
	exg_buffer_free(&draft->cut);
	exg_buffer_free(&draft->rest);
}

void exg_output_skipped(struct exg_output *output, const char *opcode, enum exg_mode mode,
                        const char *reason)
{
	if (is_wanted(output, ""))
		exg_buffer_printf(output->text, HEADER " status=skipped reason=\"%s\"\n\n", opcode,
		                  exg_mode_name(mode), reason);
}
