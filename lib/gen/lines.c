#include "gen/subject.h"

#include "llvm/assembler.h"

/* What is known of the present opcode's lines. Its snippets repeat a few, and trying one on the
 * parser takes microseconds. */
static struct {
	unsigned opcode;
	struct exg_map operands; /* of each line written so far */
	struct exg_buffer texts;
	size_t *items, count, capacity; /* where each line starts in texts */
	struct exg_map plain;           /* keys for which the text alone gives the instruction */
} known;

/* An assembler chooses among encodings by general registers, immediates, and how many bits a
 * vector register's number needs. Lines that agree in those have the same key. */
static size_t find_encoding_key(const struct exg_subject *subject, const struct exg_inst *inst,
                                int64_t key[EXG_MAX_OPERANDS])
{
	int memory = subject->opcode->info.memory_operand;

	for (unsigned i = 0; i < inst->operand_count; i++) {
		key[i] = inst->operands[i].value;
		if (inst->operands[i].kind != EXG_OPERAND_REGISTER)
			continue;

		struct exg_register reg = exg_register_describe((unsigned)key[i]);

		/* A gather whose registers coincide does not assemble cleanly. */
		if (reg.file == EXG_FILE_VECTOR && !exg_has_trait(subject, EXG_CLEARS_MASK))
			key[i] = reg.index / 8;
	}
	if (memory >= 0)
		key[memory + EXG_MEM_DISP] = 0;
	return inst->operand_count * sizeof *key;
}

static bool compose(const struct exg_subject *subject, const struct exg_inst *inst,
                    struct exg_buffer *out)
{
	static struct exg_buffer bytes;
	int64_t key[EXG_MAX_OPERANDS];
	size_t start = out->length, length = find_encoding_key(subject, inst, key), number;
	bool plain = exg_map_find(&known.plain, key, length, &number);
	struct exg_inst parsed;

	exg_buffer_clear(&bytes);
	if (!plain && !exg_inst_encode(subject->target, inst, &bytes))
		return false;
	exg_inst_print(subject->target, inst, out);
	if (plain || exg_text_parses_as(subject->target, out->data + start, inst)) {
		exg_map_add(&known.plain, key, length);
		exg_buffer_putc(out, '\n');
		return true;
	}
	/* An assembler must accept the line, and some of what LLVM prints it does not. */
	if (!exg_text_parse(out->data + start, &parsed)) {
		exg_buffer_truncate(out, start);
		exg_put_byte_directive(bytes.data, bytes.length, out);
	}
	exg_buffer_puts(out, " # EXG-INST ");
	exg_exact_write(inst, out);
	exg_buffer_putc(out, '\n');
	return true;
}

bool exg_line_write(const struct exg_subject *subject, const struct exg_inst *inst,
                    struct exg_buffer *out)
{
	int64_t operands[EXG_MAX_OPERANDS];
	size_t length = inst->operand_count * sizeof *operands, number;

	if (known.opcode != inst->opcode) {
		known.opcode = inst->opcode;
		known.count = 0;
		exg_map_free(&known.operands);
		exg_map_free(&known.plain);
		exg_buffer_clear(&known.texts);
	}
	for (unsigned i = 0; i < inst->operand_count; i++)
		operands[i] = inst->operands[i].value;
	if (!exg_map_find(&known.operands, operands, length, &number)) {
		const size_t start = exg_buffer_store(&known.texts, "");

		if (!compose(subject, inst, &known.texts))
			return false;
		*EXG_PUSH(&known) = start;
		number = exg_map_add(&known.operands, operands, length);
	}
	exg_buffer_puts(out, known.texts.data + known.items[number]);
	return true;
}
