/* A damaged object gives rows or a message, and never a crash or a row that cannot be run. */
#include "asm/assemble.h"
#include "check.h"
#include "job/columns.h"
#include "llvm/assembler.h"

static const char source[] = ".globl f; .type f, @function\n"
			     "f: movss one(%rip), %xmm1; leaq table(%rip), %rcx\n"
			     "movq outside@GOTPCREL(%rip), %r8\n"
			     "1: mulss %xmm1, %xmm0; addq (%rcx,%rdx,8), %rax; addl (%r8), %eax\n"
			     "addl one(%rip), %eax; call g; decl %ebx; jnz 1b; ret\n"
			     ".section .text.g, \"ax\"; .type g, @function\n"
			     "g: js 2f; ret; 2: call abort\n"
			     ".section .rodata; one: .float 1; table: .quad one, g\n";

/* The rows that have code, or -1 for a file that is refused. */
static int encode(struct exg_target *target, const struct exg_buffer *object, bool blocks)
{
	struct exg_assembler *assembler = exg_assembler_open_input(
		target, (struct exg_assembler_options){EXG_SYNTAX_AUTO, .blocks = blocks},
		exg_input_from_memory("f.o", object->data, object->length));
	struct exg_code code = {0};
	struct exg_error error;
	enum exg_read result;
	int rows = 0;

	while ((result = exg_assembler_next(assembler, &error)) == EXG_READ_OK) {
		const struct exg_row *row = exg_assembler_encode(assembler).row;

		if (!exg_equal(exg_row_get(row, EXG_COL_STATUS), "ok"))
			continue;
		CHECK(exg_hex_read(&code, "hex", exg_row_get(row, EXG_COL_HEX), &error));
		CHECK(exg_fixups_read(&code, exg_row_get(row, EXG_COL_FIXUPS), &error));
		rows++;
	}
	CHECK(result == EXG_READ_END || exg_starts_with(error.text, "f.o:"));
	exg_code_free(&code);
	exg_assembler_close(assembler);
	return result == EXG_READ_END ? rows : -1;
}

static void damage_anywhere_is_survived(void)
{
	struct exg_error error;
	struct exg_target *target = exg_target_open("znver3", NULL, &error);
	struct exg_buffer text = {0}, damaged = {0};
	struct exg_assembly whole = {0};
	unsigned refused = 0, read = 0;
	uint64_t seed = 5;

	exg_buffer_puts(&text, source);
	exg_text_assemble(target, &text, false, &whole);
	CHECK(encode(target, &whole.object, false) == 1);
	for (unsigned i = 0; i < 3000; i++) {
		exg_buffer_clear(&damaged);
		exg_buffer_add(&damaged, whole.object.data, whole.object.length);
		/* Past the four bytes that say ELF. */
		for (unsigned n = 0; n < 4; n++)
			damaged.data[4 + random_below(&seed, damaged.length - 4)] =
				(char)random_below(&seed, n % 2 ? 256 : 8);
		*(encode(target, &damaged, i % 4 == 0) < 0 ? &refused : &read) += 1;
	}
	CHECK(refused > 300 && read > 300);
	exg_assembly_free(&whole);
	exg_buffer_free(&text);
	exg_buffer_free(&damaged);
	exg_target_close(target);
}

int main(void)
{
	RUN(damage_anywhere_is_survived);
	return finish();
}
