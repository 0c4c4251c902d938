/* other_llvm.c: rows that another release of LLVM named, put in this one's terms by their bytes.
 *
 *     LLVM 22:  BSF64rr RAX RAX RCX   src2->dst        LLVM 19:  BSF64rr RAX RCX   src1->dst
 */
#include "model/private.h"

#include "isa/instruction.h"
#include "isa/names.h"

enum { MOST_NAMED = 24 }; /* opcodes in the warning */

/* Steps the item to the instruction under test, and appends its bytes if the row gives them. */
static void find_tested(const struct exg_row *row, struct exg_insts_item *item,
                        struct exg_buffer *bytes)
{
	const char *hex = exg_row_get(row, EXG_COL_HEX);
	char *sizes = (char *)exg_row_get(row, EXG_COL_SIZES);

	for (size_t digits; exg_insts_next(item); hex += digits) {
		digits = strnlen(hex, 2 * strtoul(sizes, &sizes, 10));
		if (exg_item_has_opcode(*item, exg_row_get(row, EXG_COL_OPCODE))) {
			exg_buffer_add_from_hex(bytes, hex, digits);
			return;
		}
	}
}

/* Whether this LLVM reads the item as the instruction that ran. A branch's bytes depend on its
 * place, and prefixes may have been added to any instruction. */
static bool means_the_same(struct exg_target *target, struct exg_insts_item item,
                           const struct exg_buffer *ran)
{
	EXG_SCOPED(buffer) bytes = {0};
	const struct exg_opcode_info *info;
	struct exg_inst inst;

	if (!item.length || !exg_item_parse(item, &inst))
		return false;
	info = &exg_opcode_get(inst.opcode)->info;
	return !ran->length || info->branch || info->call ||
	       (exg_inst_encode(target, &inst, &bytes) &&
	        memmem(ran->data, ran->length, bytes.data, bytes.length));
}

/* An older LLVM decodes some newer instructions as a NOP, so the mnemonic must be the row's too. */
static bool decode(struct exg_target *target, const struct exg_row *row,
                   const struct exg_buffer *bytes, struct exg_inst *inst)
{
	EXG_SCOPED(buffer) text = {0};

	if (exg_inst_decode(target, bytes->data, bytes->length, inst, NULL) != bytes->length ||
	    !exg_inst_is_well_formed(inst))
		return false;
	exg_inst_print(target, inst, &text);
	exg_buffer_truncate(&text, strcspn(text.data, " "));
	return !*exg_row_get(row, EXG_COL_ASM) || strstr(exg_row_get(row, EXG_COL_ASM), text.data);
}

/* Releases differ in whether a result is a source too. Such a tied source is the first, so the
 * numbers of the others move. False for a source that this LLVM does not have. */
static bool renumber_source(struct exg_row *row, struct exg_insts_item item,
                            const struct exg_inst *inst)
{
	const char *src = exg_row_get(row, EXG_COL_SRC), *config = exg_row_get(row, EXG_COL_CONFIG);
	int gained = (int)inst->operand_count;
	const struct exg_opcode_info *info;
	char name[EXG_OPERAND_NAME_SIZE];
	uint64_t number;

	if (!exg_starts_with(src, "src") || !exg_parse_unsigned(src + strlen("src"), 10, &number))
		return true;
	for (size_t i = 0; i < item.length; i++)
		gained -= item.text[i] == ' ';
	info = &exg_opcode_get(inst->opcode)->info;
	snprintf(name, sizeof name, "src%d", (int)number + gained);
	if (exg_operand_find(info, name) < 0 || abs(gained) > 1 ||
	    (gained > 0 && info->operands[info->def_count].tied_to < 0))
		return false;
	if (exg_starts_with(config, src))
		exg_row_setf(row, EXG_COL_CONFIG, "%s%s", name, config + strlen(src));
	exg_row_set(row, EXG_COL_SRC, name);
	return true;
}

static const char *restate(struct exg_target *target, struct exg_row *row,
                           struct exg_insts_item item, const struct exg_buffer *bytes)
{
	EXG_SCOPED(buffer) note = {0};
	struct exg_inst inst;

	if (!decode(target, row, bytes, &inst))
		return "this LLVM has no such instruction";
	exg_buffer_printf(&note, "another LLVM named it %s %s", exg_row_get(row, EXG_COL_OPCODE),
	                  exg_row_get(row, EXG_COL_CONFIG));
	if (!renumber_source(row, item, &inst))
		return "the LLVM that named the row gave the opcode a source that this one does "
		       "not";
	exg_row_add_note(row, exg_trim(note.data));
	exg_row_set(row, EXG_COL_OPCODE, exg_opcode_name(inst.opcode));
	exg_row_set(row, EXG_COL_INSTS, ""); /* so that the bytes are decoded instead */
	return NULL;
}

static const char *why_unmatched(struct exg_target *target, struct exg_row *row, bool stamped)
{
	struct exg_insts_item item = exg_insts_of(row);
	EXG_SCOPED(buffer) bytes = {0};
	unsigned opcode;

	find_tested(row, &item, &bytes);
	if (bytes.length && !means_the_same(target, item, &bytes))
		return restate(target, row, item, &bytes);
	if (!exg_opcode_find(exg_row_get(row, EXG_COL_OPCODE), &opcode))
		return "this LLVM has no such opcode";
	if (stamped && exg_starts_with(exg_row_get(row, EXG_COL_SRC), "src") &&
	    !means_the_same(target, item, &bytes))
		return "another LLVM numbered its sources, and the row does not say what was run";
	return NULL;
}

const char *exg_matcher_restate(struct exg_matcher *matcher, struct exg_row *row)
{
	const long release = strtol(exg_row_get(row, EXG_COL_LLVM), NULL, 10);
	const char *why, *opcode;
	struct exg_error ignored;

	if (release == strtol(EXG_LLVM_VERSION, NULL, 10) || *exg_row_get(row, EXG_COL_NAME) ||
	    !*exg_row_get(row, EXG_COL_OPCODE) || !*exg_row_get(row, EXG_COL_VALUE))
		return NULL;
	if (!matcher->target)
		matcher->target = exg_target_open("generic", NULL, &ignored);
	if (!(why = why_unmatched(matcher->target, row, release)))
		return NULL;
	if (!release && !*exg_row_get(row, EXG_COL_HEX) && !matcher->names_typed_rows)
		return why;
	opcode = exg_row_get(row, EXG_COL_OPCODE);
	exg_map_add(&matcher->unmatched, opcode, strlen(opcode));
	if (!matcher->rows++)
		matcher->first = exg_row_origin(row);
	return why;
}

void exg_matcher_finish(struct exg_matcher *matcher)
{
	EXG_SCOPED(buffer) text = {0};

	exg_buffer_printf(&text, "%zu row%s cannot be matched with LLVM %s, and %s not judged:",
	                  matcher->rows, exg_plural(matcher->rows), EXG_LLVM_VERSION,
	                  matcher->rows == 1 ? "is" : "are");
	for (size_t i = 0; i < matcher->unmatched.count && i < MOST_NAMED; i++)
		exg_buffer_printf(&text, " %.24s", matcher->unmatched.items[i].bytes);
	if (matcher->unmatched.count > MOST_NAMED)
		exg_buffer_printf(&text, " and %zu more; exg-report's why column marks each",
		                  matcher->unmatched.count - MOST_NAMED);
	if (matcher->rows)
		exg_warn_at(matcher->first, text.data);
	exg_map_free(&matcher->unmatched);
	exg_target_close(matcher->target);
	*matcher = (struct exg_matcher){0};
}
