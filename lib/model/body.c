#include "model/private.h"

#include "isa/instruction.h"
#include "isa/names.h"

enum {
	SHAPE_HIGH_BYTE = EXG_SHAPE_SAME_SOURCES << 1,
	SHAPE_BASE = SHAPE_HIGH_BYTE << 1,
	SHAPE_INDEX = SHAPE_BASE << 1,
	SHAPE_SCALED = SHAPE_INDEX << 1,
	SHAPE_DISPLACED = SHAPE_SCALED << 1,
	SHAPE_CONDITION = SHAPE_DISPLACED << 1, /* times the condition code */
};

bool exg_insts_next(struct exg_insts_item *item)
{
	item->text += item->length + strspn(item->text + item->length, "; ");
	return (item->length = strcspn(item->text, ";"));
}

bool exg_item_has_opcode(struct exg_insts_item item, const char *opcode)
{
	return strcspn(item.text, "; ") == strlen(opcode) && exg_starts_nocase(item.text, opcode);
}

bool exg_item_parse(struct exg_insts_item item, struct exg_inst *inst)
{
	struct exg_error ignored;

	return exg_exact_parse(item.text, item.length, inst, &ignored) == EXG_EXACT_OK &&
	       exg_inst_is_well_formed(inst);
}

static bool decode_all(struct exg_body *body, struct exg_target *target, const char *hex)
{
	EXG_SCOPED(buffer) bytes = {0};
	bool whole = exg_buffer_add_from_hex(&bytes, hex, strlen(hex));

	body->count = 0;
	for (size_t at = 0, size; whole && at < bytes.length; at += size) {
		struct exg_inst inst;

		size = exg_inst_decode(target, bytes.data + at, bytes.length - at, &inst, NULL);
		whole = size && exg_inst_is_well_formed(&inst);
		if (whole && !exg_ends_with(exg_opcode_name(inst.opcode), "_PREFIX"))
			*EXG_PUSH(body) = inst;
	}
	return whole && body->count > 0;
}

bool exg_body_read(struct exg_body *body, struct exg_target *target, const struct exg_row *row)
{
	bool whole = true;

	body->count = 0;
	for (struct exg_insts_item item = exg_insts_of(row); whole && exg_insts_next(&item);)
		whole = exg_item_parse(item, EXG_PUSH(body));
	return (whole && body->count) || decode_all(body, target, exg_row_get(row, EXG_COL_HEX));
}

static void make_up(unsigned opcode, bool same_registers, struct exg_inst *inst)
{
	const struct exg_opcode_info *info = &exg_opcode_get(opcode)->info;

	*inst = (struct exg_inst){.opcode = opcode};
	exg_example_operands(info, inst);
	for (unsigned i = 0; same_registers && i < info->operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_REGISTER)
			inst->operands[i].value =
				exg_register_class(info->operands[i].register_class).members[0];
}

bool exg_tested_inst(struct exg_target *target, const struct exg_row *row, unsigned opcode,
                     struct exg_inst *inst)
{
	const char *variant = exg_row_get(row, EXG_COL_VARIANT);
	EXG_AUTOFREE struct exg_body body = {0};

	for (struct exg_insts_item item = exg_insts_of(row); exg_insts_next(&item);)
		if (exg_item_has_opcode(item, exg_opcode_name(opcode)) &&
		    exg_item_parse(item, inst))
			return true;
	decode_all(&body, target, exg_row_get(row, EXG_COL_HEX));
	EXG_EACH (decoded, &body)
		if (decoded->opcode == opcode) {
			*inst = *decoded;
			return true;
		}
	make_up(opcode, exg_has_word(variant, "idiom") || exg_has_word(variant, "same"), inst);
	return false;
}

static unsigned address_shape(const struct exg_operand *address)
{
	return (address[EXG_MEM_BASE].value ? SHAPE_BASE : 0) |
	       (address[EXG_MEM_INDEX].value ? SHAPE_INDEX : 0) |
	       (address[EXG_MEM_SCALE].value > 1 ? SHAPE_SCALED : 0) |
	       (address[EXG_MEM_DISP].value ? SHAPE_DISPLACED : 0);
}

unsigned exg_inst_shape(const struct exg_inst *inst)
{
	const struct exg_opcode_info *info = &exg_opcode_get(inst->opcode)->info;
	unsigned shape = 0, sources = 0;
	int64_t last_source = 0;

	for (unsigned i = 0; i < info->operand_count && i < inst->operand_count; i++) {
		const int64_t value = inst->operands[i].value;

		if (info->operands[i].role == EXG_ROLE_CONDITION)
			shape |= SHAPE_CONDITION * (unsigned)(value & 0xf);
		if (info->operands[i].role != EXG_ROLE_REGISTER)
			continue;
		if (exg_register_describe((unsigned)value).high_byte)
			shape |= SHAPE_HIGH_BYTE;
		if (i < info->def_count)
			continue;
		if (sources++ && value == last_source)
			shape |= EXG_SHAPE_SAME_SOURCES;
		last_source = value;
	}
	if (sources == 1 && info->def_count && inst->operands[0].value == last_source)
		shape |= EXG_SHAPE_SAME_SOURCES;
	if (info->memory_operand >= 0)
		shape |= address_shape(&inst->operands[info->memory_operand]);
	return shape;
}
