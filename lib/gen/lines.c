#include "gen/lines.h"

#include "x86/exact.h"
#include "llvm/assembler.h"

bool exg_line_write(struct exg_target *target, const struct exg_inst *inst, struct exg_buffer *out)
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
