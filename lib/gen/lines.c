#include "gen/lines.h"

#include "base/alloc.h"
#include "base/map.h"
#include "x86/exact.h"
#include "llvm/assembler.h"

static bool compose(struct exg_target *target, const struct exg_inst *inst, struct exg_buffer *out)
{
	static struct exg_buffer bytes;
	size_t start = out->length;
	struct exg_inst parsed;

	exg_buffer_clear(&bytes);
	if (!exg_inst_encode(target, inst, &bytes))
		return false;
	exg_inst_print(target, inst, out);
	if (exg_text_parses_as(target, out->data + start, inst)) {
		exg_buffer_putc(out, '\n');
		return true;
	}
	/* An assembler must accept the line, and some of what LLVM prints it does not. */
	if (!exg_text_parse(out->data + start, &parsed)) {
		exg_buffer_truncate(out, start);
		for (size_t i = 0; i < bytes.length; i++)
			exg_buffer_printf(out, "%s0x%02x", i ? ", " : ".byte ",
			                  (unsigned char)bytes.data[i]);
	}
	exg_buffer_puts(out, " # EXG-INST ");
	exg_exact_write(inst, out);
	exg_buffer_putc(out, '\n');
	return true;
}

/* An opcode's snippets repeat a few lines, and trying one on the parser takes microseconds. */
static struct {
	unsigned opcode;
	struct exg_map operands;
	struct exg_buffer texts;
	size_t *items, count, capacity; /* where each line starts in texts */
} known;

bool exg_line_write(struct exg_target *target, const struct exg_inst *inst, struct exg_buffer *out)
{
	int64_t operands[EXG_MAX_OPERANDS];
	size_t length = inst->operand_count * sizeof *operands, number;

	if (known.opcode != inst->opcode) {
		known.opcode = inst->opcode;
		known.count = 0;
		exg_map_free(&known.operands);
		exg_buffer_clear(&known.texts);
	}
	for (unsigned i = 0; i < inst->operand_count; i++)
		operands[i] = inst->operands[i].value;
	if (!exg_map_find(&known.operands, operands, length, &number)) {
		size_t start = known.texts.length;

		if (!compose(target, inst, &known.texts))
			return false;
		exg_buffer_putc(&known.texts, '\0');
		*EXG_PUSH(&known) = start;
		number = exg_map_add(&known.operands, operands, length);
	}
	exg_buffer_puts(out, known.texts.data + known.items[number]);
	return true;
}
