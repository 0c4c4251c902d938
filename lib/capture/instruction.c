#include "capture/instruction.h"

#include <string.h>

#include "base/text.h"
#include "isa/names.h"

/* By the start of the opcode's name. */
static const struct {
	const char *start;
	enum exg_control control;
} special_opcodes[] = {
	{"RDTSC", EXG_READS_CLOCK},     {"SYSCALL", EXG_CALLS_SYSTEM},
	{"SYSENTER", EXG_CALLS_SYSTEM}, {"INT", EXG_UNREPEATABLE},
	{"CPUID", EXG_UNREPEATABLE},    {"RDRAND", EXG_UNREPEATABLE},
	{"RDSEED", EXG_UNREPEATABLE},   {"RDPID", EXG_UNREPEATABLE},
	{"RDPMC", EXG_UNREPEATABLE},    {"RDPRU", EXG_UNREPEATABLE},
	{"XBEGIN", EXG_UNREPEATABLE},   {"TRAP", EXG_UNREPEATABLE},
	{"WRFSBASE", EXG_UNREPEATABLE}, {"WRGSBASE", EXG_UNREPEATABLE},
	{"WRPKRU", EXG_UNREPEATABLE},
};

static bool is_prefix(uint8_t byte)
{
	return (byte && strchr(EXG_LEGACY_PREFIXES, byte)) || (byte & 0xf0) == 0x40;
}

static enum exg_control direct(struct exg_located *located, enum exg_control control, bool is_short)
{
	int32_t distance = (located->bytes[located->size - 1] ^ 0x80) - 0x80; /* sign-extended */

	if (!is_short)
		memcpy(&distance, located->bytes + located->size - sizeof distance,
		       sizeof distance);
	located->target = located->end + (uint64_t)(int64_t)distance;
	return control;
}

static enum exg_control find_control(struct exg_located *located,
                                     const struct exg_opcode_info *info)
{
	const uint8_t *opcode = located->bytes + located->opcode_at;
	size_t length = located->size - located->opcode_at;

	if ((opcode[0] & 0xf0) == 0x70 || (opcode[0] & 0xfc) == 0xe0) /* jcc, loop, jrcxz */
		return direct(located, EXG_MAY_BRANCH, true);
	if (opcode[0] == 0x0f && length == 6 && (opcode[1] & 0xf0) == 0x80)
		return direct(located, EXG_MAY_BRANCH, false);
	if (opcode[0] == 0xeb || (opcode[0] == 0xe9 && length == 5))
		return direct(located, EXG_JUMPS, length == 2);
	if (opcode[0] == 0xe8 && length == 5)
		return direct(located, EXG_CALLS, false);
	if (opcode[0] == 0xc3)
		return EXG_RETURNS;
	if (opcode[0] == 0xff && (opcode[1] >> 3 & 7) == 2)
		return EXG_CALLS;
	if (opcode[0] == 0xff && (opcode[1] >> 3 & 7) == 4)
		return EXG_JUMPS;
	for (size_t i = 0; i < EXG_COUNT(special_opcodes); i++)
		if (exg_starts_with(info->name, special_opcodes[i].start))
			return special_opcodes[i].control;
	return info->branch || info->call || info->returns ? EXG_UNREPEATABLE : EXG_GOES_ON;
}

void exg_locate(struct exg_located *located, struct exg_target *target, const uint8_t *bytes,
                size_t length, uint64_t address)
{
	struct exg_opcode_info info;
	size_t size = 0;

	*located = (struct exg_located){.address = address,
	                                .end = address,
	                                .control = EXG_UNREPEATABLE,
	                                .memory_operand = -1};
	length = length < EXG_MAX_INST_BYTES ? length : EXG_MAX_INST_BYTES;
	do {
		size_t more =
			exg_inst_decode(target, bytes + size, length - size, &located->inst, NULL);

		if (!more)
			return;
		size += more;
		exg_opcode_describe(located->inst.opcode, &info);
	} while (exg_ends_with(info.name, "_PREFIX"));
	memcpy(located->bytes, bytes, size);
	located->size = (uint8_t)size;
	located->end += size;
	while (located->opcode_at + 1u < size && is_prefix(bytes[located->opcode_at]))
		located->opcode_at++;
	located->memory_operand = info.memory_operand;
	located->control = find_control(located, &info);
}

bool exg_is_repeated(const struct exg_located *located)
{
	uint8_t opcode = located->bytes[located->opcode_at];

	return opcode >= 0xa4 && opcode <= 0xaf &&
	       (memchr(located->bytes, 0xf3, located->opcode_at) ||
	        memchr(located->bytes, 0xf2, located->opcode_at));
}

int exg_general_number(int64_t reg)
{
	struct exg_register described = exg_register_describe((unsigned)reg);

	return described.file == EXG_FILE_GENERAL && described.index < 16 ? (int)described.index
	                                                                  : -1;
}

static bool is_named(int64_t reg, const char *name)
{
	return exg_equal(exg_register_name((unsigned)reg), name);
}

bool exg_operand_address(const struct exg_located *located, const struct exg_thread_state *state,
                         uint64_t *address)
{
	if (located->memory_operand < 0)
		return false;
	const struct exg_operand *parts = &located->inst.operands[located->memory_operand];
	int base = exg_general_number(parts[EXG_MEM_BASE].value);
	int index = exg_general_number(parts[EXG_MEM_INDEX].value);

	*address = (uint64_t)parts[EXG_MEM_DISP].value;
	if (base >= 0)
		*address += state->general[base];
	if (index >= 0)
		*address += state->general[index] * (uint64_t)parts[EXG_MEM_SCALE].value;
	if (is_named(parts[EXG_MEM_BASE].value, "RIP"))
		*address += located->end;
	if (is_named(parts[EXG_MEM_SEGMENT].value, "FS"))
		*address += state->fs_base;
	if (is_named(parts[EXG_MEM_SEGMENT].value, "GS"))
		*address += state->gs_base;
	return exg_register_describe((unsigned)parts[EXG_MEM_INDEX].value).file != EXG_FILE_VECTOR;
}
