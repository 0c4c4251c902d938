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

/* Steps to the next instruction of an insts cell; returns its length, or 0 at the end. */
static size_t next_item(const char **cursor, size_t last_length)
{
	*cursor += last_length;
	*cursor += strspn(*cursor, "; ");
	return strcspn(*cursor, ";");
}

static bool names_opcode(const char *item, unsigned opcode)
{
	const char *name = exg_opcode_name(opcode);
	size_t length = strcspn(item, "; ");

	return strlen(name) == length && strncasecmp(item, name, length) == 0;
}

static bool parse(const char *item, size_t length, struct exg_inst *inst)
{
	struct exg_error ignored;

	return exg_exact_parse(item, length, inst, &ignored) == EXG_EXACT_OK &&
	       exg_inst_is_well_formed(inst);
}

static bool parse_all(struct exg_body *body, const char *insts)
{
	body->count = 0;
	for (size_t length = 0; (length = next_item(&insts, length));)
		if (!parse(insts, length, EXG_PUSH(body)))
			return false;
	return body->count > 0;
}

static bool decode_all(struct exg_body *body, struct exg_target *target, const char *hex)
{
	struct exg_buffer bytes = {0};
	bool whole = exg_buffer_add_from_hex(&bytes, hex, strlen(hex));

	body->count = 0;
	for (size_t at = 0, size; whole && at < bytes.length; at += size) {
		struct exg_inst inst;

		size = exg_inst_decode(target, bytes.data + at, bytes.length - at, &inst, NULL);
		whole = size && exg_inst_is_well_formed(&inst);
		if (whole && !exg_ends_with(exg_opcode_name(inst.opcode), "_PREFIX"))
			*EXG_PUSH(body) = inst;
	}
	exg_buffer_free(&bytes);
	return whole && body->count > 0;
}

bool exg_body_read(struct exg_body *body, struct exg_target *target, const struct exg_row *row)
{
	return parse_all(body, exg_row_get(row, EXG_COL_INSTS)) ||
	       decode_all(body, target, exg_row_get(row, EXG_COL_HEX));
}

static bool find_in_insts(const char *insts, unsigned opcode, struct exg_inst *inst)
{
	for (size_t length = 0; (length = next_item(&insts, length));)
		if (names_opcode(insts, opcode))
			return parse(insts, length, inst);
	return false;
}

static bool find_in_hex(struct exg_target *target, const char *hex, unsigned opcode,
                        struct exg_inst *inst)
{
	struct exg_body body = {0};
	bool found = false;

	decode_all(&body, target, hex);
	for (size_t i = 0; i < body.count && !found; i++) {
		*inst = body.items[i];
		found = inst->opcode == opcode;
	}
	free(body.items);
	return found;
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

	if (find_in_insts(exg_row_get(row, EXG_COL_INSTS), opcode, inst) ||
	    find_in_hex(target, exg_row_get(row, EXG_COL_HEX), opcode, inst))
		return true;
	make_up(opcode, exg_has_word(variant, "idiom") || exg_has_word(variant, "same"), inst);
	return false;
}

bool exg_has_other_opcodes(const struct exg_row *row, unsigned opcode)
{
	const char *insts = exg_row_get(row, EXG_COL_INSTS);

	for (size_t length = 0; (length = next_item(&insts, length));)
		if (!names_opcode(insts, opcode))
			return true;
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
