#include "gen/sample.h"

#include <stdio.h>
#include <string.h>

#include "base/layout.h"
#include "base/text.h"
#include "isa/patterns.h"

/* Immediates for which the usual choice would ignore a source or spoil the values. */
static const struct {
	const char *opcodes;
	int64_t value;
} special_immediates[] = {
	{"DPPS* VDPPS*", 0xff}, {"DPPD* VDPPD*", 0x33},  {"VPTERNLOG*", 0x96},
	{"VPERM2[FI]*", 0x21},  {"VFIXUPIMM* ENTER", 0},
};

static const struct {
	const char *word;
	unsigned bytes;
} memory_sizes[] = {
	{"zmmword ptr", 64}, {"ymmword ptr", 32}, {"xmmword ptr", 16}, {"tbyte ptr", 10},
	{"qword ptr", 8},    {"dword ptr", 4},    {"word ptr", 2},     {"byte ptr", 1},
};

static struct exg_operand integer(int64_t value)
{
	return (struct exg_operand){EXG_OPERAND_INTEGER, value};
}

static struct exg_operand reg(unsigned number)
{
	return (struct exg_operand){EXG_OPERAND_REGISTER, number};
}

static struct exg_register first_member(int register_class)
{
	return exg_register_describe(exg_register_class(register_class).members[0]);
}

/* Outside a full reference, a memory operand is an absolute address or a string's pointer. */
static struct exg_operand memory_part(const struct exg_opcode_info *info, unsigned at)
{
	int register_class = info->operands[at].register_class;
	int part = info->memory_operand < 0 ? -1 : (int)at - info->memory_operand;

	if (register_class < 0)
		return integer(part < 0 ? EXG_SCRATCH_ADDRESS : part == EXG_MEM_SCALE);

	struct exg_register member = first_member(register_class);

	if (member.file == EXG_FILE_VECTOR)
		return reg(exg_register_part(member.file, 7, member.bits));
	if (member.file == EXG_FILE_SEGMENT || part == EXG_MEM_INDEX)
		return reg(0);

	int next_class = at + 1 < info->operand_count ? info->operands[at + 1].register_class : -1;
	bool source =
		part >= 0 || (next_class >= 0 && first_member(next_class).file == EXG_FILE_SEGMENT);

	return reg(exg_register_part(EXG_FILE_GENERAL, source ? EXG_RSI : EXG_RDI, 64));
}

static struct exg_operand some_register(int register_class, unsigned at)
{
	struct exg_register_class members = exg_register_class(register_class);
	struct exg_register first = first_member(register_class);
	/* Loading es with the null selector harms nothing. */
	unsigned index = first.file == EXG_FILE_SEGMENT ? 0 : 1 + at % 3;
	unsigned chosen = exg_register_part(first.file, index, first.bits);

	return reg(exg_register_class_has(register_class, chosen) ? chosen : members.members[0]);
}

void exg_sample_operands(const struct exg_opcode_info *info, struct exg_inst *inst)
{
	inst->operand_count = info->operand_count;
	for (unsigned i = 0; i < info->operand_count; i++) {
		const struct exg_operand_info *operand = &info->operands[i];

		if (operand->tied_to >= 0)
			inst->operands[i] = inst->operands[operand->tied_to];
		else if (operand->role == EXG_ROLE_MEMORY)
			inst->operands[i] = memory_part(info, i);
		else if (operand->role == EXG_ROLE_REGISTER)
			inst->operands[i] = some_register(operand->register_class, i);
		else
			inst->operands[i] = integer(0);
	}
}

/* How many bytes change with the operand. */
static unsigned immediate_bytes(struct exg_tested *tested, unsigned at,
                                const struct exg_buffer *zero)
{
	struct exg_inst ones = tested->sample;
	struct exg_buffer bytes = {0};
	unsigned changed = 0;

	ones.operands[at].value = 0x0101010101010101;
	exg_inst_encode(tested->target, &ones, &bytes);
	for (size_t i = 0; i < bytes.length && i < zero->length; i++)
		changed += bytes.data[i] != zero->data[i];
	exg_buffer_free(&bytes);
	return changed;
}

/* One that needs the field's whole width. A shift by 1 would be another instruction. */
static int64_t immediate_for(const struct exg_tested *tested, unsigned bytes)
{
	const struct exg_opcode_info *info = &tested->info;

	for (size_t i = 0; i < EXG_COUNT(special_immediates); i++)
		if (exg_matches(special_immediates[i].opcodes, info->name))
			return special_immediates[i].value;
	if (bytes > 1)
		return bytes == 2 ? 0x1234 : bytes == 4 ? 0x12345 : 0x123456789abcdef;
	for (unsigned i = 0; i < info->operand_count; i++)
		if (info->operands[i].role == EXG_ROLE_REGISTER &&
		    first_member(info->operands[i].register_class).file != EXG_FILE_GENERAL)
			return 1;
	return 2;
}

static void choose_immediates(struct exg_tested *tested, const struct exg_buffer *zero)
{
	struct exg_inst chosen = tested->sample;

	for (unsigned i = 0; i < chosen.operand_count; i++)
		if (tested->info.operands[i].role == EXG_ROLE_IMMEDIATE)
			chosen.operands[i].value =
				immediate_for(tested, immediate_bytes(tested, i, zero));
	tested->sample = chosen;
}

/* The first word that is not a prefix. */
static void mnemonic_of(struct exg_target *target, const struct exg_inst *inst, char *mnemonic,
                        size_t size)
{
	struct exg_buffer text = {0};
	const char *word;

	exg_inst_print(target, inst, &text);
	for (word = exg_buffer_text(&text);; word += strspn(word, " ;")) {
		size_t length = strcspn(word, " ;");

		snprintf(mnemonic, size, "%.*s", (int)length, word);
		word += length;
		if (!*word || !exg_matches("{* lock rep notrack rex64 addr32", mnemonic))
			break;
	}
	exg_buffer_free(&text);
}

/* 64-bit mode gives the bytes of the instructions that it dropped to others, or to none. */
static bool decodes_as_itself(const struct exg_tested *tested, const struct exg_buffer *bytes)
{
	struct exg_inst decoded = {0};
	char mnemonic[sizeof tested->mnemonic];
	size_t at = 0, size = 1;

	for (; size && at < bytes->length; at += size)
		size = exg_inst_decode(tested->target, bytes->data + at, bytes->length - at,
		                       &decoded, NULL);
	if (size == 0)
		return false;
	if (decoded.opcode == tested->sample.opcode)
		return true;
	mnemonic_of(tested->target, &decoded, mnemonic, sizeof mnemonic);
	return exg_equal(mnemonic, tested->mnemonic);
}

static unsigned memory_bytes_of(const struct exg_tested *tested)
{
	struct exg_buffer text = {0};
	unsigned bytes = 0;

	exg_inst_print_intel(tested->target, &tested->sample, &text);
	for (size_t i = 0; i < EXG_COUNT(memory_sizes) && !bytes; i++)
		if (strstr(exg_buffer_text(&text), memory_sizes[i].word))
			bytes = memory_sizes[i].bytes;
	exg_buffer_free(&text);
	return bytes;
}

bool exg_sample_take(struct exg_tested *tested)
{
	struct exg_buffer bytes = {0};

	exg_sample_operands(&tested->info, &tested->sample);

	bool encoded = exg_inst_encode(tested->target, &tested->sample, &bytes);

	if (encoded) {
		choose_immediates(tested, &bytes);
		mnemonic_of(tested->target, &tested->sample, tested->mnemonic,
		            sizeof tested->mnemonic);
		tested->encoding = exg_encoding_of(bytes.data, bytes.length);
		tested->needs =
			exg_features_of(tested->target, &tested->sample, bytes.data, bytes.length);
		exg_buffer_clear(&bytes);
		exg_inst_encode(tested->target, &tested->sample, &bytes);
		tested->valid_in_64_bit_mode = decodes_as_itself(tested, &bytes);
		tested->memory_bytes = memory_bytes_of(tested);
	}
	exg_buffer_free(&bytes);
	return encoded;
}
