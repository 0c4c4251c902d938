/* syntax.c: LLVM prints instructions, not forms. So an opcode is printed twice, with other operands
 * each time: a word that changes is a free operand, and one that stays (cl, 1, xmm0) is fixed. */

#include "isa/instruction.h"
#include "report/parts.h"

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_()"

/* Both immediates lie past those that get a mnemonic of their own, as in vcmpltps. Both conditions
 * (e and s) are one letter long. */
enum { IMMEDIATE = 100, CONDITION = 4 };

static struct exg_operand example_operand(const struct exg_operand_info *wanted, unsigned which)
{
	if (wanted->register_class >= 0) {
		const struct exg_register_class class = exg_register_class(wanted->register_class);

		return (struct exg_operand){EXG_OPERAND_REGISTER,
		                            class.members[(1 + which) % class.count]};
	}
	if (wanted->role == EXG_ROLE_CONDITION)
		return (struct exg_operand){EXG_OPERAND_INTEGER, CONDITION << which};
	if (wanted->role == EXG_ROLE_ROUNDING)
		return (struct exg_operand){EXG_OPERAND_INTEGER, which};
	return (struct exg_operand){EXG_OPERAND_INTEGER,
	                            wanted->role == EXG_ROLE_MEMORY ? 1 : IMMEDIATE + which};
}

/* which is 0 or 1. False when the opcode cannot be printed. */
static bool make_example(unsigned opcode, unsigned which, struct exg_inst *inst)
{
	struct exg_opcode_info info;

	exg_opcode_describe(opcode, &info);
	*inst = (struct exg_inst){.opcode = opcode, .operand_count = info.operand_count};
	for (unsigned i = 0; i < info.operand_count; i++) {
		const int class = info.operands[i].register_class;

		inst->operands[i] = example_operand(&info.operands[i], which);
		if (info.operands[i].role == EXG_ROLE_MEMORY && class >= 0 &&
		    exg_register_class_has(class, exg_register_find("DS")))
			inst->operands[i].value = 0;
	}
	return !info.pseudo && exg_inst_is_well_formed(inst);
}

/* Returns how much of the text is a memory operand, with its size and its broadcast; 0 if none
 * begins here. */
static size_t match_memory(const char *text, bool *is_sized, bool *broadcast)
{
	const char *end = text + strspn(text, WORD_CHARACTERS);

	*is_sized = exg_starts_with(end, " ptr ");
	end = *is_sized ? end + strlen(" ptr ") : text;
	end += exg_starts_with(end, "es:") ? strlen("es:") : 0;
	if (*end != '[')
		return 0;
	end += strcspn(end, "]") + 1;
	if ((*broadcast = exg_starts_with(end, "{1to")))
		end += strcspn(end, "}") + 1;
	return (size_t)(end - text);
}

static void put_free_operand(const char *word, bool is_branch, struct exg_buffer *out)
{
	const struct exg_register reg = exg_register_describe(exg_register_find(word));

	if (isdigit((unsigned char)*word))
		exg_buffer_puts(out, is_branch ? "rel" : "imm");
	else if (reg.file == EXG_FILE_GENERAL)
		exg_buffer_printf(out, "r%u", reg.bits);
	else if (reg.file == EXG_FILE_SEGMENT)
		exg_buffer_puts(out, "sreg");
	else if (exg_starts_with(word, "st("))
		exg_buffer_puts(out, "st(i)");
	else
		exg_buffer_add(out, word, strcspn(word, "0123456789"));
}

static void put_word(const char *word, const char *other, bool is_branch, struct exg_buffer *out)
{
	if (!exg_equal(word, other) && (out->length || strlen(word) != strlen(other))) {
		put_free_operand(word, is_branch, out);
		return;
	}
	/* Mnemonics differ in their condition. */
	for (; *word; word++, other++)
		exg_buffer_add(out, *word == *other ? word : "cc", *word == *other ? 1 : 2);
}

static void merge_examples(const char *text, const char *other, const struct exg_opcode *opcode,
                           struct exg_buffer *out)
{
	const bool is_branch = opcode->info.branch || opcode->info.call;

	while (*text && *other) {
		bool is_sized, broadcast;
		const size_t length = match_memory(text, &is_sized, &broadcast);
		EXG_AUTOFREE char *word = exg_strndup(text, strspn(text, WORD_CHARACTERS));
		EXG_AUTOFREE char *other_word = exg_strndup(other, strspn(other, WORD_CHARACTERS));

		if (length) {
			exg_buffer_printf(out, "m%.0u%s", is_sized ? 8 * opcode->memory_bytes : 0,
			                  broadcast ? "bcst" : "");
			text += length;
			other += match_memory(other, &is_sized, &broadcast);
		} else if (exg_starts_with(text, "{rn-sae}")) {
			exg_buffer_puts(out, "{er}");
			text += strlen("{rn-sae}");
			other += strlen("{rn-sae}");
		} else if (*word) {
			put_word(word, other_word, is_branch, out);
			text += strlen(word);
			other += strlen(other_word);
		} else {
			/* A mask follows its register without a space. */
			exg_buffer_add(out, text,
			               !exg_starts_with(text, " {k") &&
			                       !exg_starts_with(text, " {z"));
			text++;
			other++;
		}
	}
}

void exg_describe_form(struct exg_target *target, unsigned opcode, struct exg_buffer *syntax,
                       struct exg_buffer *att_mnemonic)
{
	EXG_SCOPED(buffer) text = {0}, other_text = {0};
	struct exg_inst inst, other;

	if (!make_example(opcode, 0, &inst))
		return;
	exg_add_mnemonic(target, &inst, false, att_mnemonic);
	exg_inst_print_intel(target, &inst, &text);
	if (make_example(opcode, 1, &other))
		exg_inst_print_intel(target, &other, &other_text);
	merge_examples(text.data, exg_buffer_text(&other_text), exg_opcode_get(opcode), syntax);
}
