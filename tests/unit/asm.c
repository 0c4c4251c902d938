/* The assembler's properties, over every opcode and over random machine code. */

#include "asm/assemble.h"
#include "base/layout.h"
#include "check.h"
#include "isa/names.h"
#include "llvm/assembler.h"

static struct exg_target *target;

static struct exg_assembler *open_text(const struct exg_buffer *text, bool hex)
{
	return exg_assembler_open_input(target,
	                                (struct exg_assembler_options){EXG_SYNTAX_AUTO, .hex = hex},
	                                exg_input_from_memory("test", text->data, text->length));
}

static const struct exg_row *next_row(struct exg_assembler *assembler)
{
	struct exg_error error;

	if (exg_assembler_next(assembler, &error) != EXG_READ_OK)
		return NULL;
	return exg_assembler_encode(assembler).row;
}

static bool parses_as(const char *line, const char *exact)
{
	struct exg_error error;
	struct exg_inst inst;

	CHECK(exg_exact_parse(exact, strlen(exact), &inst, &error) == EXG_EXACT_OK);
	return exg_text_parses_as(target, line, &inst);
}

static void text_parses_as_one_opcode_only(void)
{
	CHECK(parses_as("addl %ecx, %eax", "ADD32rr EAX EAX ECX"));
	CHECK(!parses_as("addl %ecx, %eax", "ADD32rr_REV EAX EAX ECX"));
	CHECK(!parses_as("addl %edx, %eax", "ADD32rr EAX EAX ECX"));
	CHECK(!parses_as("addl $1, %ecx", "ADD32ri ECX ECX i_0x1"));
	CHECK(parses_as("incl (%rdi)", "INC32m RDI i_0x1 %noreg i_0x0 %noreg"));
	CHECK(!parses_as("lock incl (%rdi)", "INC32m RDI i_0x1 %noreg i_0x0 %noreg"));
	CHECK(!parses_as("jmp 2", "JMP_1 i_0x2"));
}

static void odd_lines_leave_the_line_parser_as_it_was(void)
{
	static const char *const lines[] = {
		"",
		"top:",
		"top: nop",
		"one = 1",
		"addl $one, %eax",
		"nop; nop",
		"nop; .intel_syntax",
		"bogus",
		"/* open",
		"vpgatherdd %ymm0, (%rax,%ymm0), %ymm0",
	};
	struct exg_inst inst;

	for (size_t i = 0; i < EXG_COUNT(lines); i++) {
		CHECK(!exg_text_parse(lines[i], &inst));
		CHECK(parses_as("addl %ecx, %eax", "ADD32rr EAX EAX ECX"));
	}
}

/* Never rip, whose operands are moved, and have a test of their own. */
static struct exg_operand register_operand(uint64_t reg)
{
	bool is_rip = exg_ends_with(exg_register_name((unsigned)reg), "IP");

	return (struct exg_operand){EXG_OPERAND_REGISTER, is_rip ? 0 : (int64_t)reg};
}

static struct exg_operand random_operand(uint64_t *seed, const struct exg_opcode_info *info,
                                         unsigned at)
{
	static const int64_t numbers[] = {0,  1,   2,   3,  4,    8,         15,
	                                  31, 255, 256, -1, -129, INT32_MAX, INT64_MIN};
	int id = info->operands[at].register_class;

	if (random_below(seed, 40) == 0)
		return register_operand(random_below(seed, exg_register_count()));
	if (info->memory_operand >= 0 && at == (unsigned)info->memory_operand + EXG_MEM_SCALE)
		return (struct exg_operand){EXG_OPERAND_INTEGER, 1 << random_below(seed, 4)};
	if (id < 0)
		return (struct exg_operand){EXG_OPERAND_INTEGER,
		                            numbers[random_below(seed, EXG_COUNT(numbers))]};

	struct exg_register_class class = exg_register_class(id);

	if (info->operands[at].role == EXG_ROLE_MEMORY && random_below(seed, 4) == 0)
		return register_operand(0);
	return register_operand(class.members[random_below(seed, class.count)]);
}

/* Writes a snippet, and the hex that it must give, or nothing when it must be an error. */
static void write_random_exact(uint64_t *seed, unsigned opcode, struct exg_buffer *text,
                               struct exg_buffer *wanted)
{
	struct exg_buffer bytes = {0};
	struct exg_opcode_info info;

	exg_opcode_describe(opcode, &info);

	struct exg_inst inst = {.opcode = opcode, .operand_count = info.operand_count};

	for (unsigned i = 0; i < info.operand_count; i++)
		inst.operands[i] = info.operands[i].tied_to >= 0
		                           ? inst.operands[info.operands[i].tied_to]
		                           : random_operand(seed, &info, i);
	exg_inst_encode(target, &inst, &bytes);
	exg_buffer_printf(text, "# EXG-SNIPPET opcode=%s\n.byte ", info.name);
	for (size_t i = 0; i < bytes.length; i++)
		exg_buffer_printf(text, "%s%u", i ? ", " : "", (unsigned char)bytes.data[i]);
	exg_buffer_puts(text, " # EXG-INST ");
	exg_exact_write(&inst, text);
	exg_buffer_putc(text, '\n');
	exg_buffer_put_hex(wanted, bytes.data, bytes.length);
	exg_buffer_putc(wanted, '\0');
	exg_buffer_free(&bytes);
}

static void any_exact_instruction_is_encoded_or_refused(void)
{
	struct exg_buffer text = {0}, wanted = {0};
	uint64_t seed = 1;
	unsigned encoded = 0;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode++)
		write_random_exact(&seed, opcode, &text, &wanted);

	struct exg_assembler *assembler = open_text(&text, false);

	for (const char *hex = wanted.data; hex < wanted.data + wanted.length;
	     hex += strlen(hex) + 1) {
		const struct exg_row *row = next_row(assembler);

		if (!CHECK(row))
			break;
		CHECK_TEXT(exg_row_get(row, EXG_COL_HEX), hex);
		CHECK_TEXT(exg_row_get(row, EXG_COL_STATUS), *hex ? "ok" : "error");
		encoded += *hex != '\0';
	}
	CHECK(encoded > exg_opcode_count() / 2 && encoded < exg_opcode_count());
	exg_assembler_close(assembler);
	exg_buffer_free(&text);
	exg_buffer_free(&wanted);
}

/* Applies the row's one fix-up, as if the code stood at address 0, and decodes the result. */
static void check_fixup(const struct exg_row *row, unsigned char *bytes, size_t size,
                        unsigned operand)
{
	char *end;
	size_t offset = strtoul(exg_row_get(row, EXG_COL_FIXUPS), &end, 10);
	struct exg_inst inst;

	if (!CHECK(exg_starts_with(end, ":4:rel:") && offset + 4 <= size))
		return;

	uint32_t field = (uint32_t)(strtoul(end + strlen(":4:rel:"), NULL, 16) - offset);

	memcpy(bytes + offset, &field, sizeof field);
	CHECK(exg_inst_decode(target, bytes, size, &inst, NULL) == size);

	uint64_t address = size + (uint64_t)inst.operands[operand].value;

	CHECK(address - EXG_DATA_ADDRESS < EXG_DATA_SIZE && address % 64 == 0);
}

static void every_rip_relative_operand_lands_in_the_data_area(void)
{
	static const char *const starts[] = {
		"", "\x0f", "\x66", "\x48", "\x66\x0f\x3a", "\xc5\xf9", "\x62\xf1\x7c\x48"};
	uint64_t seed = 2;
	unsigned checked = 0;

	for (unsigned i = 0; i < 4000; i++) {
		const char *start = starts[random_below(&seed, EXG_COUNT(starts))];
		unsigned char bytes[EXG_MAX_INST_BYTES];
		struct exg_buffer text = {0};
		struct exg_opcode_info info;
		struct exg_inst inst;

		for (size_t at = 0; at < sizeof bytes; at++)
			bytes[at] = at < strlen(start) ? (unsigned char)start[at]
			                               : (unsigned char)random_below(&seed, 256);
		/* The ModRM byte that means rip plus 32 bits. */
		bytes[strlen(start) + 1] = (bytes[strlen(start) + 1] & 0x38) | 5;

		size_t size = exg_inst_decode(target, bytes, sizeof bytes, &inst, NULL);

		if (size == 0)
			continue;
		exg_opcode_describe(inst.opcode, &info);
		if (info.memory_operand < 0 || info.call || info.branch ||
		    inst.operands[info.memory_operand].value != exg_register_find("RIP"))
			continue;
		exg_buffer_put_hex(&text, bytes, size);

		struct exg_assembler *assembler = open_text(&text, true);

		check_fixup(next_row(assembler), bytes, size,
		            (unsigned)info.memory_operand + EXG_MEM_DISP);
		checked++;
		exg_assembler_close(assembler);
		exg_buffer_free(&text);
	}
	CHECK(checked > 500);
}

/* Whatever follows such bytes would be swallowed, so none may get through. */
static void hex_that_ends_inside_an_instruction_is_an_error(void)
{
	struct exg_buffer text = {0}, ignored = {0}, cuts = {0};
	uint64_t seed = 4;

	for (unsigned opcode = 0; opcode < exg_opcode_count(); opcode += 3) {
		exg_buffer_clear(&ignored);
		exg_buffer_clear(&text);
		write_random_exact(&seed, opcode, &ignored, &text);

		size_t size = strlen(text.data) / 2;
		struct exg_buffer bytes = {0};
		struct exg_inst inst;

		exg_buffer_add_from_hex(&bytes, text.data, 2 * size);
		if (size > 1 && exg_inst_decode(target, bytes.data, size, &inst, NULL) == size)
			exg_buffer_printf(&cuts, "%.*s\n",
			                  2 * (1 + (int)random_below(&seed, size - 1)), text.data);
		exg_buffer_free(&bytes);
	}

	struct exg_assembler *assembler = open_text(&cuts, true);
	unsigned count = 0;

	for (const struct exg_row *row; (row = next_row(assembler)); count++)
		CHECK_TEXT(exg_row_get(row, EXG_COL_HEX), "");
	CHECK(count > 1000);
	exg_assembler_close(assembler);
	exg_buffer_free(&text);
	exg_buffer_free(&ignored);
	exg_buffer_free(&cuts);
}

static void a_snippet_is_listed_as_written(void)
{
	struct exg_buffer text = {0};
	struct exg_error error;

	exg_buffer_puts(&text, "top: lock; incl (%rdi) // counts\n.p2align 4\ncall f\njne top\n");

	struct exg_assembler *assembler = open_text(&text, false);

	CHECK(exg_assembler_next(assembler, &error) == EXG_READ_OK);

	const struct exg_snippet *snippet = exg_assembler_snippet(assembler);

	CHECK_TEXT(snippet->name, "top");
	if (CHECK(!snippet->failure && snippet->count == 4)) {
		CHECK_TEXT(snippet->instructions[0].text, "lock");
		CHECK_TEXT(snippet->instructions[1].comment, "// counts");
		CHECK_TEXT(snippet->instructions[2].text, "callq f");
		CHECK(snippet->instructions[3].at.line == 4 && snippet->instructions[3].size == 2);
		CHECK(memcmp(snippet->instructions[3].bytes, "\x75\xe9", 2) == 0);
	}
	CHECK(exg_assembler_next(assembler, &error) == EXG_READ_END);
	exg_assembler_close(assembler);
	exg_buffer_free(&text);
}

int main(void)
{
	struct exg_error error;

	target = exg_target_open("znver3", NULL, &error);
	RUN(text_parses_as_one_opcode_only);
	RUN(odd_lines_leave_the_line_parser_as_it_was);
	RUN(any_exact_instruction_is_encoded_or_refused);
	RUN(every_rip_relative_operand_lands_in_the_data_area);
	RUN(hex_that_ends_inside_an_instruction_is_an_error);
	RUN(a_snippet_is_listed_as_written);
	exg_target_close(target);
	return finish();
}
